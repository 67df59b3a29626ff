"""Compiling a module so that each function says when it runs.

That costs far less than tracing, on any Python, and leaves tracing to coverage.py. A probe is a statement
at the line of the one after it, so no line or branch is added.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from types import CodeType
from typing import Any

from narness_functions import DEFINITIONS, Definition, first_line, functions, lines_of, preamble, statements
from narness_stores import own_nodes, store_in, variables

USES, SCOPE = "__narness__", "__narness_scope__"  # a builtin, and a local variable


def probed(source: bytes, file: str, path: str, changed: Collection[int] | None) -> CodeType:
    """In a changed module, the top level and the functions with a `changed` line probe each statement."""
    module: Any = compile(source, file, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
    # Each has its block, the statement that it goes before (None for the end), and the probe itself.
    probes: list[tuple[list[ast.stmt], ast.stmt | None, ast.stmt]] = []
    if changed is not None:
        probes += for_statements(f"{path}::", [module])
    for name, definitions in functions(module).items():
        use = f"{path}::{name}"
        for each in definitions:
            probes += at_entry(use, each, set())
        if changed and any(not set(lines_of(each)).isdisjoint(changed) for each in definitions):
            probes += for_statements(use, definitions)
    for block, following, probe in probes:
        line = first_line(following or block[-1])
        for node in ast.walk(probe):
            vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
        block.insert(block.index(following) if following else len(block), probe)
    code: CodeType = compile(module, file, "exec", dont_inherit=True)
    return code


def at_entry(use: str, function: Definition, enclosing: set[str]) -> Iterator[Any]:
    block = function.body
    first = next(iter(block[preamble(function, block) :]), None)
    nodes = [node for each in block for node in own_nodes(each)]
    store = store_in(function, enclosing)
    if store and first and not any(getattr(node, "id", "") in ("locals", "vars") for node in nodes):
        # The scope ends as the variable does, which needs no `try`.
        places = ", ".join(repr(tuple(each)) for each in (store.names, store.attributes, store.roots))
        arguments = f"{use!r}, {store.owner or None}, {places}"
        yield block, first, ast.parse(f"{SCOPE} = {USES}.storing({arguments})").body[0]
        if store.statements < len(block):
            yield block, block[store.statements], ast.parse(f"del {SCOPE}").body[0]
    yield block, first, noting(use)
    for inner in nodes:
        if isinstance(inner, DEFINITIONS):
            yield from at_entry(use, inner, enclosing | variables(function))


def for_statements(use: str, nodes: Collection[Any]) -> Iterator[Any]:
    """Statement 0 stands for being entered."""
    number = 0
    for node in nodes:
        if node.body:
            yield node.body, next(iter(node.body[preamble(node, node.body) :]), None), noting(f"{use}#0")
        for block, statement, _ in statements(node):
            number += 1
            yield block, statement, noting(f"{use}#{number}")


def noting(use: str) -> ast.stmt:
    seen = ast.Attribute(ast.Name(USES, ast.Load()), "seen", ast.Load())
    return ast.Expr(ast.Call(ast.Attribute(seen, "add", ast.Load()), [ast.Constant(use)], []))
