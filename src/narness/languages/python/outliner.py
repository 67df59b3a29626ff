"""Python files as the record of the tests sees them."""

import ast
import posixpath
import re
import sys
import warnings
from collections.abc import Collection, Iterator

from narness.api import Function, Outline, Outliner, Selection, digest
from narness.languages.python.project import PythonProject
from narness.languages.python.tools.injected.narness_functions import (
    DEFINITIONS,
    Definition,
    functions,
    lines_of,
    preamble,
    statements,
)

PARSED = "<outline>"
LISTS_NAMES = r"\b(getmembers\w*|dir|globals)\("

warnings.filterwarnings("ignore", module=PARSED)  # such as for an invalid escape


class PythonOutliner(Outliner):
    project: PythonProject

    def outline(self, path: str, text: str) -> Outline | None:
        if self.project.is_test(path) or not (module := _parse(text)):
            return None
        first = [line for each in module.body[: preamble(module, module.body)] for line in lines_of(each)]
        top = [first, *_statements([module])[1:]]
        found = {
            name: Function(
                digest([ast.dump(statement) for each in definitions for statement in each.body]),
                [line for each in definitions for line in lines_of(each)],
                _statements(definitions),
            )
            for name, definitions in functions(module).items()
        }
        for definitions in functions(module).values():
            for each in definitions:
                _empty(each)
        declared: dict[str, str] = {}
        rest = []
        for statement in module.body:
            if (bound := _declared(statement)) and declared.keys().isdisjoint(bound):
                declared |= bound
            else:
                rest.append(statement)
        # The code that runs on import may bind or read a declared name too. Then their order matters.
        named = {name for each in rest for name in _names(each)}
        order = [
            _declared(each).keys() & named if each not in rest else ast.dump(each) for each in module.body
        ]
        whole = digest([sorted(each) if isinstance(each, set) else each for each in order if each])
        return Outline({**found, "": Function(whole, (), top)}, declared)

    def mentioning(self, names: Collection[str]) -> Iterator[str]:
        if names:
            yield from self._matching(rf"\b({'|'.join(map(re.escape, names))})\b", set(names))

    def noticing(self, path: str, added: Collection[str]) -> Iterator[str]:
        yield from self.mentioning(added)
        names = "|".join(map(re.escape, posixpath.splitext(path)[0].split("/")))
        module = rf"([\w.]*\b({names})|sys\.modules\[.*\])"
        looks_up = rf"\b(getattr|hasattr|vars)\(\s*{module}\s*[,)]|{module}\.__dict__"
        yield from self._matching(f"{LISTS_NAMES}|{looks_up}")

    def affected(self, path: str) -> Selection:
        """A test file matters only to those that import it."""
        project = self.project
        if project.holds_tests(path):
            users = project.importers([path], transitive=True) - {path}
            if all(map(project.holds_tests, users)):
                reasons = dict.fromkeys(sorted(users), f"depends on {path}, which changed")
                return Selection(chosen=((path, "changed"), *reasons.items()))
        return super().affected(path)

    def _matching(self, pattern: str, names: Collection[str] = ()) -> Iterator[str]:
        """With `names`, the code outside functions counts only where it reads one."""
        project, compiled = self.project, re.compile(pattern)
        for path in project.sources:
            text = project.tree.text(path)
            if not compiled.search(text) or project.stands_alone(path):
                continue
            if not (module := _parse(text)) or project.is_test(path):
                if not (module and names) or any(map(names.__contains__, _names(module, reading=True))):
                    yield path
                continue
            lines = {number for number, line in enumerate(text.split("\n"), 1) if compiled.search(line)}
            for name, definitions in functions(module).items():
                for each in definitions:
                    inside = range(each.body[0].lineno, lines_of(each).stop)
                    if not lines.isdisjoint(inside) and (not names or _mentions(each, names)):
                        yield f"{path}::{name}"
                    lines.difference_update(inside)
                    _empty(each)
            if any(map(names.__contains__, _names(module, reading=True))) if names else lines:
                yield path


def _mentions(function: Definition, names: Collection[str]) -> bool:
    """As a variable or an attribute that it reads, or as a string."""
    strings = (node.value for node in ast.walk(function) if isinstance(node, ast.Constant))
    return any(each in names for each in (*_names(function, reading=True), *strings))


def _parse(text: str) -> ast.Module | None:
    try:
        return ast.parse(text, PARSED)
    except (SyntaxError, ValueError, RecursionError):  # its Python may be newer than ours
        return None


def _statements(nodes: Collection[ast.AST]) -> list[Collection[int]]:
    return [(), *(lines for node in nodes for _, _, lines in statements(node))]


def _empty(function: Definition) -> None:
    """Leave what shows without calling it: the docstring, and whether it is a generator."""
    yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(function))
    function.body = [*function.body[: preamble(function, function.body)], ast.Expr(ast.Constant(yields))]


def _declared(statement: ast.stmt) -> dict[str, str]:
    """The names that a statement binds, if it does nothing else."""
    if isinstance(statement, DEFINITIONS):
        runs = statement.decorator_list or any(
            isinstance(each, ast.Call) for each in ast.walk(statement.args)
        )
        return (
            {} if runs or statement.name.startswith("__") else {statement.name: digest(ast.dump(statement))}
        )
    if not isinstance(statement, ast.Import | ast.ImportFrom) or getattr(statement, "level", None):
        return {}
    origin = getattr(statement, "module", "")
    bound = {each.asname or each.name: f"{origin}.{each.name}".lstrip(".") for each in statement.names}
    is_standard = all(name.partition(".")[0] in sys.stdlib_module_names for name in bound.values())
    return bound if is_standard and origin != "__future__" and "*" not in bound else {}


def _names(root: ast.AST, *, reading: bool = False) -> Iterator[str]:
    for node in ast.walk(root):
        if isinstance(node, ast.alias) and not reading:
            yield node.asname or node.name
        elif isinstance(node, ast.Name | ast.Attribute):
            if not reading or isinstance(node.ctx, ast.Load):
                yield node.id if isinstance(node, ast.Name) else node.attr
        elif isinstance(node, (ast.ClassDef, *DEFINITIONS)) and not reading:
            yield node.name
