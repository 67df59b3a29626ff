"""What may be added to a file of tests without changing what its other tests do."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from narness.api import parts, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

REACHES_OUT = re.compile(
    r"\b(global|globals|vars|del|setattr|delattr|(monkey)?patch|mocker|autouse|environ|putenv|chdir|_?exit"
    r"|reload|modules|exec|eval|__dict__|request|pytestconfig|importorskip|allow_module_level|SkipTest)\b"
    r"|\bsys\.path\b"
)
SPECIAL_NAME = re.compile(r"pytest(mark|_.*)|(async)?(set_?up|tear_?down).*|load_tests|__.*__", re.I)
PLAIN_DECORATOR = re.compile(r"@(pytest\.)?mark\.|@(unittest\.)?(skip|expectedFailure)")
FIXTURE = re.compile(r"@(pytest\.)?fixture(\(\))?$")
PLAIN_BASES = re.compile(r"(\(((\w+\.)*\w*TestCase|object)?\))?")
TESTS_MODULE = re.compile(r"\.|.*(\b|_)(tests?|conftest|testing)(\b|_)")
IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")


def defined_by(node: SgNode, *, is_new_file: bool) -> list[str] | None:
    parent, *above = node.ancestors()
    if not is_new_file and (above[-1] if above else parent).find(kind="wildcard_import"):
        return None  # any name may be in use
    if parent.kind() in IMPORTS and len(above) == 1:
        return _imported(parent, [node], is_new_file=is_new_file)
    if parent.kind() == "module":
        return _names(node, is_new_file=is_new_file)
    # In an old class, only a test that can override none.
    if above[0].kind() == "class_definition" and PLAIN_BASES.fullmatch(text_of(above[0], "superclasses")):
        names = _names(node, is_new_file=False)
        return names if names and names[0].startswith("test") else None
    return None


def _names(node: SgNode, *, is_new_file: bool) -> list[str] | None:
    if node.kind() in IMPORTS:
        is_harmless = is_new_file or node.kind() != "future_import_statement"
        return _imported(node, node.field_children("name"), is_new_file=is_new_file) if is_harmless else None
    if node.kind() == "decorated_definition":
        *decorators, node = parts(node)
        for text in (each.text() for each in decorators):
            if not (PLAIN_DECORATOR.match(text) or (is_new_file and FIXTURE.match(text))):
                return None
    name = text_of(node, "name")
    if node.kind() == "class_definition":
        if any(_names(each, is_new_file=True) is None for each in parts(node.field("body"))):
            return None
    elif node.kind() == "expression_statement" and not node.find(kind="call"):
        return None if SPECIAL_NAME.fullmatch(name := text_of(parts(node)[0], "left")) else name.split()
    elif node.kind() != "function_definition":
        return None
    return None if SPECIAL_NAME.fullmatch(name) else [name]


def _imported(statement: SgNode, names: list[SgNode], *, is_new_file: bool) -> list[str] | None:
    """Returns the names that an import binds. None for another file of tests, which may skip its importer."""
    modules = [text_of(statement, "module_name")] if statement.field("module_name") else None
    is_of_tests = any(map(TESTS_MODULE.match, modules or [each.text() for each in names]))
    if not is_new_file and (is_of_tests or not all(each.is_named() for each in names)):
        return None
    bound = [text_of(each, "alias") or each.text().partition(".")[0] for each in names]
    return None if any(map(SPECIAL_NAME.fullmatch, bound)) else bound
