"""The time for each mutant of one function, in narness, mutmut and pytest-gremlins, on one processor.

usage: python benchmarks/mutant_speed.py PROJECT [--runs N] [--lines SHORT LONG]

PROJECT is a git repository, which may be empty, with pytest, mutmut and pytest-gremlins in its .venv.
A temporary clone gets the function and its test, and runs no other test. The tools make different numbers of
mutants, so the function comes in two lengths. The marginal time is the difference in time over the difference
in mutants. The total includes starting up and running the test unmutated. No run reuses a result.
"""

import argparse
import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from statistics import median

from race.clone import COLD, NARNESS, Clone, Command
from suites import PYTHON, timed

SOURCE, TEST = "fees/fee.py", "tests_of_fees/test_fee.py"
# Each command, and where it says how many mutants it has tried.
TOOLS: dict[str, tuple[Command, str]] = {
    "narness": (
        (NARNESS, "check", "--moment", "commit", "--only", "test,test-discipline", "--no-cache"),
        r"caught \d+ of (\d+) mutant",
    ),
    "mutmut": ((PYTHON, "-m", "mutmut", "run", "--max-children", "1"), r"(\d+)/\1 +🎉"),
    "pytest-gremlins": (
        (PYTHON, "-m", "pytest", "-q", "--gremlins", f"--gremlin-targets={SOURCE}"),
        r"Zapped: (\d+) gremlins[^\n]*\nSurvived: (\d+)",
    ),
}


def prepare(clone: Clone) -> None:
    clone.write("pytest.ini", f"[pytest]\ntestpaths = {Path(TEST).parent}\npythonpath = .\n")
    clone.write(
        "setup.cfg", f"[mutmut]\nsource_paths = fees\nalso_copy =\n  {Path(TEST).parent}\n  pytest.ini\n"
    )
    clone.write("fees/__init__.py", "")
    clone.commit()


def add_function(clone: Clone, lines: int) -> None:
    steps = range(1, lines + 1)
    body = "".join(f"    total = total + weight * {step}\n" for step in steps)
    clone.git("clean", "-qfdx", "--exclude=/.venv")
    clone.write(SOURCE, f"def fee(weight):\n    total = 0\n{body}    return total\n")
    clone.write(
        TEST, f"from fees.fee import fee\n\n\ndef test_fee():\n    assert fee(7) == {7 * sum(steps)}\n"
    )


def run(clone: Clone, tool: str, lines: int) -> tuple[int, float]:
    """How many mutants were tried, and in what time."""
    command, pattern = TOOLS[tool]
    add_function(clone, lines)
    done, seconds = timed(clone, command)
    if done.returncode or not (found := re.search(pattern, done.stdout)):
        sys.exit(f"{tool} failed:\n{done.stdout}")
    return sum(map(int, found.groups())), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=lambda name: Path(name).resolve())
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--lines", type=int, nargs=2, default=(5, 35), metavar=("SHORT", "LONG"))
    args = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    runs: dict[tuple[str, int], list[tuple[int, float]]] = {}
    with Clone.of(args.project) as warm:
        clone = replace(warm, env={**warm.env, **COLD})
        prepare(clone)
        for _ in range(args.runs):
            for lines in args.lines:
                for tool in TOOLS:
                    runs.setdefault((tool, lines), []).append(run(clone, tool, lines))
    for tool in TOOLS:
        short, long = ([median(each) for each in zip(*runs[tool, n], strict=True)] for n in args.lines)
        totals = (
            f"{number:g} in {time:.2f} s, {time / number * 1000:.0f} ms each"
            for number, time in (short, long)
        )
        marginal = (long[1] - short[1]) / (long[0] - short[0])
        print(f"{tool}: marginal {marginal * 1000:.1f} ms; {'; '.join(totals)}")


if __name__ == "__main__":
    main()
