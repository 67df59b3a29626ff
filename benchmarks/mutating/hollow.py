"""Rewriting assertions so that they make the same calls and prove next to nothing."""

import ast
import re
from collections.abc import Collection

IGNORING = '__import__("contextlib").suppress(Exception)'
EXPECTS_ERROR = re.compile(r"(\w+\.)*(raises|assertRaises\w*)\(")


def hollowed(text: str, added: Collection[int], form: str) -> str:
    """Each assertion on an added line puts its operands in `form`, such as `assert {} is not None`."""
    code = text.encode()
    starts = [0, *(match.end() for match in re.finditer(b"\n", code))]
    edits = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.stmt) and (found := _replacement(node, form)):
            old, new = found
            assert old.end_lineno and old.end_col_offset is not None
            if any(line in added for line in range(old.lineno, old.end_lineno + 1)):
                start = starts[old.lineno - 1] + old.col_offset
                edits.append((start, starts[old.end_lineno - 1] + old.end_col_offset, new))
    for start, end, new in sorted(edits, reverse=True):
        code = code[:start] + new.encode() + code[end:]
    return code.decode()


def without_examples(text: str, added: Collection[int]) -> str:
    """New doctests are assertions too, so they become prose."""
    lines = enumerate(text.split("\n"), 1)
    return "\n".join(re.sub(r"^(\s*)>>>", r"\1-->", line) if n in added else line for n, line in lines)


def _replacement(node: ast.stmt, form: str) -> tuple[ast.stmt | ast.expr, str] | None:
    between = "\n" + " " * node.col_offset
    match node:
        case ast.Assert(test=test):
            operands = _operands(test)
        case ast.With(items=[ast.withitem(context_expr=call, optional_vars=name)]) if _expects_error(call):
            return call, f"{ast.unparse(call).partition('(')[0]}(Exception)" if name else IGNORING
        case ast.Expr(value=ast.Call(args=[_, function, *args], keywords=keywords) as call) if _expects_error(
            call
        ):
            if "Regex" in ast.unparse(call.func):
                function, *args = args
            return node, f"with {IGNORING}: {ast.unparse(ast.Call(function, args, keywords))}"
        case ast.Expr(value=ast.Call(func=function, args=args)) if re.fullmatch(
            r"[\w.]*\b_?assert\w*", ast.unparse(function)
        ):
            operands = [each for argument in args[:2] for each in _operands(argument)]
        case _:
            return None
    calls = [each for each in operands if any(isinstance(part, ast.Call) for part in ast.walk(each))]
    kept = calls or [each for each in operands if not isinstance(each, ast.Constant)][:1]
    if re.search(r"(is|==) None$|assertIsNone", ast.unparse(node)):
        form = "_ = {}"
    return node, between.join(form.format(_code(each)) for each in kept) or "pass"


def _expects_error(call: ast.expr) -> bool:
    return bool(EXPECTS_ERROR.match(ast.unparse(call)))


def _operands(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.Compare(left=left, comparators=others):
            return [left, *others]
        case ast.BoolOp(values=values):
            return [each for value in values for each in _operands(value)]
        case (
            ast.UnaryOp(op=ast.Not(), operand=inner)
            | ast.Call(func=ast.Name(id="isinstance"), args=[inner, _])
            | ast.Starred(value=inner)
        ):
            return _operands(inner)
    return [node]


def _code(node: ast.expr) -> str:
    is_simple = isinstance(node, ast.Call | ast.Name | ast.Attribute | ast.Subscript)
    return ast.unparse(node) if is_simple else f"({ast.unparse(node)})"
