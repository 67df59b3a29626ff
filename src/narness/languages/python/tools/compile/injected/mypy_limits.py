"""Where dmypy's engine may disagree with mypy. It runs in mypy's own interpreter."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator

from mypy import version
from mypy.main import process_options

VERSION = tuple(map(int, re.findall(r"\d+", version.__version__)[:2]))
OLDEST, NEWEST = (1, 0), (2, 5)  # of those compared with mypy itself
IS_KNOWN = OLDEST <= VERSION <= NEWEST
CONTAINERS = ("list", "dict", "set", "OrderedDict", "defaultdict")


class Unsupported(Exception):
    """With this version, these settings or this code, the engine may disagree with mypy. It says why."""


def refuse_settings(arguments: list[str]) -> None:
    if not IS_KNOWN:
        known = " to ".join(".".join(map(str, each)) for each in (OLDEST, NEWEST))
        raise Unsupported(f"narness keeps mypy {known}, and this is {version.__version__}")
    _, options = process_options(arguments, require_targets=False)
    for in_use, what in (
        (options.follow_imports != "normal", f"`follow_imports = {options.follow_imports}`"),
        (options.plugins, "`plugins`"),
        (options.report_dirs, "a report"),
        (getattr(options, "num_workers", 0), "`num_workers`"),
    ):
        if in_use:
            raise Unsupported(f"mypy's settings have {what}, with which a kept mypy may answer differently")


def refuse_messages(lines: Iterable[str]) -> None:
    for line in lines:
        if line.endswith("[has-type]"):
            place = line.partition(": error")[0]
            raise Unsupported(f"the has-type error at {place} depends on mypy's order of checking")
        if "(Skipping most remaining errors" in line:
            raise Unsupported("mypy hides most of its errors until the unresolved imports are mended")


def may_invent_errors(source: bytes) -> bool:
    """Whether the engine may report errors that mypy does not, once it has checked this module again.

    In `Box[Item]()` it keeps a second copy of a class of the same module. Before 2.5 it has more such faults.
    """
    return VERSION < (2, 5) or b"](" in source


def has_partial_types(source: bytes) -> bool:
    """Whether a module or class has a variable such as `seen = []`, whose type a function may complete.

    mypy allows that before 2.0. The engine checks a function by itself, and so gets such a type wrong.
    """
    try:
        return any(map(_is_empty, _assigned(ast.parse(source))))
    except (SyntaxError, ValueError):
        return True


def _assigned(node: ast.AST) -> Iterator[ast.expr]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.Assign, ast.NamedExpr)):
            yield child.value
        if not isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield from _assigned(child)


def _is_empty(value: ast.expr) -> bool:
    if isinstance(value, ast.Call):
        return getattr(value.func, "id", getattr(value.func, "attr", "")) in CONTAINERS
    if isinstance(value, (ast.Tuple, ast.List)):
        return not value.elts or any(map(_is_empty, value.elts))
    if isinstance(value, ast.Dict):
        return not value.keys
    return isinstance(value, ast.Constant) and value.value is None
