"""Reading `cargo test`. Stable Rust gives its results only as text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from narness.api import Job, TestCase
from narness.languages.rust.cargo import Artifact
from narness.languages.rust.project import RustProject
from narness.languages.rust.tools.cases import Outcome, message, rerun, test_case

HEADER = re.compile(r"^ +(?:Running .*\((.+)\)|Doc-tests (\S+))$", re.M)
STARTED = re.compile(r"^running \d+ tests?$", re.M)
NEXT_ROUND = re.compile(r"(?<=; finished in )[\d.]+s\n\s*(?=^running \d+ tests?$)", re.M)
RESULT = re.compile(r"^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ignored)?", re.M)
FAILURES = re.compile(r"^failures:\n((?: {4}.+\n)+)\ntest result: FAILED", re.M)
CAPTURED = re.compile(r"^---- (.+) stdout ----\n", re.M)
TARGET_FAILED = re.compile(r"error: (?:doc)?test failed, to rerun pass.*")
CARGO_REMARKS = re.compile(r"error: .* to rerun pass.*\s*|error: \d+ targets? failed:(?s:.*)")
DOCTEST = re.compile(r"(.+?) - (.*?) ?\(line (\d+)\)")


def read(job: Job[RustProject], targets: Sequence[Artifact], log: str) -> Iterator[TestCase]:
    programs = {PurePath(each.executable).name: each for each in targets if each.executable}
    libraries = {each.name.replace("-", "_"): each for each in targets if each.kind == "lib"}
    # A test may run cargo itself, so only the headers of known targets count.
    headers = [
        (header, target)
        for header in HEADER.finditer(log)
        if (
            target := libraries.get(header[2].replace("-", "_"))
            if header[2]
            else programs.get(PurePath(header[1]).name)
        )
    ]
    ends = [header.start() for header, _ in headers[1:]] + [len(log)]
    for (header, target), end in zip(headers, ends, strict=False):
        section = log[header.end() : end]
        # From edition 2024, the doctests that can share a program run first, and the rest after them.
        rounds = NEXT_ROUND.split(section) if header[2] else [section]
        seen: Counter[str] = Counter()
        for name, outcome, said in _results(rounds):
            if doctest := DOCTEST.fullmatch(name):
                yield _doctest(job, target, doctest, outcome, said, seen)
            else:
                yield test_case(job, target, name, outcome, said)


def _results(rounds: Sequence[str]) -> list[tuple[str, Outcome, str]]:
    results = [result for each in rounds for result in _round(each)]
    if TARGET_FAILED.search(rounds[-1]) and all(outcome != "failed" for _, outcome, _ in results):
        results.append(("", "failed", rounds[-1]))
    return sorted(results, key=lambda each: (len(each[0]), each[0]))  # a doctest at line 9 before one at 10


def _round(section: str) -> Iterator[tuple[str, Outcome, str]]:
    failed, started = TARGET_FAILED.search(section), STARTED.search(section)
    if not (started and "test result: " in section):
        # A harness of its own, a crash, or an exit in the middle of the tests.
        said = CARGO_REMARKS.sub("", section).strip()
        if started:
            yield "", "failed", f"the program ended before its tests had finished\n{said}"
        else:
            yield "", "failed" if failed else "passed", said
        return
    failures = {name.strip() for names in FAILURES.findall(section) for name in names.splitlines()}
    listing, *captured = CAPTURED.split(section.rsplit("\nfailures:\n", 1)[0])
    said_by = dict(zip(captured[::2], captured[1::2], strict=True))
    outcomes: dict[str, Outcome] = {
        name: "skipped" if ignored else "passed" for name, ignored in RESULT.findall(listing)
    }
    outcomes |= dict.fromkeys(failures, "failed")
    for name, outcome in outcomes.items():
        yield name, outcome, said_by.get(name, "")


def _doctest(
    job: Job[RustProject],
    target: Artifact,
    name: re.Match[str],
    outcome: Outcome,
    said: str,
    seen: Counter[str],
) -> TestCase:
    """Numbered within its item, since the line in its name shifts."""
    path, item = job.path(name[1]), name[2]
    label = f"{path} - {item}" if item else path
    seen[label] += 1
    command = rerun(job, "-p", target.package, "--doc", "--", item.split("<")[0] or name[1])
    why = message(said) if outcome == "failed" else ""
    return TestCase(f"{label} (doctest {seen[label]})", path, item, outcome, int(name[3]), why, command)
