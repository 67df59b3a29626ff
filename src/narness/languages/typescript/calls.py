"""A script's calls of mocha and of Node's own runner, and the files that each takes for tests."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from narness.languages.typescript.package import TypeScriptPackage
from narness.languages.typescript.script import Step

MOCHA = re.compile(r"(.*/)?_?mocha(\.js)?")
NODES = ("node", "tsx")
IMPORTS_NODE_TEST = re.compile(r"""["']node:test["']""")
TAKES_VALUE = re.compile(
    r"-[rC]|--(import|require|(experimental-)?loader|env-file.*|conditions|tsconfig|disable-warning|test-("
    r"(name|skip)-pattern|timeout|concurrency|reporter.*|shard|isolation|global-setup|coverage-.*))"
)
DROPPED = re.compile(
    r"--(watch.*|experimental-test-coverage|test|test-(reporter.*|shard|coverage-.*|update-snapshots))"
)
BORP_TAKES_VALUE = re.compile(
    r"-[cptXir]|--(concurrency|pattern|timeout|coverage-exclude|ignore|reporter|lines|branches|functions"
    r"|statements)"
)
BORP_SAME = re.compile(
    r"-[CTrX]|--(no-typescript|(check-)?coverage.*|reporter|lines|branches|functions|statements)"
)
NODE_NAMES = re.compile(r"(.*/)?(test/.*|test|test-[^/]+|[^/]+[._-]test)\.[cm]?[jt]s")
MOCHA_SETTINGS = (
    *(f".mocharc.{end}" for end in ("cjs", "mjs", "js", "yaml", "yml", "jsonc", "json")),
    "test/mocha.opts",
)
PATH = re.compile(r"(?:[\w./@*-]|\{[\w,.]+\})+")


@dataclass(frozen=True)
class Call:
    runner: str
    step: Step
    """As the script has it."""
    command: tuple[str, ...]
    """The program and its options. mocha's include its files."""
    patterns: tuple[str, ...] = ()
    """Node's files, folders and globs, or the words among mocha's settings that may be such."""

    def takes(self, path: str) -> bool:
        """Whether it may load a file as a test. The path is from the folder where it starts."""
        if self.runner == "node" and not self.patterns:
            return bool(NODE_NAMES.fullmatch(path))
        is_inside = any(path.startswith(f"{posixpath.normpath(each)}/") for each in self.patterns)
        return self.names(path) or (
            is_inside and (self.runner == "mocha" or bool(NODE_NAMES.fullmatch(path)))
        )

    def names(self, path: str) -> bool:
        return any(each.fullmatch(path) for each in self._expressions)

    @cached_property
    def _expressions(self) -> list[re.Pattern[str]]:
        return [_expression(posixpath.normpath(each)) for each in self.patterns]


def call_of(project: TypeScriptPackage, step: Step) -> Call | None:
    words = step.words
    if MOCHA.fullmatch(words[0]) or (step.program in NODES and any(map(MOCHA.fullmatch, words))):
        said = " ".join([*words[1:], mocha_settings(project, step)])
        return Call("mocha", step, words, ("test/*", *(each for each in PATH.findall(said) if each != "*")))
    if step.program == "borp":
        return _borp(project, step)
    if step.program not in NODES:
        return None
    options, files = _split(words[1:], TAKES_VALUE)
    is_test_file = len(files) == 1 and IMPORTS_NODE_TEST.search(_text(project, files[0]))
    if ("--test",) not in options and not (is_test_file and NODE_NAMES.fullmatch(files[0])):
        return None
    kept = (word for option in options if not DROPPED.fullmatch(_name(option)) for word in option)
    return Call("node", step, (words[0], *kept, "--test"), tuple(files))


def as_expanded(call: Call, project: TypeScriptPackage) -> Call:
    return replace(call, patterns=tuple(call.step.expanded(call.patterns, project.folder)))


def mocha_settings(project: TypeScriptPackage, step: Step) -> str:
    """The text of all that may configure a call of mocha."""
    named = _split(step.words[1:], re.compile("--config|--opts"))[0]
    given = [option[-1].rpartition("=")[2] for option in named if _name(option) in ("--config", "--opts")]
    texts = (_text(project, name) for name in (*given, *MOCHA_SETTINGS))
    return " ".join([*texts, str(project.manifest.get("mocha", ""))])


def _borp(project: TypeScriptPackage, step: Step) -> Call | None:
    """borp hands its files to Node's runner. None where it does more, such as compiling them first."""
    options, files = _split(step.words[1:], BORP_TAKES_VALUE)
    names = set(map(_name, options))
    compiles = project.nearest(["tsconfig.json"]) and names.isdisjoint(["-T", "--no-typescript"])
    if compiles or project.nearest([".borp.yaml", ".borp.yml"]) or not all(map(BORP_SAME.fullmatch, names)):
        return None
    wanted = Call("node", step, (), tuple(files) or ("**/*.test.{js,mjs,cjs}",))
    paths = (posixpath.relpath(path, project.root) for path in project.sources)
    found = tuple(filter(as_expanded(wanted, project).names, paths))  # Node 20 expands no glob
    return Call("node", step, ("node", "--test"), found) if found else None


def _split(args: Sequence[str], takes_value: re.Pattern[str]) -> tuple[list[tuple[str, ...]], list[str]]:
    """The options, each with its value, and the other words."""
    options: list[tuple[str, ...]] = []
    others = []
    words: Iterator[str] = iter(args)
    for word in words:
        if word[:1] != "-":
            others.append(word)
        elif word != "--":
            options.append((word, next(words, "")) if takes_value.fullmatch(word) else (word,))
    return options, others


def _name(option: tuple[str, ...]) -> str:
    return option[0].partition("=")[0]


def _text(project: TypeScriptPackage, name: str) -> str:
    path = project.path(name)
    return project.tree.text(path) if path in project.files else ""


def _expression(pattern: str) -> re.Pattern[str]:
    """A glob in the dialect of Node and mocha, with `{a,b}` and `?(a|b)`."""

    def translated(found: re.Match[str]) -> str:
        piece = found[0]
        if piece[0] == "{" and piece[1:]:
            return f"(?:{'|'.join(_expression(each).pattern for each in piece[1:-1].split(','))})"
        if piece[1:2] == "(":
            choices = "|".join(_expression(each).pattern for each in piece[2:-1].split("|"))
            return f"(?!{choices})[^/]*" if piece[0] == "!" else f"(?:{choices}){piece[0].strip('@')}"
        if piece[0] == "[" and piece[1:]:
            return piece
        return {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}.get(piece) or re.escape(piece)

    pieces = r"\{[^{}]*\}|[?*+@!]\([^()]*\)|\[(?:\w|0-9|a-z|A-Z)+\]|\*\*/?|."
    return re.compile(re.sub(pieces, translated, pattern))
