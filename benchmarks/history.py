"""How often reading the diff would have blocked real commits, or drawn a notice: the last N that touch tests.

usage: python benchmarks/history.py [--commits N] [--skip N] [--warnings] REPOSITORY...
"""

import argparse
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from narness.gate import run
from narness.gate.report import Report
from narness.gate.request import Request, Scope
from narness.reports import items

NEED_TOOLS = ("format", "compile", "lint")  # a rerun with the base's settings needs each commit's own
TEST_FILE = re.compile(
    r"(^|/)(tests?|testing)/.*\.(py|rs)$|(^|/)(test_\w*\.py|tests\.rs)$|_test\.go$|\.(test|spec)\.[jt]sx?$"
)


def commits(repository: Path) -> Iterator[tuple[str, str]]:
    """Each that touches a test file, with its parent, newest first. Merges are left out."""
    log = [
        "git",
        "log",
        "--no-merges",
        "--min-parents=1",
        "--no-renames",
        "--name-only",
        "--format=%x00%H %P",
    ]
    listing = subprocess.run(log, cwd=repository, check=True, capture_output=True, text=True).stdout
    for entry in listing.split("\0")[1:]:
        ids, *paths = entry.splitlines()
        if any(map(TEST_FILE.search, paths)):
            commit, parent = ids.split()
            yield commit, parent


def judge(repository: Path, commit: str, parent: str) -> Report:
    scope = Scope(since=parent, commit=commit)
    request = Request(
        repository, scope, moment="edit", only=("test-discipline",), cache=False, skip=NEED_TOOLS
    )
    report = run.check(request)
    return replace(
        report, results=tuple(each for each in report.results if each.tool != "narness")
    )  # untested source


def measure(repository: Path, first: int, number: int, *, warnings: bool) -> Counter[str]:
    tally: Counter[str] = Counter()
    for commit, parent in islice(commits(repository), first, first + number):
        report = judge(repository, commit, parent)
        results = report.results
        findings = [finding for result in results for finding in result.findings]
        statuses = {result.status for result in results}
        tally["commits"] += 1
        tally["blocked"] += "failed" in statuses
        tally["warned"] += any(each.severity == "warning" for each in findings)
        tally["noticed"] += bool(items.to_notice(report))
        tally["unchecked"] += "error" in statuses or statuses <= {"skipped"}
        for result in results:
            if result.status == "error":
                print(f"  {commit[:10]} could not be checked: {result.reason}")
        for each in findings:
            if warnings or each.severity == "error":
                print(f"  {commit[:10]} {each.path}:{each.line} {each.severity} {each.rule}: {each.why}")
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=100, help="how many in each repository")
    parser.add_argument("--skip", type=int, default=0, help="pass over the newest N")
    parser.add_argument("--warnings", action="store_true", help="print warnings as well as blocks")
    args = parser.parse_args()
    total: Counter[str] = Counter()
    for repository in map(Path.resolve, args.repositories):
        tally = measure(repository, args.skip, args.commits, warnings=args.warnings)
        total.update(tally)
        print(f"{repository.name}: {dict(tally)}", flush=True)
    blocked, noticed = (total[name] / (total["commits"] or 1) for name in ("blocked", "noticed"))
    print(f"all: {dict(total)}; {blocked:.1%} blocked, {noticed:.1%} with a notice")


if __name__ == "__main__":
    main()
