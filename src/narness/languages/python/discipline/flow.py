"""From a Python function's statements to what it asserts, and whether those lines can ever matter."""

import ast
import builtins
from collections import Counter
from dataclasses import dataclass, replace

from narness.api import Assertion, HelperCall, Routine, Strictness, deadened
from narness.languages.python.discipline import assertions, marks
from narness.languages.python.discipline.assertions import CATCH_ALL, truth
from narness.languages.python.discipline.source import Function, Names, assignments

# Calls and fixtures that are known to check nothing.
INERT = frozenset(
    {*dir(builtins), "debug", "info", "warning", "warn", "error", "sleep", "pprint", "append", "write"}
    | {"self", "cls", "request", "monkeypatch", "tmp_path", "tmpdir", "capsys", "capfd", "caplog", "mocker"}
)


@dataclass(frozen=True)
class Reach:
    live: bool = True  # a failure here fails the test
    certain: bool = True  # every run gets here

    def branch(self, taken: bool | None) -> "Reach":
        return Reach(self.live and taken is not False, self.certain and taken is True)


class Flow:
    def __init__(self, body: list[ast.stmt], names: Names) -> None:
        self.names = names
        self.routine = Routine()
        stores: Counter[str] = Counter()
        for node in (node for statement in body for node in ast.walk(statement)):
            if isinstance(node, ast.Name):
                self.routine.names.add(node.id)
                stores[node.id] += not isinstance(node.ctx, ast.Load)
            elif isinstance(node, ast.Attribute):
                self.routine.names.add(node.attr)
            elif isinstance(node, ast.Global):
                stores.update(node.names)
        self.local = {name: value for name, value in assignments(body) if stores[name] == 1}
        self.may_have_left = False
        self.block(body, Reach())

    def block(self, body: list[ast.stmt], reach: Reach) -> bool:
        """Whether it always leaves before its end."""
        leaves = False
        for statement in body:
            here = reach.branch(False) if leaves else reach.branch(None) if self.may_have_left else reach
            leaves |= self.statement(statement, here)
        return leaves

    def statement(self, node: ast.stmt, reach: Reach) -> bool:
        match node:
            case ast.Assert(test):
                text = f"assert {ast.unparse(test)}"
                self.add(reach, *assertions.of_claim(test, text, node.lineno, self.local))
                self.calls(test, reach, guessing=False)
            case ast.If(test, body, orelse) | ast.While(test, body, orelse):
                self.calls(test, reach)
                taken = truth(assertions.settled(test, self.local))
                first = self.block(body, reach.branch(taken))
                second = self.block(orelse, reach.branch(None if taken is None else not taken))
                return isinstance(node, ast.If) and (first or taken is False) and (second or taken is True)
            case ast.For(_, items, body, orelse) | ast.AsyncFor(_, items, body, orelse):
                self.calls(items, reach)
                self.block(body, reach.branch(truth(items) and None))
                self.block(orelse, reach.branch(None))
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for item in items:
                    self.calls(item.context_expr, reach, for_effect=True)
                swallows = any(self.suppresses(item.context_expr) for item in items)
                inner = reach.branch(None) if _expects_error(node) else reach
                self.block(body, replace(inner, live=reach.live and not swallows))
            case ast.Try(body, handlers, orelse, last) | ast.TryStar(body, handlers, orelse, last):
                swallows = any(map(self.swallows, handlers)) or any(
                    isinstance(each, ast.Return) for each in last
                )
                self.block(body, replace(reach, live=reach.live and not swallows))
                for part in (*(handler.body for handler in handlers), orelse, last):
                    self.block(part, reach.branch(None))
            case ast.Match(_, cases):
                for case in cases:
                    self.block(case.body, reach.branch(None))
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                used = (
                    node.decorator_list or node.name in self.routine.names or isinstance(node, ast.ClassDef)
                )
                left = self.may_have_left
                for part in [[each] for each in node.body] if isinstance(node, ast.ClassDef) else [node.body]:
                    self.block(part, reach.branch(None if used or _is_method(node) else False))
                self.may_have_left = left
            case _:
                return self.simple(node, reach)
        return False

    def simple(self, node: ast.stmt, reach: Reach) -> bool:
        marked = len(self.routine.marks)
        if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Name | ast.Attribute):
            self.calls(ast.copy_location(ast.Call(node.exc, [], []), node), reach)
        self.calls(node, reach, for_effect=isinstance(node, ast.Expr | ast.Return))
        if len(self.routine.marks) > marked:
            return False
        if isinstance(node, ast.Raise):
            self.add(
                reach, Assertion(ast.unparse(node), node.lineno, Strictness.LOOSE, implicit=not _fails(node))
            )
        self.may_have_left |= isinstance(node, ast.Return)
        return isinstance(node, ast.Return | ast.Continue | ast.Break)

    def calls(self, root: ast.AST, reach: Reach, *, for_effect: bool = False, guessing: bool = True) -> None:
        # As in `found or pytest.skip()`, a call may not be made.
        if any(isinstance(node, ast.BoolOp | ast.IfExp | ast.Lambda) for node in ast.iter_child_nodes(root)):
            reach = reach.branch(None)
        for node in ast.walk(root):
            if not isinstance(node, ast.Call):
                continue
            name = self.names.dotted(node.func).rpartition(".")[2]
            if mark := marks.of_call(node, self.names, certain=reach.certain):
                self.routine.marks.append(mark)
            elif found := assertions.of_call(node, name, self.local):
                self.add(reach, *found)
            elif name not in INERT:
                guess = assertions.guess(node, name) if guessing else None
                arguments = tuple(map(ast.unparse, node.args))
                local = name if _may_be_local(node.func) else f".{name}"
                call = HelperCall(local, node.lineno, arguments, reach.live, reach.certain, for_effect, guess)
                self.routine.calls.append(call)

    def add(self, reach: Reach, *found: Assertion) -> None:
        self.routine.assertions += [deadened(each, live=reach.live) for each in found]

    def suppresses(self, manager: ast.expr) -> bool:
        is_suppress = isinstance(manager, ast.Call) and self.names.dotted(manager.func).endswith("suppress")
        return is_suppress and _catches_all(manager)

    def swallows(self, handler: ast.ExceptHandler) -> bool:
        if handler.type and not _catches_all(handler.type):
            return False
        inner = Flow(handler.body, self.names).routine
        keeps = handler.name in inner.names and any("append" in each for each in inner.names)
        return not (inner.assertions or keeps or any(call.guess for call in inner.calls))


def routine_of(function: Function, names: Names) -> Routine:
    routine = Flow(function.body, names).routine
    arguments = [*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs]
    routine.parameters = tuple(each.arg for each in arguments if each.arg not in ("self", "cls"))
    return routine


def _is_method(node: Function | ast.ClassDef) -> bool:
    return not isinstance(node, ast.ClassDef) and any(each.arg in ("self", "cls") for each in node.args.args)


def _expects_error(node: ast.stmt) -> bool:
    return "raises" in " ".join(ast.unparse(item) for item in getattr(node, "items", ())).lower()


def _may_be_local(callee: ast.expr) -> bool:
    match callee:
        case ast.Name() | ast.Attribute(ast.Name("self" | "cls")):
            return True
    return False


def _catches_all(errors: ast.expr) -> bool:
    return any(isinstance(node, ast.Name) and node.id in CATCH_ALL for node in ast.walk(errors))


def _fails(node: ast.Raise) -> bool:
    """Any other error may be the test's input."""
    return "AssertionError" in ast.unparse(node)
