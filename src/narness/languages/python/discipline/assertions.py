"""How much a Python assertion asks."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from narness.api import CHECKING_NAME, Assertion, Strictness

# unittest's methods, as the plain assertions that they stand for
METHODS = {
    "True": "{}",
    "False": "not {}",
    "Is": "{} is {}",
    "IsNot": "{} is not {}",
    "IsNone": "{} is None",
    "IsNotNone": "{} is not None",
    "In": "{} in {}",
    "NotIn": "{} not in {}",
    "IsInstance": "isinstance({}, {})",
    "NotEqual": "{} != {}",
    "Greater": "{} > {}",
    "GreaterEqual": "{} >= {}",
    "Less": "{} < {}",
    "LessEqual": "{} <= {}",
    "AlmostEqual": "{} == approx({})",
    **{f"{kind}Equal": "{} == {}" for kind in ("", "List", "Dict", "Set", "Tuple", "Sequence", "MultiLine")},
}
OPERATORS: dict[type[ast.cmpop], Callable[[Any, Any], object]] = {
    ast.Eq: operator.eq,
    ast.Is: operator.eq,
    ast.NotEq: operator.ne,
    ast.IsNot: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, whole: item in whole,
    ast.NotIn: lambda item, whole: item not in whole,
}
OPPOSITES = {ast.Eq: ast.NotEq, ast.Is: ast.IsNot, ast.In: ast.NotIn}
ALWAYS = re.compile(
    r"len\(.*\) (>= 0|> -1)|isinstance\(.*, object\)|.* == (\w+\.)*ANY|sys.version_info >=? \([23](,|, 0)\)"
)
RAISES = re.compile(r"raises|warns|deprecated_call|RaisesGroup|assert(Raises|Warns)(Regex)?")
CATCH_ALL = ("Exception", "BaseException", "AssertionError")
CHECKING_CALLS = ("fail", "raise_for_status")


def truth(node: ast.expr) -> bool | None:
    """What an expression comes to whatever the code under test does, or None if that depends."""
    match node:
        case ast.Constant(value):
            return bool(value)
        case ast.Tuple(items) | ast.List(items) if not any(isinstance(each, ast.Starred) for each in items):
            return bool(items)
        case ast.Lambda() | ast.GeneratorExp():
            return True
        case ast.Call(ast.Name("bool" | "range"), [only]):
            return truth(only)
        case ast.UnaryOp(ast.Not(), operand):
            return None if (inner := truth(operand)) is None else not inner
        case ast.BoolOp(op, values):
            decisive, known = isinstance(op, ast.Or), list(map(truth, values))
            if decisive in known or {*map(ast.unparse, values)} & {*map(_negation, values)}:
                return decisive
            return None if None in known else not decisive
        case ast.Compare(left, [op], [right]):
            # Two objects that were built alike are how `__eq__` is tested.
            if ast.dump(left) == ast.dump(right) and not re.search(
                r"\b[A-Z]\w*(\.\w+)?[(\[]", ast.unparse(left)
            ):
                is_cached = isinstance(op, ast.Is) and not isinstance(left, ast.Name | ast.Constant)
                return True if isinstance(op, ast.Eq | ast.Is | ast.LtE | ast.GtE) and not is_cached else None
            try:
                return bool(OPERATORS[type(op)](ast.literal_eval(left), ast.literal_eval(right)))
            except (ValueError, TypeError):
                pass
    return True if ALWAYS.fullmatch(ast.unparse(node)) else None


def _negation(node: ast.expr) -> str:
    match node:
        case ast.Compare(left, [op], right) if type(op) in OPPOSITES:
            return ast.unparse(ast.Compare(left, [OPPOSITES[type(op)]()], right))
    return ast.unparse(ast.UnaryOp(ast.Not(), node))


def of_claim(claim: ast.expr, text: str, line: int, local: Mapping[str, ast.expr]) -> Iterator[Assertion]:
    """One for each thing that an `assert` claims. `local` has the variables that are set only once."""
    match claim:
        case ast.BoolOp(ast.And(), values):
            for value in values:
                yield from of_claim(value, text, line, local)
        case ast.Call(ast.Name("all"), [ast.GeneratorExp(each) | ast.ListComp(each)]):
            yield from of_claim(each, text, line, local)
        case _ if truth(settled(claim, local)) or _is_arithmetic(claim):
            yield Assertion(text, line, Strictness.VACUOUS)
        case ast.Compare(left, [op], [right]):
            if isinstance(op, ast.In | ast.NotIn) or isinstance(left, ast.Constant):
                left, right = right, left
            expected = ast.unparse(local.get(right.id, right) if isinstance(right, ast.Name) else right)
            if isinstance(op, ast.Eq | ast.Is):
                strictness = Strictness.PARTIAL if "approx(" in expected else Strictness.EXACT
            else:
                strictness = Strictness.LOOSE if isinstance(op, ast.NotEq | ast.IsNot) else Strictness.PARTIAL
            if expected in ("True", "False"):  # asks what `assert x` and `assert not x` do
                strictness = Strictness.LOOSE
            yield Assertion(text, line, strictness, ast.unparse(left), expected)
        case ast.Call(ast.Attribute(value, "startswith" | "endswith"), [part]):
            yield Assertion(text, line, Strictness.PARTIAL, ast.unparse(value), ast.unparse(part))
        case ast.UnaryOp(ast.Not(), operand):
            yield Assertion(text, line, Strictness.LOOSE, ast.unparse(operand), "False")
        case _:
            yield Assertion(text, line, Strictness.LOOSE, ast.unparse(claim), "True")


def _is_arithmetic(claim: ast.expr) -> bool:
    return isinstance(claim, ast.Compare) and not any(isinstance(node, ast.Name) for node in ast.walk(claim))


def settled(claim: ast.expr, local: Mapping[str, ast.expr]) -> ast.expr:
    """With the variables that are mere constants, or other names for a variable, written out."""
    match claim:
        case ast.Compare(left, ops, [right]):
            return ast.Compare(settled(left, local), ops, [settled(right, local)])
        case ast.Name(name):
            match local.get(name):
                case ast.Constant() as value:
                    return value
                case ast.Name(other) as value if other in local:
                    return value
    return claim


def of_call(call: ast.Call, name: str, local: Mapping[str, ast.expr]) -> list[Assertion]:
    """Those of the calls that pytest and unittest assert with."""
    form = METHODS.get(name.removeprefix("assert")) if name.startswith("assert") else None
    if form and len(call.args) >= form.count("{}") and not any(isinstance(a, ast.Starred) for a in call.args):
        claim = ast.parse(form.format("_0", "_1"), mode="eval").body
        return list(of_claim(_Filler(call.args).visit(claim), ast.unparse(call), call.lineno, local))
    if not RAISES.fullmatch(name):
        return []
    text, error = ast.unparse(call), ast.unparse(call.args[0]) if call.args else ""
    patterns = [each.value for each in call.keywords if each.arg == "match"]
    patterns += call.args[1:2] if name.endswith("Regex") else []
    found = [("raises", error, Strictness.LOOSE if error in CATCH_ALL else Strictness.EXACT)]
    found += [("message", ast.unparse(each), Strictness.PARTIAL) for each in patterns]
    # It is often there only to quieten an old call.
    implicit = "deprecat" in f"{name} {error}".lower() or error == "None"
    return [Assertion(text, call.lineno, level, what, value, implicit) for what, value, level in found]


class _Filler(ast.NodeTransformer):
    def __init__(self, arguments: list[ast.expr]) -> None:
        self.arguments = arguments

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self.arguments[int(node.id[1])] if node.id.startswith("_") else node


def guess(call: ast.Call, name: str) -> Assertion | None:
    """For a call that is named like a check: a mock's, a snapshot library's, a helper's in another file."""
    checks = any(each.arg == "check" and truth(each.value) for each in call.keywords)
    if not (checks or name in CHECKING_CALLS or CHECKING_NAME.search(name)):
        return None
    vague = not (call.args or call.keywords) or name in CHECKING_CALLS
    arguments = ", ".join(map(ast.unparse, [*call.args, *call.keywords]))
    strictness = Strictness.LOOSE if vague else Strictness.EXACT
    return Assertion(ast.unparse(call), call.lineno, strictness, ast.unparse(call.func), arguments or None)
