"""Whether the affected tests miss a failure of the whole suite, and the time that they save.

usage: python benchmarks/selection.py PROJECT [--mutations N] [--seed N]

PROJECT is a scratch clone with a green pytest suite, and with pytest and coverage in its .venv.
Each mutation negates a condition or drops a returned value, on a line that the suite runs.
"""

import argparse
import ast
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

NARNESS = Path(sys.executable).with_name("narness")
PYTHON = ".venv/bin/python"
WHOLE = [PYTHON, "-m", "pytest", "-q", "-rfE", "--tb=no", "--continue-on-collection-errors"]
AFFECTED = [NARNESS, "check", "--fast", "--only", "test", "--no-cache", "--format", "json"]
PATIENCE = 4  # times the green suite's duration; a mutation that takes longer loops for ever


@dataclass(frozen=True)
class Mutation:
    path: Path
    node: ast.expr
    template: bytes

    @contextmanager
    def applied(self) -> Iterator[None]:
        original = self.path.read_bytes()
        lines = original.splitlines(keepends=True)
        start = sum(map(len, lines[: self.node.lineno - 1])) + self.node.col_offset
        end = sum(map(len, lines[: self.node.end_lineno - 1])) + self.node.end_col_offset
        self.path.write_bytes(original[:start] + self.template % original[start:end] + original[end:])
        try:
            yield
        finally:
            self.path.write_bytes(original)


def timed(command: list[str | Path], timeout: float | None = None) -> tuple[str, float]:
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, timeout=timeout)
    return done.stdout, time.perf_counter() - started


def executed_lines() -> dict[Path, set[int]]:
    with tempfile.TemporaryDirectory() as folder:
        coverage, data = [PYTHON, "-m", "coverage"], f"--data-file={folder}/data"
        subprocess.run([*coverage, "run", data, "--source=.", "-m", "pytest", "-q"], check=True)
        files = json.loads(timed([*coverage, "json", data, "-q", "-o", "-"])[0])["files"]
    sources = (path for path in files if not re.search(r"(^|/)(tests?/|test_|conftest)", path))
    return {Path(path): set(files[path]["executed_lines"]) for path in sources}


def mutations() -> Iterator[Mutation]:
    for path, lines in sorted(executed_lines().items()):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.If(test=condition) if node.lineno in lines:
                    yield Mutation(path, condition, b"(not (%b))")
                case ast.Return(value=ast.expr() as value) if node.lineno in lines:
                    yield Mutation(path, value, b"((%b), None)[1]")


def compare(timeout: float) -> tuple[set[str], set[str], float, float] | None:
    """The suite's failures, those that narness lacks, and both durations. None if the suite fails no test."""
    try:
        output, whole = timed(WHOLE, timeout)
    except subprocess.TimeoutExpired:
        return None
    if not (failed := set(re.findall(r"^(?:FAILED|ERROR) (\S+)", output, re.MULTILINE))):
        return None
    output, affected = timed(AFFECTED)
    findings = [finding for result in json.loads(output)["results"] for finding in result["findings"]]
    return failed, failed - {finding["why"].split()[0] for finding in findings}, whole, affected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--mutations", type=int, default=50, help="how many that the suite catches")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    os.chdir(args.project)
    os.environ["NARNESS_WARM"] = "0"
    candidates = list(mutations())
    random.Random(args.seed).shuffle(candidates)
    timeout = PATIENCE * timed(WHOLE)[1]
    rows = []
    for mutation in candidates:
        with mutation.applied():
            row = compare(timeout)
        print(f"{mutation.path}:{mutation.node.lineno}", end=" ")
        if not row:
            print("left out: the suite passes or hangs", flush=True)
            continue
        failed, missed, whole, affected = row
        print(f"{len(failed)} failed, missed {sorted(missed)}; {whole:.1f} s, {affected:.1f} s", flush=True)
        rows.append((len(failed), len(missed), whole, affected))
        if len(rows) == args.mutations:
            break
    failed, missed, whole, affected = zip(*rows, strict=True)
    print(f"{len(rows)} mutations failed {sum(failed)} tests, of which the selection missed {sum(missed)}")
    print(f"median {statistics.median(whole):.2f} s whole, {statistics.median(affected):.2f} s affected")
    print(f"total {sum(whole):.0f} s whole, {sum(affected):.0f} s affected")


if __name__ == "__main__":
    main()
