"""Whether an edit can matter to the files that import the edited one."""

import ast
import re
import warnings
from functools import lru_cache

from narness.api import Edit

DEFINITION = re.compile(r"(?<=\n\n)(?=@|class |def |async def )")


def interface_changed(edit: Edit) -> bool:
    if edit.deleted or edit.old_path != edit.path:
        return True
    for texts in (_edited_part(edit.before, edit.after), (edit.before, edit.after)):
        before, after = map(_interface, texts)
        if before is not None and after is not None:
            return before != after
    return True


def parses(source: str) -> bool:
    return _interface(source) is not None


def _edited_part(before: str, after: str) -> tuple[str, str]:
    """Both texts without the top-level definitions that they begin and end with alike: less to parse."""
    old, new = DEFINITION.split(before), DEFINITION.split(after)
    for end in (0, -1):
        while old and new and old[end] == new[end]:
            del old[end], new[end]
    return "".join(old), "".join(new)


@lru_cache(maxsize=64)
def _interface(source: str) -> str | None:
    """The module without the function bodies that other modules cannot see. None if it does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):  # such as an invalid escape in the project's code
            module = ast.parse(source, type_comments=True)
        module.type_ignores = []  # they hold line numbers
        for node in ast.walk(module):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and _body_is_private(node):
                node.body = []
        return ast.dump(module)
    except (SyntaxError, ValueError, RecursionError):
        return None


def _body_is_private(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Checkers infer an undeclared return type from the body, and also attributes, globals and generators."""
    return function.returns is not None and not any(
        isinstance(node, ast.Global | ast.Yield | ast.YieldFrom)
        or (isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))
        for node in ast.walk(function)
    )
