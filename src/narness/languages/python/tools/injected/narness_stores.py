"""Telling the functions that may store a value for later calls, as a cache or a lazy attribute does.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from narness_functions import DEFINITIONS, Definition

CACHE = re.compile("cache|memo(?!ry)", re.I)
CACHING = re.compile(f"{CACHE.pattern}|lazy|once|singleton|reify", re.I)  # as a decorator's name
ADDING = {"add", "append", "extend", "insert", "setdefault", "update", "__setitem__", "set", "put"}
FIXTURES = ("setUpClass", "setUpTestData", "setup_class")  # they count for the tests of their class
BINDING = (ast.ClassDef, ast.ExceptHandler, *DEFINITIONS)


class Store(NamedTuple):
    statements: int  # how many of the function's statements may work the value out
    names: list[str]  # under which other code finds it
    owner: str  # the parameter whose attributes hold it, if that is the only place
    attributes: list[str]
    roots: list[str]  # the global variables that hold it, if those are the only places


def store_in(function: Definition, enclosing: set[str]) -> Store | None:
    """`enclosing` has the variables of the functions around it."""
    if function.name in FIXTURES:
        return None
    if any(CACHING.search(name) for each in function.decorator_list for name in words(each)):
        return Store(len(function.body), [function.name], "", [], [])
    by_statement = [list(own_nodes(each)) for each in function.body]
    nodes = [node for each in by_statement for node in each]
    if any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in nodes):
        return None  # as a context manager does, it sets things for a while
    local = variables(function)
    parameters = [each.arg for each in (*function.args.posonlyargs, *function.args.args)]
    # What it looks at to decide whether the value is there already.
    asked = {word for node in nodes for part in tested_parts(node) for word in words(part)}
    end, names, attributes, roots, is_shared = 0, set(), set(), set(), False
    for number, each in enumerate(by_statement, 1):
        for target in filter(None, map(written, each)):
            root, *inner = chain(target)
            place = inner[0] if inner else root
            if root in ("", "os", "sys", "builtins") or (root in local and not inner):
                continue
            if root == "cls" or place == "__class__" or not (root in local or root in enclosing):
                names.add([root, *inner][-1])
                roots.add(root)
            elif function.name == "__init__" or place not in asked:
                continue
            elif root in local and root in parameters[:1]:
                attributes.add(place)
            elif root in local:
                continue
            else:
                is_shared = True
            end = number
        if any(isinstance(node, ast.Call) and any(map(CACHE.search, chain(node.func))) for node in each):
            end, is_shared = number, True
    owner = parameters[0] if attributes and not (names or is_shared) else ""
    only_roots = [] if attributes or is_shared else sorted(roots)
    return Store(end, sorted(names - {""}), owner, sorted(attributes), only_roots) if end else None


def tested_parts(node: ast.AST) -> list[ast.AST]:
    """The parts of a node that may test whether a value is stored already."""
    if isinstance(node, (ast.If, ast.IfExp)):
        return [node.test]
    if isinstance(node, ast.Try) and node.handlers:
        return [*node.body]
    is_lookup = isinstance(node, ast.Call) and chain(node.func)[-1] in ("get", "getattr", "setdefault")
    is_read = isinstance(node, ast.Assign) and isinstance(node.value, ast.Attribute)
    return [getattr(node, "value", node)] if is_lookup or is_read or isinstance(node, ast.BoolOp) else []


def variables(function: Definition) -> set[str]:
    nodes = [node for each in (function.args, *function.body) for node in own_nodes(each)]
    bound = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    bound.update(node.arg for node in nodes if isinstance(node, ast.arg))
    bound.update(vars(node)["name"] for node in nodes if isinstance(node, BINDING))
    return bound - {
        name for node in nodes if isinstance(node, (ast.Global, ast.Nonlocal)) for name in node.names
    }


def own_nodes(root: ast.AST) -> Iterator[ast.AST]:
    """Without those of inner functions."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, DEFINITIONS):
            pending.extend(ast.iter_child_nodes(node))


def written(node: ast.AST) -> ast.expr | None:
    """The variable, attribute or container that a node puts something in."""
    if isinstance(node, ast.Call):
        if isinstance(node.func, ast.Attribute) and node.func.attr in ADDING:
            return node.func.value
        if chain(node.func)[-1] in ("setattr", "__setattr__") and len(node.args) == 3:
            name = getattr(node.args[1], "value", None) or getattr(node.args[1], "id", "")
            return ast.Attribute(node.args[0], name if isinstance(name, str) else "", ast.Store())
    return node if isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", None), ast.Store) else None


def chain(node: ast.expr) -> list[str]:
    """The names in `a.b[0].c`. The first is empty if it does not start with one."""
    if isinstance(node, ast.Attribute):
        return [*chain(node.value), node.attr]
    if isinstance(node, ast.Subscript):
        return chain(node.value)
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("type", "globals"):
        return ["cls"]
    return [node.id if isinstance(node, ast.Name) else ""]


def words(root: ast.AST) -> Iterator[str]:
    for node in ast.walk(root):
        word = getattr(node, "attr", None) or getattr(node, "id", None) or getattr(node, "value", None)
        if isinstance(word, str):
            yield word
