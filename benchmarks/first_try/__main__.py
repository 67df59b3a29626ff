"""Whether narness, with no configuration, agrees with a project's own commands at the first try.

usage: python benchmarks/first_try PROJECT --narness PROGRAM --out FOLDER --test COMMAND [--lint COMMAND]...

The trials are init, a harmless edit, a planted fault for each command, and the last five commits. Each is
judged at the commit moment, without audit, and the harmless edit in the agent's hook too.

  right           narness agrees with the commands
  said unchecked  narness says that it did not or could not do the check in question
  not comparable  narness blocks a commit on a check that its parent fails too
  WRONG           a block where the commands pass, or silence about a command that fails

The project scores, and the exit code is 0, when no trial is wrong. The trials run in the project's own
folder, which must be clean and is restored. FOLDER gets narness's report of each trial that was not right.
"""

import argparse
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import adoption
import trials
from project import KINDS, Command, Project, environment
from verdicts import RIGHT, WRONG


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("project", type=Path)
    parser.add_argument("--narness", default="narness", help="the program to measure")
    parser.add_argument("--out", type=Path, required=True, help="a folder outside the project, for reports")
    for kind in KINDS:
        parser.add_argument(
            f"--{kind}", action="append", default=[], metavar="COMMAND", help="repeatable; no shell reads it"
        )
    parser.add_argument("--source", action="append", metavar="FILE", help="a file to edit; repeatable")
    parser.add_argument("--commits", type=int, default=5, help="how many of the last commits")
    parser.add_argument("--home", type=Path, help="the HOME with the project's environment (default: empty)")
    parser.add_argument("--record", type=Path, help="keeps the commands' verdicts (default: in --out)")
    parser.add_argument("--prepare", action="store_true", help="only fill the record; do not run narness")
    args = parser.parse_args()
    if not args.test:
        parser.error("--test is required: it shows which lines the tests run")
    args.record = args.record or args.out / "commands.json"
    if any(path.resolve().is_relative_to(args.project.resolve()) for path in (args.out, args.record)):
        parser.error("--out and --record must be outside the project, which is cleaned between trials")
    if not args.prepare and not shutil.which(args.narness):
        parser.error(f"{args.narness} is not a program")
    return args


def score(name: str, outcomes: Iterable[adoption.Outcome], out: Path) -> bool:
    tally: Counter[str] = Counter()
    for each in outcomes:
        tally[each.verdict] += 1
        print(f"  {each.trial:<26}{each.verdict:<16}{' '.join(each.reason.split())[:200]}", flush=True)
        kept = out / f"{each.trial.replace(' ', '-')}.txt"
        if each.verdict == RIGHT:
            kept.unlink(missing_ok=True)
        else:
            kept.write_text(f"{each.verdict}: {each.reason}\n\n{each.report}")
    counts = ", ".join(f"{number} {verdict.lower()}" for verdict, number in sorted(tally.items()))
    print(f"{name}: {'does not score' if tally[WRONG] else 'scores'}; {counts}")
    return not tally[WRONG]


def main() -> int:
    args = arguments()
    for folder in (args.out, args.record.parent):
        folder.mkdir(parents=True, exist_ok=True)
    commands = [Command(kind, line) for kind in KINDS for line in getattr(args, kind)]
    with tempfile.TemporaryDirectory() as empty:
        env = environment((args.home or Path(empty)).resolve())
        project = Project(args.project.resolve(), commands, env, args.record)
        with project.restored():
            prepared = trials.prepare(project, args.source or [trials.main_source(project)], args.commits)
            if args.prepare:
                print(f"{project.root.name}: prepared {', '.join(trial.name for trial in prepared)}")
                return 0
            narness = Path(shutil.which(args.narness) or args.narness).absolute()
            scores = score(project.root.name, adoption.outcomes(project, narness, prepared), args.out)
    return 0 if scores else 1


if __name__ == "__main__":
    sys.exit(main())
