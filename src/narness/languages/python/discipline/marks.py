"""The ways in which pytest and unittest are told to skip a test, or to expect it to fail."""

import ast
from collections.abc import Iterable, Iterator

from narness.api import Mark
from narness.languages.python.discipline.assertions import truth
from narness.languages.python.discipline.source import Names, assignments, statements

SKIPPING_CALLS = ("pytest.skip", "pytest.exit", "pytest.skip.Exception", "self.skipTest", "SkipTest")


def of_decorators(decorators: Iterable[ast.expr], names: Names) -> Iterator[Mark]:
    for written in decorators:
        node = names.value(written)
        if isinstance(node, ast.List | ast.Tuple):
            yield from of_decorators((each for each in node.elts if each is not written), names)
        elif mark := _mark(node, names, written.lineno):
            yield mark


def _mark(node: ast.expr, names: Names, line: int) -> Mark | None:
    call = node if isinstance(node, ast.Call) and not names.dotted(node) else ast.Call(node, [], [])
    owner, _, name = names.dotted(call.func).rpartition(".")
    conditions = [*call.args[:1], *(each.value for each in call.keywords if each.arg == "condition")]
    holds = _holds(conditions[0], names) if conditions else True
    if not owner.endswith(("mark", "unittest", "unittest.case")):
        return None
    if name in ("skip", "expectedFailure", "only"):
        holds = True
    elif name == "skipUnless":
        holds = None if holds is None else not holds
    elif name == "parametrize" and call.args[1:] and truth(call.args[1]) is False:
        holds = True  # pytest skips a test that has no cases
    elif name not in ("skipif", "skipIf", "xfail"):
        return None
    if holds is False:
        return None
    text, conditional = ast.unparse(node), holds is None
    if name in ("xfail", "expectedFailure"):
        return Mark("xfail", text, line, conditional)
    return Mark("focus" if name == "only" else "skip", text, line, conditional)


def _holds(condition: ast.expr, names: Names) -> bool | None:
    match names.value(condition):
        case ast.Constant(str(code)):  # pytest evaluates it
            return {"True": True, "1": True, "False": False}.get(code.strip())
        case value:
            return truth(value)


def of_call(call: ast.Call, names: Names, *, certain: bool) -> Mark | None:
    dotted = names.dotted(call.func)
    if dotted in SKIPPING_CALLS or dotted.endswith(".SkipTest") or dotted == "pytest.importorskip":
        return Mark("skip", ast.unparse(call), call.lineno, not certain or dotted == "pytest.importorskip")
    if dotted == "pytest.xfail":
        return Mark("xfail", ast.unparse(call), call.lineno, not certain)
    if dotted in ("request.applymarker", "request.node.add_marker") and certain:
        return next(of_decorators(call.args, names), None)
    return None


def of_scope(body: list[ast.stmt], names: Names) -> Iterator[Mark]:
    """Those that a module or a class puts on all of its tests."""
    for name, value in assignments(body):
        if name == "pytestmark":
            yield from of_decorators([value], names)
        elif name == "__test__" and truth(value) is False:
            yield Mark("skip", "__test__ = False", value.lineno)


def of_rebinding(name: str, line: int, body: list[ast.stmt], names: Names) -> Iterator[Mark]:
    """What later statements of its scope do to a definition."""
    for statement in body:
        match statement:
            case ast.Delete([ast.Name(target)]) | ast.Assign(
                [ast.Name(target)], ast.Constant() | ast.Lambda()
            ):
                pass
            case ast.Assign([ast.Attribute(ast.Name(target), "__test__")], ast.Constant(False)):
                pass
            case ast.Assign([ast.Name(target)], ast.Call(decorator, [ast.Name()])) if target == name:
                yield from of_decorators([decorator], names)
                continue
            case _:
                continue
        if target == name and statement.lineno > line:
            yield Mark("skip", ast.unparse(statement), statement.lineno)


def cases(decorators: Iterable[ast.expr], names: Names) -> Iterator[str]:
    """The parameter cases that run."""
    for node in map(names.value, decorators):
        if isinstance(node, ast.Call) and names.dotted(node.func).endswith(("parametrize", ".expand")):
            tables = [*node.args[:2], *(each.value for each in node.keywords if each.arg == "argvalues")]
            table = names.value(tables[-1]) if tables else node
            for row in table.elts if isinstance(table, ast.List | ast.Tuple) else [table]:
                if isinstance(row, ast.Call) and names.dotted(row.func) == "pytest.param":
                    marks = of_decorators((each.value for each in row.keywords if each.arg == "marks"), names)
                    if all(mark.conditional for mark in marks):
                        yield ast.unparse(
                            row.args[0] if len(row.args) == 1 else ast.Tuple(row.args, ast.Load())
                        )
                else:
                    yield ast.unparse(row)


def loop_cases(body: list[ast.stmt], names: Names) -> Iterator[str]:
    """The rows of the tables that a test's own loops go through."""
    local = dict(assignments(body))
    for loop in (each for each in statements(body) if isinstance(each, ast.For)):
        table, method = loop.iter, ""
        if isinstance(table, ast.Call) and isinstance(table.func, ast.Attribute):
            method, table = table.func.attr, table.func.value
        match local.get(ast.unparse(table)) or names.value(table):
            case ast.List(rows) | ast.Tuple(rows) if not method:
                yield from map(ast.unparse, rows)
            case ast.Dict(keys, values) if method == "items":
                pairs = ([key, value] for key, value in zip(keys, values, strict=True) if key)
                yield from (ast.unparse(ast.Tuple(each, ast.Load())) for each in pairs)
