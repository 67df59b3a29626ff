"""Sentences that ask for what the gate enforces, and for nothing else. Every word must be accounted for."""

import re
from collections.abc import Iterator
from dataclasses import replace

from narness.brevity.compress import passages
from narness.brevity.compress.cuts import Cut
from narness.brevity.compress.document import Document
from narness.brevity.compress.enforcement import Enforcement
from narness.rules import likeness

# For each checkpoint, what people call running it: with any tool (""), or with the one that is named.
NAMES = {
    "format": {
        "": r"(?:code )?formatter|formatting|format(?:ting)? checks?",
        "ruff": r"ruff format(?: --check)?",
        "black": r"black(?: --check)?",
        "prettier": r"prettier(?: --check| --write)?",
        "gofmt": r"gofmt|go fmt",
        "rustfmt": r"rustfmt|cargo fmt(?: --check)?",
    },
    "compile": {
        **{tool: tool for tool in ("mypy", "pyright", "basedpyright")},
        "tsc": r"tsc(?: --noemit)?",
        "cargo-check": r"cargo check",
        "go-build": r"go build",
    },
    "lint": {
        "": r"lint(?:ers?|ing| checks?)?",
        **{tool: tool for tool in ("flake8", "eslint", "oxlint")},
        "ruff": r"ruff(?: check)?",
        "clippy": r"(?:cargo )?clippy",
        "go-vet": r"go vet",
        "golangci-lint": r"golangci-lint(?: run)?",
    },
    "test": {
        "": r"tests|test suite",
        **{tool: tool for tool in ("pytest", "jest", "mocha")},
        "vitest": r"vitest(?: run)?",
        "cargo-test": r"cargo test",
        "go-test": r"go test",
    },
}
# Not every tool of `compile` checks types.
TYPE_CHECKERS = frozenset({"mypy", "pyright", "basedpyright", "ty", "tsc", "tsgo", "vue-tsc"})
TYPE_CHECK = r"type[ -]?check(?:er|ing|s)?"
LAUNCHER = r"(?:all )?(?:the )?(?:uv run |poetry run |npx |python3? -m )?"
WORK = r"(?: (?:any |your |the )?(?:code|changes|work))?"
MOMENT = (
    rf"before (?:you )?(?:commit(?:ting)?|push(?:ing)?|finish(?:ing)?|submit(?:ting)?){WORK}"
    r"|before (?:each|every|a|any) (?:commit|push)"
    r"|before (?:opening|submitting|creating) a (?:pr|pull request)"
    r"|after (?:making |each |every |any )?(?:code )?(?:changes?|edits?)"
)
FRAME = re.compile(
    rf"(?:(?:{MOMENT}),? )?(?:please )?(?:you (?:must|should) )?(?:always )?"
    rf"(?:(?:make sure|be sure|remember) to )?(?P<demand>.+?)(?: (?:{MOMENT}))?"
)
DEMANDS = (
    r"run (.+)",
    r"(?:ensure|make sure)(?: that)? (.+) pass(?:es)?",
    r"(?:all )?(?:code|changes) (?:must|should) pass (.+)",
    r"(.+) (?:must|should) pass",
    r"((?:format|lint) (?:(?:all |the |your )?code )?(?:with|using) .+)",
)
SCRIPT = re.compile(r"(?:npm|pnpm|yarn)(?: run)? ([\w:-]+)")
COVERAGE = re.compile(
    r"(?:keep|maintain) (?:at least )?(\d+) ?% (?:test |code )?coverage"
    r"|(?:test |code )?coverage must be at least (\d+) ?%"
)
SENTENCE = re.compile(r"(?:`[^`]*`|.)+?(?:(?<!\be\.g)(?<!\bi\.e)[.!?][*_]*\s+|\Z)", re.DOTALL)
DEPENDS = re.compile(
    r"\b(?:it|its|they|them|this|that|these|those|then|also|too|fail\w*|errors?|both"
    r"|fix|output|results?|warnings?|issues?|problems?)\b",
    re.I,
)
# Words that `likeness` passes over, though they change what a rule asks for.
QUALIFIERS = frozenset({"only", "if", "when", "or", "and", "but", "some", "once", "prefer", "can", "could"})


def cuts(checks: Enforcement, document: Document) -> Iterator[Cut]:
    for passage in passages.of(document):
        if not passage.prose or "?" in passage.prose or passages.is_forbidding(passage):
            continue
        start = passage.text.find(passage.prose.partition("\n")[0])
        sentences = list(SENTENCE.finditer(passage.text, max(start, 0)))
        enforcers = [_enforcer(checks, each[0]) for each in sentences]
        if all(enforcers):
            yield Cut("enforced", passage.lines, passage.text, _why(enforcers))
            continue
        for index, (sentence, by) in enumerate(zip(sentences, enforcers, strict=True)):
            rest = passage.text[sentence.end() :]
            is_balanced = all(sentence[0].count(mark) % 2 == 0 for mark in ("**", "`", '"'))
            if by and is_balanced and not (DEPENDS.search(rest) or passages.REFERS_BACK.search(rest)):
                text = sentence[0].rstrip()
                if all(enforcers[:index]):  # it has no text before it, so it takes the space after it
                    columns = range(*sentence.span())
                else:
                    columns = range(
                        len(passage.text[: sentence.start()].rstrip()), sentence.start() + len(text)
                    )
                yield Cut("enforced", passage.lines, text, _why([by]), columns)


def _why(enforcers: list[str]) -> str:
    return f"the gate enforces this with {' and '.join(dict.fromkeys(enforcers))}"


def _enforcer(checks: Enforcement, sentence: str) -> str:
    """Empty unless the whole sentence is enforced."""
    plain = " ".join(re.sub(r"[`*]", "", sentence.lower()).split())
    plain = re.sub(r"(?<=\w)[.!]\Z|(?<= \.)\.\Z", "", plain)
    for wording, id in checks.blocking.items():
        if likeness.relation(wording, sentence) == "duplicate" and _qualifiers(wording) == _qualifiers(
            sentence
        ):
            return f"the rule {id}"
    if not (framed := FRAME.fullmatch(plain)):
        return ""
    if least := COVERAGE.fullmatch(framed["demand"]):
        is_held = "coverage" in checks.running and checks.least_coverage >= int(least[1] or least[2])
        return "coverage" if is_held else ""
    for demand in DEMANDS:
        if asked := re.fullmatch(demand, framed["demand"]):
            named = [_check_called(checks, name) for name in re.split(r",? and |, | && ", asked[1])]
            return " and ".join(dict.fromkeys(named)) if all(named) else ""
    return ""


def _check_called(checks: Enforcement, name: str) -> str:
    if (call := SCRIPT.fullmatch(name)) and (script := checks.scripts.get(call[1])):
        # What the script runs counts, not its name.
        named = [_check_called(replace(checks, scripts={}), each) for each in script.lower().split(" && ")]
        return " and ".join(named) if all(named) else ""
    if doing := re.fullmatch(r"(format|lint) .*(?:with|using) (\S+)", name):
        return f"{doing[1]} ({doing[2]})" if doing[2] in checks.running.get(doing[1], ()) else ""
    for checkpoint, names in NAMES.items():
        tools = checks.running.get(checkpoint, [])
        if checkpoint == "compile" and TYPE_CHECKERS.intersection(tools):
            names = {**names, "": TYPE_CHECK}
        for tool, pattern in names.items():
            is_running = tool in tools if tool else bool(tools)
            if is_running and re.fullmatch(rf"{LAUNCHER}(?:{pattern})(?: \.| \./\.\.\.)?", name):
                return f"{checkpoint} ({tool or ', '.join(dict.fromkeys(tools))})"
    return ""


def _qualifiers(text: str) -> frozenset[str]:
    return QUALIFIERS.intersection(re.findall(r"\w+", text.lower()))
