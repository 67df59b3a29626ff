"""What the benchmarks of a Python project's tests share."""

import argparse
import ast
import json
import re
import shlex
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from subprocess import CompletedProcess

from race.clone import Clone, Command

PYTHON = ".venv/bin/python"


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("project", type=lambda name: Path(name).resolve())
    parser.add_argument("--tests", type=shlex.split, default="-m pytest -q", help="Python's arguments")
    parser.add_argument("--seed", type=int, default=1)
    return parser


@contextmanager
def in_place(project: Path) -> Iterator[Clone]:
    """The project itself, since its environment imports it from there, with caches of the benchmark's own."""
    with Clone.of(project) as clone:
        env = {**clone.env, "CLAUDE_PROJECT_DIR": str(project), "NARNESS_WARM": "0"}
        own = Clone(project, env)
        if own.git("status", "--porcelain"):
            raise SystemExit(f"{project} has uncommitted changes")
        head = own.git("rev-parse", "HEAD").strip()
        try:
            yield own
        finally:
            own.git("reset", "-q", "--hard", head)


def timed(
    clone: Clone, command: Command, stdin: str = "", env: Mapping[str, str] | None = None
) -> tuple[CompletedProcess[str], float]:
    started = time.perf_counter()
    return clone.run(command, stdin, env), time.perf_counter() - started


def executed(clone: Clone, tests: list[str]) -> Iterator[tuple[str, ast.Module, set[int]]]:
    """Each source file with the lines that the suite runs. The suite must pass."""
    data = Path(clone.env["XDG_RUNTIME_DIR"], "coverage")
    options = [f"--data-file={data}", "--rcfile=/dev/null"]
    clone.ask(PYTHON, "-m", "coverage", "run", *options, "--source=.", *tests)
    clone.ask(PYTHON, "-m", "coverage", "json", *options, "-i", "-o", f"{data}.json")
    for path, lines in sorted(json.loads(Path(f"{data}.json").read_text())["files"].items()):
        if not re.search(r"(^|/)(test(s|ing)?/|test_|conftest|runtests)", path):
            yield path, ast.parse((clone.root / path).read_bytes()), set(lines["executed_lines"])
