"""From the events of `go test -json` to tests and their places in the source."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, Literal

from narness.api import MESSAGE_LINES, Finding, Output, TestCase, shortened
from narness.languages.go.command import Go, GoPackage

Outcome = Literal["passed", "failed", "skipped"]

OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
FUNCTION = re.compile(r"^func\s+((?:Test|Example|Fuzz)\w*)\s*\(", re.M)
FRAMING = re.compile(
    r"^ *(=== (RUN|PAUSE|CONT|NAME) |--- (PASS|FAIL|SKIP): |(PASS|FAIL|ok +)(\t|$)|coverage: ).*\n", re.M
)
LOGGED = re.compile(r"^ +([^\s:][^:\n]*\.go):(\d+): ?", re.M)
FRAME = re.compile(r"^\t(.+\.go):(\d+)(?: \+0x\w+)?$", re.M)
CRASH = re.compile(r"^(panic|fatal error): ", re.M)
STACKS = re.compile(r"^(goroutine \d+ |runtime stack:)(?s:.*)", re.M)
NOT_BUILT = re.compile(r"^FAIL\s+(\S+) \[(?:build|setup) failed\]", re.M)
LONGEST = 1500


def functions(text: str) -> dict[str, int]:
    """A file's tests, each with its line."""
    return {found[1]: text.count("\n", 0, found.start()) + 1 for found in FUNCTION.finditer(text)}


def read(go: Go, packages: Sequence[GoPackage], output: Output) -> list[TestCase]:
    events = defaultdict(list)
    for event in output.json_lines():
        events[event.get("Package")].append(event)
    # Before Go 1.24 the compiler's words are on stderr, and the verdict on a build is no event.
    compiler = "".join(event.get("Output", "") for event in events[None]) + output.stderr
    verdicts = "".join(
        each.get("Output", "") for own in events.values() for each in own if "Test" not in each
    )
    not_built = set(NOT_BUILT.findall(verdicts + output.stdout))
    cases = []
    for package in packages:
        if package.import_path in not_built:
            cases += _not_built(go, package, compiler)
        elif own := events[package.import_path]:
            cases += _Log(go, package, own).cases()
        elif not output.code:
            raise output.failure(f"gave no report on {package.import_path}")
    return list({case.id: case for case in cases}.values())


def broken(go: Go, faults: Iterable[Finding], packages: str = "./...") -> list[TestCase]:
    first = {fault.path: fault for fault in reversed(list(faults))}
    command = _rerun(go, packages)
    return [TestCase(path, path, "", "broken", at.line, at.why, command) for path, at in first.items()]


def _not_built(go: Go, package: GoPackage, said: str) -> list[TestCase]:
    """The fault may be in a package that it imports."""
    go.expect_fetched(said)
    argument, faults = go.argument(package.folder), go.located(said)
    own = [each for each in faults if go.job.project.package_of(each.path) == package.folder]
    if own:
        return broken(go, own, argument)
    why = f"{faults[0].path}:{faults[0].line}: {faults[0].why}" if faults else said.strip()[-LONGEST:]
    return [TestCase(package.import_path, package.tests[0], "", "broken", 1, why, _rerun(go, argument))]


def _rerun(go: Go, *args: str) -> str:
    project = go.job.project
    folder = [] if project.root == "." else ["-C", project.root]
    variables = "".join(f"{name}={shlex.quote(value)} " for name, value in go.variables.items())
    return variables + shlex.join(["go", "test", *folder, *go.tag_flags, *args, *project.settings.test_args])


def _abridged(said: str) -> str:
    """A Go test goes on after a complaint, often in a loop. The first tells most, and the last ended it."""
    end = crash.start() if (crash := CRASH.search(said)) else len(said)
    lines = [shortened(line) for line, _ in groupby(said[:end].split("\n")) if line.strip()]
    if (surplus := len(lines) - MESSAGE_LINES) > 1:
        half = MESSAGE_LINES // 2
        lines[half:-half] = [f"... {surplus:,} more lines"]
    return "\n".join([*lines, shortened(said[end:])]).strip()


class _Log:
    """What one package's test program said. The empty name stands for the program itself."""

    def __init__(self, go: Go, package: GoPackage, events: Iterable[dict[str, Any]]) -> None:
        self.go = go
        self.package = package
        self.outcomes: dict[str, Outcome | None] = {}
        self.said: defaultdict[str, list[str]] = defaultdict(list)
        paused: set[str] = set()
        for event in events:
            name, action = event.get("Test", ""), event["Action"]
            self.said[name].append(event.get("Output", ""))
            if self.outcomes.get(name) != "failed":  # with -count, a later pass does not make up for it
                self.outcomes[name] = OUTCOMES.get(action, self.outcomes.get(name))
            if action in ("pause", "cont"):
                paused ^= {name}
        self.outcomes |= dict.fromkeys(paused, "skipped")  # the program ended before their turn
        tree = go.job.tree
        self.places = {
            name: (path, line) for path in package.tests for name, line in functions(tree.text(path)).items()
        }

    def cases(self) -> Iterator[TestCase]:
        failed = {name for name, outcome in self.outcomes.items() if outcome in ("failed", None)}
        parents = {
            name[:at] for name in failed if name for at in range(len(name)) if at == 0 or name[at] == "/"
        }
        for name, outcome in self.outcomes.items():
            if name not in failed:
                if name and outcome:
                    yield self._case(name, outcome)
            # A test fails with its subtests, which is news only if it has a complaint of its own.
            elif name not in parents or (name and LOGGED.search("".join(self.said[name]))):
                yield self._failure(name)

    def _case(self, name: str, outcome: Outcome, line: int = 0, why: str = "", rerun: str = "") -> TestCase:
        path, start = self._place(name)
        local = name.replace("/", "::")
        identity = "::".join(filter(None, [self.package.import_path, local]))
        return TestCase(identity, path, local, outcome, line or start, why, rerun)

    def _place(self, name: str) -> tuple[str, int]:
        return self.places.get(name.partition("/")[0] or "TestMain", (self.package.tests[0], 1))

    def _failure(self, name: str) -> TestCase:
        job, (path, _) = self.go.job, self._place(name)
        said = FRAMING.sub("", "".join(self.said[name]))
        # A subtest's panic is printed under its top-level test, and a timeout under any test or none.
        for other in (name.partition("/")[0], *(self.said if self.outcomes[name] is None else ())):
            if not CRASH.search(said) and (crash := CRASH.search(text := "".join(self.said[other]))):
                said += FRAMING.sub("", text[crash.start() :])
        frames = [(job.path(file), int(line)) for file, line in FRAME.findall(said)]
        frames = [frame for frame in frames if not posixpath.isabs(frame[0]) and job.tree.exists(frame[0])]
        here = [line for file, line in frames if file == path][:1]
        logged = [int(line) for file, line in LOGGED.findall(said) if file == posixpath.basename(path)]
        why = re.sub(r"^ {4}", "", STACKS.sub("", said), flags=re.M).replace(f"{job.tree.root}/", "")
        why = _abridged(why)
        if frames and frames[0][0] != path:
            why += f"\nat {frames[0][0]}:{frames[0][1]}"
        if self.outcomes[name] is None and not CRASH.search(said):
            why = f"the program ended before this test had finished\n{why}".strip()
        only = ["-run", "/".join(f"^{re.escape(part)}$" for part in name.split("/"))] if name else []
        rerun = _rerun(self.go, self.go.argument(self.package.folder), *only)
        return self._case(name, "failed", (here or logged or [0])[-1], why or "it gave no message", rerun)
