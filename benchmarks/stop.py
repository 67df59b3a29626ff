"""How long an agent waits at a stop after editing one function, beside the whole suite and pytest-testmon.

usage: python benchmarks/stop.py PROJECT [--edits N] [--seed N]

PROJECT is a scratch clone with a green suite. Its .venv has its checkers, coverage and pytest-testmon.
The functions are drawn at random from those that the suite runs. A stop is the whole hook, every checkpoint.
"""

import ast
import json
import random
import statistics
from pathlib import Path
from uuid import uuid4

from race.clone import NARNESS, Clone
from race.timing import figure
from suites import PYTHON, arguments, executed, in_place, timed

TESTMON = [PYTHON, "-m", "pytest", "-q", "--testmon", "--testmon-forceselect"]


def functions(clone: Clone, tests: list[str]) -> list[tuple[str, int, int]]:
    """For each, the file, line and column of the last statement that the suite runs."""
    found = []
    for path, module, lines in executed(clone, tests):
        for node in ast.walk(module):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                last = node.body[-1]
                if last.lineno in lines and last.lineno > node.lineno and not hasattr(last, "decorator_list"):
                    found.append((path, last.lineno, last.col_offset))
    return found


def stop_after_edit(clone: Clone, path: str, line: int, column: int) -> float:
    session = uuid4().hex

    def send(event: str) -> tuple[str, float]:
        payload = json.dumps({"session_id": session, "cwd": str(clone.root), "hook_event_name": event})
        done, seconds = timed(clone, [NARNESS, "hook", "--host", "claude"], payload)
        if done.returncode:
            raise SystemExit(f"the stop was not green:\n{done.stdout}")
        return done.stdout, seconds

    send("SessionStart")
    text = (clone.root / path).read_text().splitlines(keepends=True)
    text.insert(line - 1, f"{' ' * column}_ = {line}\n")
    clone.write(path, "".join(text))
    return send("Stop")[1]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--edits", type=int, default=7)
    args = parser.parse_args()
    with in_place(args.project) as clone:
        drawn = random.Random(args.seed).sample(functions(clone, args.tests), args.edits + 1)
        whole = statistics.median(timed(clone, [PYTHON, *args.tests])[1] for _ in range(3))
        data = {"TESTMON_DATAFILE": str(Path(clone.env["XDG_RUNTIME_DIR"], "testmon"))}
        clone.run([NARNESS, "check", "--moment", "commit", "--skip", "test,coverage,audit"])
        rows = []
        for path, line, column in sorted(drawn, key=lambda each: -each[1]):  # so that no edit moves another
            stop = stop_after_edit(clone, path, line, column)
            done, testmon = timed(clone, TESTMON, env=data)
            if done.returncode not in (0, 5):
                raise SystemExit(f"testmon failed:\n{done.stdout[-2000:]}")
            print(f"{path}:{line}: stop {stop:.1f} s, testmon {testmon:.1f} s", flush=True)
            rows.append((stop, testmon))
            clone.git("commit", "-qam", "Edit a function", "--no-verify", "--no-gpg-sign")
    (first, first_testmon), *later = rows
    stop, testmon = map(statistics.median, zip(*later, strict=True))
    print(f"whole suite {whole:.1f} s; median stop {stop:.1f} s, testmon {testmon:.1f} s")
    figure("first stop / whole suite", first / whole, 1.5)
    figure("testmon's first run / whole suite", first_testmon / whole)
    figure("stop / whole suite", stop / whole, 0.25)
    figure("stop / testmon", stop / testmon, 1)


if __name__ == "__main__":
    main()
