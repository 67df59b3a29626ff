"""How a module divides into functions and statements. narness and the run of the tests must agree on it.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any, Union

Definition = Union[ast.FunctionDef, ast.AsyncFunctionDef]  # noqa: UP007
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
BLOCKS = ("body", "orelse", "finalbody")


def functions(module: ast.Module) -> dict[str, list[Definition]]:
    """By name. Overloads and a property's methods share one, and an inner function is part of the outer."""
    found: dict[str, list[Definition]] = {}

    def visit(node: ast.AST, prefix: str) -> None:
        for _, block in blocks(node):
            for each in block:
                if isinstance(each, DEFINITIONS):
                    found.setdefault(prefix + each.name, []).append(each)
                else:
                    visit(each, f"{prefix}{each.name}." if isinstance(each, ast.ClassDef) else prefix)

    visit(module, "")
    return found


def blocks(node: Any) -> Iterator[tuple[Any, list[ast.stmt]]]:
    """The lists of statements directly in a node, each with the node or the clause that holds it."""
    for name in BLOCKS:
        if block := getattr(node, name, None):
            yield node, block
    for clause in (*getattr(node, "handlers", ()), *getattr(node, "cases", ())):
        yield clause, clause.body


def statements(node: ast.AST) -> Iterator[tuple[list[ast.stmt], ast.stmt, range]]:
    """Each statement that runs, with its block and its own lines. A module's leave out functions' bodies."""

    def visit(outer: ast.AST) -> Iterator[tuple[list[ast.stmt], ast.stmt, range]]:
        for holder, block in blocks(outer):
            # An `except` or a `case` counts with its first statement.
            start = 0 if holder is outer else getattr(holder, "pattern", holder).lineno
            for each in block[preamble(holder, block) :]:
                inner = next((first_line(lines[0]) - 1 for _, lines in blocks(each)), each.end_lineno or 0)
                yield block, each, range(start or first_line(each), max(inner, each.lineno) + 1)
                start = 0
                if not (isinstance(node, ast.Module) and isinstance(each, DEFINITIONS)):
                    yield from visit(each)

    return visit(node)


def preamble(holder: Any, block: list[ast.stmt]) -> int:
    """How many statements must stay first: a docstring, and the imports from `__future__`."""
    is_documented = (
        isinstance(holder, (ast.Module, ast.ClassDef, *DEFINITIONS))
        and ast.get_docstring(holder, False) is not None
    )
    return is_documented + sum(
        isinstance(each, ast.ImportFrom) and each.module == "__future__" for each in block
    )


def first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def lines_of(node: ast.stmt) -> range:
    return range(first_line(node), (node.end_lineno or 0) + 1)
