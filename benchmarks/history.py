"""How often reading the diff would have blocked real commits: the last N that touch tests.

usage: python benchmarks/history.py [--commits N] [--skip N] [--warnings] REPOSITORY...
"""

import argparse
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from narness.gate import run
from narness.gate.report import Result
from narness.gate.request import Request, Scope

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


def judge(repository: Path, commit: str, parent: str) -> list[Result]:
    scope = Scope(since=parent, commit=commit)
    request = Request(repository, scope, moment="edit", only=("test-discipline",), cache=False)
    return [result for result in run.check(request).results if result.tool == "diff"]


def measure(repository: Path, first: int, number: int, *, warnings: bool) -> Counter[str]:
    tally: Counter[str] = Counter()
    for commit, parent in islice(commits(repository), first, first + number):
        results = judge(repository, commit, parent)
        findings = [finding for result in results for finding in result.findings]
        statuses = {result.status for result in results}
        tally["commits"] += 1
        tally["blocked"] += "failed" in statuses
        tally["warned"] += any(finding.severity == "warning" for finding in findings)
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
    print(f"all: {dict(total)}; {total['blocked'] / (total['commits'] or 1):.1%} blocked")


if __name__ == "__main__":
    main()
