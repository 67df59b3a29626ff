"""`narness evals`."""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from narness.brevity.evals import measuring, snapshot, subjects
from narness.brevity.evals.collecting import Experiment
from narness.brevity.evals.measuring import Measurement
from narness.brevity.evals.providers import PROVIDERS, Endpoint
from narness.cli.parser import Actions, Said, extra, positive
from narness.system import places
from narness.system.errors import Error


def main(argv: list[str]) -> int:
    actions = Actions(
        "narness evals", 'Measure a skill against no instruction, and against "answer concisely".'
    )
    add = actions.add("run", run, "collect a model's answers into a snapshot").add_argument
    add("skill", nargs="?", default="terse", help=f"a file, or one of {', '.join(subjects.BUILT_IN)}")
    add("--provider", choices=PROVIDERS, default="claude", help="claude, the default, needs no key")
    add("--model", default="")
    add("--base-url", metavar="URL", help="of a compatible endpoint")
    add("--prompts", type=Path, metavar="FILE", help="default: eight questions about programming")
    add("--samples", type=positive, default=3, metavar="N", help="for each prompt and arm")
    add("--max-tokens", type=positive, default=2048, metavar="N")
    add("--output", type=Path, metavar="FILE", help=f"default: under {snapshot.FOLDER}")
    add = actions.add("measure", _measure, "judge snapshots, offline, as Markdown").add_argument
    add("files", nargs="*", type=Path, metavar="FILE", help=f"default: all under {snapshot.FOLDER}")
    add("--threshold", type=float, default=measuring.THRESHOLD, metavar="PERCENT")
    add(
        "--input-weight",
        type=float,
        default=measuring.INPUT_WEIGHT,
        help="an input token's price, in output tokens",
    )
    return actions.run(argv, root=Path(places.project_root(os.getcwd())))


def run(args: Namespace) -> Said:
    if args.provider != "claude" and not args.model:
        raise Error(f"--provider {args.provider} needs --model")
    is_built_in = args.skill in subjects.BUILT_IN
    skill = args.skill if is_built_in else os.path.relpath(os.path.realpath(args.skill), args.root)
    instruction, prompts = subjects.instruction(args.root, skill), snapshot.read_prompts(args.prompts)
    endpoint = Endpoint(args.model, args.base_url, args.max_tokens)
    with extra("evals"):
        taken = Experiment(skill, instruction, prompts, args.provider, endpoint, args.samples).run(
            _show_progress
        )
    name = Path(skill).parent.name if Path(skill).name == "SKILL.md" else Path(skill).stem
    taken.save(file := args.output or args.root / snapshot.FOLDER / f"{name or 'skill'}.json")
    line = (
        f"{len(taken.samples)} answers of {taken.model} are in {file}. `narness evals measure` judges them."
    )
    return Said({"path": str(file), "model": taken.model, "samples": len(taken.samples)}, [line])


def measure(root: Path, files: Sequence[Path], **settings: float) -> Said:
    if not files:
        raise Error(f"there is no snapshot under {snapshot.FOLDER}: `narness evals run` collects one")
    measured = [
        Measurement(taken, subjects.instruction(root, taken.skill) == taken.instruction, **settings)
        for taken in map(snapshot.read, files)
    ]
    failed = any(any(each.failures()) for each in measured)
    data = {"verdict": "fail" if failed else "pass", "snapshots": [each.data() for each in measured]}
    return Said(data, [line for each in measured for line in (*each.markdown(), "")][:-1], failed)


def _measure(args: Namespace) -> Said:
    files = args.files or snapshot.in_project(args.root)
    return measure(args.root, files, threshold=args.threshold, input_weight=args.input_weight)


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"{done} of {total} answers", end="\r", file=sys.stderr)
