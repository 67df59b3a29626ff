"""Finding the commits of a Python project that add a function with a result, and new tests that name it."""

import ast
import re
import subprocess
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TEST_FILE = re.compile(r"(^|/)(tests?/.*|test_\w*|\w*_test|tests)\.py$")
Definition = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Commit:
    id: str
    parent: str
    functions: list[str]
    tests: dict[str, list[str]]  # the names of the new ones, by file
    added: dict[str, set[int]]  # lines, by file


def git(project: Path, *args: str) -> str:
    return subprocess.run(["git", *args], cwd=project, capture_output=True).stdout.decode(errors="replace")


def definitions(text: str) -> list[Definition]:
    """The functions and methods, without those that are nested in a function."""

    def within(node: ast.AST) -> Iterator[Definition]:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, Definition):
                yield child
            elif isinstance(child, ast.stmt):
                yield from within(child)

    with warnings.catch_warnings(action="ignore"):
        return list(within(ast.parse(text)))


def commits(project: Path) -> Iterator[Commit]:
    """Newest first, without merges."""
    log = ["log", "--no-merges", "--min-parents=1", "--no-renames", "-pU0", "--format=%x00%H %P"]
    for entry in git(project, *log, "--", "*.py").split("\0")[1:]:
        if re.search(r"(?m)^\+\s*(async )?def test", entry) and re.search(r"(?m)^\+\s*def (?!test)", entry):
            commit, parent = entry.partition("\n")[0].split()
            try:
                yield from _if_it_adds(project, commit, parent, _added(entry))
            except SyntaxError:
                continue


def _added(diff: str) -> dict[str, set[int]]:
    added: dict[str, set[int]] = {}
    for section in diff.split("\ndiff --git a/")[1:]:
        hunks = re.findall(r"(?m)^@@ \S+ \+(\d+)(?:,(\d+))? @@", section)
        lines = {int(first) + n for first, length in hunks for n in range(int(length or 1))}
        added[section.partition(" b/")[0]] = lines
    return added


def _if_it_adds(project: Path, commit: str, parent: str, added: dict[str, set[int]]) -> Iterator[Commit]:
    before = [each for path in added for each in definitions(git(project, "show", f"{parent}:{path}"))]
    old, bodies = {each.name for each in before}, set(map(_body, before))
    functions: set[str] = set()
    named: set[str] = set()
    tests: dict[str, list[str]] = {}
    for path in added:
        for each in definitions(git(project, "show", f"{commit}:{path}")):
            if each.name in old:
                continue
            if not TEST_FILE.search(path):
                is_renamed = _body(each) in bodies
                functions.update([each.name] if _has_result(each) and not is_renamed else [])
            elif each.name.startswith("test"):
                tests.setdefault(path, []).append(each.name)
                named.update(getattr(node, "id", getattr(node, "attr", "")) for node in ast.walk(each))
    if functions & named:
        yield Commit(commit, parent, sorted(functions & named), tests, added)


def _body(function: Definition) -> str:
    return "\n".join(map(ast.dump, function.body[ast.get_docstring(function) is not None :]))


def _has_result(node: ast.AST) -> bool:
    if isinstance(node, ast.Return | ast.Yield | ast.YieldFrom):
        return node.value is not None and ast.unparse(node.value) not in ("None", "self")
    return any(_has_result(each) for each in ast.iter_child_nodes(node) if not isinstance(each, Definition))
