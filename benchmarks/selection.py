"""Whether the tests that narness selects miss a fault that the whole suite catches.

usage: python benchmarks/selection.py PROJECT [--faults N] [--seed N] [--tests "runtests.py"]

PROJECT is a scratch clone with a green suite, and with coverage in its .venv. Each fault is on a line that
the suite runs, and meets the record of the faultless code. The whole suite runs when narness passes one.
"""

import ast
import random
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from race.clone import NARNESS, Clone
from suites import PYTHON, arguments, executed, in_place, timed

AFFECTED = [NARNESS, "check", "--moment", "commit", "--only", "test"]
PATIENCE = 6  # times the suite's duration; a fault that takes longer loops for ever
TIMED_OUT = 124


@dataclass(frozen=True)
class Fault:
    path: str
    node: ast.expr
    template: bytes

    def applied_to(self, original: bytes) -> bytes:
        lines, node = original.splitlines(keepends=True), self.node
        start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
        end = sum(map(len, lines[: (node.end_lineno or 1) - 1])) + (node.end_col_offset or 0)
        return original[:start] + self.template % original[start:end] + original[end:]


def faults(clone: Clone, tests: list[str]) -> Iterator[Fault]:
    """A negated condition, or a value that is lost as it is returned or assigned."""
    for path, module, lines in executed(clone, tests):
        for node in ast.walk(module):
            match node:
                case ast.If(test=condition) if node.lineno in lines:
                    yield Fault(path, condition, b"(not (%b))")
                case ast.Return(value=ast.expr() as value) | ast.Assign(value=value) if node.lineno in lines:
                    yield Fault(path, value, b"((%b), None)[1]")


def outcome(clone: Clone, tests: list[str], limit: list[str]) -> str:
    done = clone.run([*limit, *AFFECTED])
    if done.returncode:
        return "hangs" if done.returncode == TIMED_OUT else "caught"
    return "MISSED" if clone.run([*limit, PYTHON, "-B", *tests]).returncode else "passes the suite"


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--faults", type=int, default=50, help="how many that the suite catches")
    args = parser.parse_args()
    counts: Counter[str] = Counter()
    with in_place(args.project) as clone:
        candidates = list(faults(clone, args.tests))
        random.Random(args.seed).shuffle(candidates)
        limit = ["timeout", f"{PATIENCE * timed(clone, [PYTHON, *args.tests])[1] + 20:.0f}"]
        clone.ask(*AFFECTED, "--all")
        (record,) = Path(clone.env["XDG_CACHE_HOME"]).glob("narness/*/kept")
        faultless = shutil.copytree(record, record.with_name("faultless"))
        for fault in candidates:
            file = clone.root / fault.path
            original = file.read_bytes()
            shutil.copytree(faultless, record, dirs_exist_ok=True)
            file.write_bytes(fault.applied_to(original))
            is_narrowed = "tests left out" in clone.ask(*AFFECTED, "--plan")
            found = outcome(clone, args.tests, limit)
            file.write_bytes(original)
            counts.update([found, *(["narrowed"] if is_narrowed and found == "caught" else [])])
            print(f"{fault.path}:{fault.node.lineno}: {found}", flush=True)
            if counts["caught"] + counts["MISSED"] == args.faults:
                break
    print(f"caught {counts['caught']}, {counts['narrowed']} with tests left out; missed {counts['MISSED']}")
    print(f"not counted: {counts['passes the suite']} pass the suite, {counts['hangs']} hang")


if __name__ == "__main__":
    main()
