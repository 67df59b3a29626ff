"""How often the built-in checks of files would have blocked real commits, and what they add to an edit.

usage: python benchmarks/files.py [--commits N] [--skip N] [--warnings] REPOSITORY...

Each repository is cloned to a temporary folder. The checks run in this process, on each commit against its
parent, with none of the project's dependencies installed. `--edit FILE` times them on one edited file.
"""

import argparse
import resource
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from narness.api import Error, Finding, Scan, Supervisor
from narness.gate import plan, tools
from narness.gate.context import Context
from narness.gate.jobs import Jobs
from narness.gate.registry import registry
from narness.gate.request import Request, Scope


def git(folder: Path, *args: str) -> str:
    return subprocess.run(["git", *args], cwd=folder, check=True, capture_output=True, text=True).stdout


def scan(folder: Path, scope: Scope) -> tuple[list[Finding], float]:
    """The findings, and the seconds of CPU that the search took, its programs included."""
    with ExitStack() as held:
        request = Request(folder, scope, moment="edit", only=("compile", "lint", "invariants"))
        context = Context(request, registry(), held)
        jobs = Jobs(context, context.tree, context.slot, held)
        outline = plan.outline_of(jobs)
        scans = [each for each in outline.checks if isinstance(each, Scan)]
        found, started = [], cpu()
        for share in outline.shares:
            for check in tools.serving(scans, share.project):
                choice = tools.Choice(check, None, "")
                found += check.run(
                    jobs.job(choice, share.project, "fast", share.files, share.change, Supervisor())
                )
        return found, cpu() - started


def cpu() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def show(label: str, findings: list[Finding], *, warnings: bool) -> None:
    for each in findings:
        if warnings or each.severity == "error":
            print(f"  {label} {each.path}:{each.line} {each.severity} {each.rule}: {each.why}")


def measure(clone: Path, args: argparse.Namespace, seconds: list[float]) -> Counter[str]:
    findings, _ = scan(clone, Scope(everything=True))
    show("--all", findings, warnings=args.warnings)
    tally = Counter({"fails --all": int(any(each.severity == "error" for each in findings))})
    window = [f"--max-count={args.commits}", f"--skip={args.skip}"]
    for line in git(clone, "log", "--no-merges", "--min-parents=1", "--format=%H %P", *window).splitlines():
        commit, parent = line.split()
        git(clone, "checkout", "--quiet", "--force", commit)
        try:
            findings, spent = scan(clone, Scope(since=parent))
        except Error as error:
            print(f"  {commit[:10]} could not be checked: {error}")
            tally["unchecked"] += 1
            continue
        seconds.append(spent)
        tally["commits"] += 1
        tally["blocked"] += any(each.severity == "error" for each in findings)
        tally["warned"] += any(each.severity == "warning" for each in findings)
        show(commit[:10], findings, warnings=args.warnings)
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=100, help="how many in each repository")
    parser.add_argument("--skip", type=int, default=0, help="pass over the newest N")
    parser.add_argument("--warnings", action="store_true", help="print warnings as well as blocks")
    parser.add_argument("--edit", action="append", help="add a line to this file, and time the checks of it")
    args = parser.parse_args()
    total: Counter[str] = Counter()
    seconds: list[float] = []
    for repository in map(Path.resolve, args.repositories):
        with tempfile.TemporaryDirectory() as folder:
            clone = Path(folder).resolve()
            git(clone, "clone", "--quiet", "--shared", str(repository), ".")
            for file in (clone / name for name in args.edit or () if (clone / name).is_file()):
                file.write_bytes(file.read_bytes() + b"\n")
                first, *later = (scan(clone, Scope(paths=(file,)))[1] * 1000 for _ in range(10))
                print(f"{file.name}: {first:.1f} ms at first, then {statistics.median(later):.1f} ms")
            if not args.edit:
                total.update(tally := measure(clone, args, seconds))
                print(f"{repository.name}: {dict(tally)}", flush=True)
    if seconds:
        print(f"all: {dict(total)}; a median of {statistics.median(seconds) * 1000:.1f} ms for a commit")


if __name__ == "__main__":
    main()
