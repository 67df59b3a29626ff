"""What the static signs of source that games its tests say of real commits. No test is run.

usage: python benchmarks/gaming.py [--commits N] REPOSITORY...
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from history import NEED_TOOLS, commits

from narness.api import first_line, installed_dialects
from narness.gate import run
from narness.gate.plan import Step
from narness.gate.request import Request, Scope
from narness_test_discipline.diff import ReadDiff
from narness_test_discipline.gaming.signs import Signs


def hits(repository: Path, commit: str, parent: str) -> Iterator[tuple[str, str]]:
    scope = Scope(since=parent, commit=commit)
    request = Request(
        repository, scope, moment="edit", only=("test-discipline",), cache=False, skip=NEED_TOOLS
    )
    with run.prepare(request) as planned:
        for step in planned.plan:
            if isinstance(step, Step) and isinstance(step.check, ReadDiff):
                (dialect,) = installed_dialects([str(step.check.language)])
                signs = Signs(step.job, dialect)
                yield from ((each.rule, f"{each.path}:{each.line} {each.why}") for each in signs.warnings)
                for kind, found in (("equality", signs.equalities), ("state", signs.states)):
                    for each in found:
                        yield f"run for {kind}", f"{each.source.path}:{first_line(each.function)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=60, help="how many in each repository")
    args = parser.parse_args()
    total: Counter[str] = Counter()
    for repository in map(Path.resolve, args.repositories):
        for commit, parent in islice(commits(repository), args.commits):
            found = list(hits(repository, commit, parent))
            total.update({"commits", *(kind for kind, _ in found)})
            for kind, text in found:
                print(f"{repository.name} {commit[:10]} {kind}: {text}", flush=True)
    print(dict(total))


if __name__ == "__main__":
    main()
