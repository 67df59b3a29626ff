"""narness against pre-commit, prek and lefthook, as ratios of medians from one interleaved run.

usage: python benchmarks/peers.py PROJECT [--rows A,B] [--checkers A,B] [--runs N] [--file PATH]

PROJECT is a git repository: a cargo project, a Python one with ruff, mypy and ty in its .venv,
or a TypeScript one with tsc, eslint and prettier in its node_modules.
It is left alone: the work is done in a temporary clone. The three peers must be on PATH.
"""

import argparse
from collections.abc import Callable, Collection
from contextlib import nullcontext
from pathlib import Path

from race import features, python, rust, typescript
from race.clone import Clone


def among(names: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        if unknown := set(text.split(",")) - set(names):
            raise argparse.ArgumentTypeError(f"{', '.join(unknown)}: choose among {', '.join(names)}")
        return text.split(",")

    return parse


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=Path)
    rows = [*python.ROWS, *rust.ROWS]
    parser.add_argument("--rows", type=among(rows), default=rows, help=", ".join(rows))
    parser.add_argument("--checkers", type=among(python.CHECKERS), default=list(python.CHECKERS))
    parser.add_argument("--runs", type=int, default=11, help="timed runs of each contender")
    parser.add_argument("--edits", type=int, default=1000, help="edits in the row on memory")
    parser.add_argument("--file", help="the file to edit (default: the most imported module, or src/lib.rs)")
    parser.add_argument(
        "--everything", action="store_true", help="turn every opt-in feature on (Python only)"
    )
    args = parser.parse_args()
    project = args.project.resolve()

    if (project / "tsconfig.json").exists():
        if not (chosen := [row for row in args.rows if row in typescript.ROWS]):
            parser.error("none of these rows applies to this kind of project")
        with Clone.of(project) as clone:
            package = typescript.Package(clone, project, args.file, args.runs)
            for row in chosen:
                typescript.ROWS[row](package)
        return
    is_cargo = (project / "Cargo.toml").exists()
    if not (chosen := [row for row in args.rows if row in (rust.ROWS if is_cargo else python.ROWS)]):
        parser.error("none of these rows applies to this kind of project")
    if is_cargo:
        with Clone.of(project) as clone:
            crate = rust.Crate(clone, args.file or "src/lib.rs", args.runs)
            for row in chosen:
                rust.ROWS[row](crate)
        return
    for checker in args.checkers:
        with Clone.of(project) as clone:
            course = python.Course(clone, checker, args.file, args.runs, args.edits)
            with features.everything_on(clone) if args.everything else nullcontext():
                for row in chosen:
                    python.ROWS[row](course)


if __name__ == "__main__":
    main()
