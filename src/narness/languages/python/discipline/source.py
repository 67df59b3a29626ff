"""A Python file's syntax tree, and what the names in it stand for."""

import ast
import re
import threading
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from narness.api import Project, of_kind

Function = ast.FunctionDef | ast.AsyncFunctionDef

FILE_NAME = "<narness>"
warnings.filterwarnings("ignore", module=FILE_NAME)  # such as for an invalid escape in the file that is read
_parsing = threading.Lock()  # CPython 3.11 counts the depth of all threads' trees in one variable


def parse(project: Project, path: str, text: str) -> ast.Module | None:
    return _parse(text) or _parse(_without_new_syntax(project, path, text))


@lru_cache(maxsize=64)
def _parse(text: str) -> ast.Module | None:
    try:
        with _parsing:
            return ast.parse(text, FILE_NAME)
    except (SyntaxError, ValueError, RecursionError):
        return None


def _without_new_syntax(project: Project, path: str, text: str) -> str:
    """The project's Python may be newer than narness's. Every line keeps its number."""
    root = project.parse(path, text)
    definitions = root.find_all(**of_kind("function_definition", "class_definition"))
    stand_ins = [(node, "") for each in definitions if (node := each.field("type_parameters"))]
    stand_ins += [(node, "({})") for node in root.find_all(kind="type_alias_statement")]
    for node in root.find_all(kind="string", has={"kind": "interpolation"}):
        stand_ins.append((node, 'f"""{{_}}' + re.sub(r"\W", "", node.text()) + '{}"""'))
    return root.commit_edits(
        [node.replace(new.format("\n" * node.text().count("\n"))) for node, new in stand_ins]
    )


def statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Those of one scope, with the ones under its `if`, `try` and `with`."""
    for statement in body:
        yield statement
        if isinstance(statement, ast.If | ast.Try | ast.With):
            for part in (statement, *getattr(statement, "handlers", ())):
                yield from statements([*part.body, *getattr(part, "orelse", ())])


def assignments(body: Iterable[ast.stmt]) -> Iterator[tuple[str, ast.expr]]:
    for statement in body:
        match statement:
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                yield ast.unparse(target), value


class Names:
    """What a file imports, and the variables that it sets only once."""

    def __init__(self, module: ast.Module) -> None:
        times = Counter(name for name, _ in assignments(statements(module.body)))
        self.values = {name: value for name, value in assignments(module.body) if times[name] == 1}
        self._imports: dict[str, str] = {}
        for statement in statements(module.body):
            if isinstance(statement, ast.Import | ast.ImportFrom):
                origin = f"{statement.module}." if isinstance(statement, ast.ImportFrom) else ""
                self._imports |= {each.asname or each.name: origin + each.name for each in statement.names}

    def value(self, node: ast.expr) -> ast.expr:
        return self.values.get(node.id, node) if isinstance(node, ast.Name) else node

    def dotted(self, node: ast.expr, *, aliases: bool = True) -> str:
        """As in `pytest.mark.skip`, however it was imported."""
        match node:
            case ast.Attribute(value, name) | ast.Call(ast.Name("getattr"), [value, ast.Constant(str(name))]):
                return f"{self.dotted(value, aliases=aliases)}.{name}"
            case ast.Name(name) if aliases and isinstance(self.values.get(name), ast.Attribute | ast.Name):
                return self.dotted(self.values[name], aliases=False)
            case ast.Name(name):
                return self._imports.get(name, name)
        return ""
