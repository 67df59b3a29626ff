"""The tests of a Python file, as pytest and unittest would find them."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property

from narness.api import HelperCall, Mark, Routine, Test, filled
from narness.languages.python.discipline import marks
from narness.languages.python.discipline.assertions import truth
from narness.languages.python.discipline.flow import INERT, Flow, routine_of
from narness.languages.python.discipline.source import Function, Names, statements
from narness.languages.python.project import PythonProject

TOKEN = re.compile(r"\w+|\S")
AROUND_EACH = re.compile(r"(async)?(set_?up|tear_?down)_?(class|method|function|module)?", re.I)


@dataclass(frozen=True)
class Scope:
    """A module or a class."""

    body: list[ast.stmt]
    classes: tuple[str, ...] = ()
    marks: tuple[Mark, ...] = ()
    cases: tuple[str, ...] = ()
    functions: tuple[Function, ...] = ()  # those that its tests can use, the nearest last


class Collector:
    def __init__(self, project: PythonProject, path: str, text: str, module: ast.Module) -> None:
        self.project = project
        self.path = path
        self.text = text
        self.module = module
        self.names = Names(module)
        self._routines: dict[Function, Routine] = {}

    def tests(self) -> list[Test]:
        loose = [each for each in self.module.body if not isinstance(each, Function | ast.ClassDef)]
        found = self._tests_in(Scope(self.module.body, marks=tuple(Flow(loose, self.names).routine.marks)))
        return list({test.name: test for test in found}.values())  # a later definition hides an earlier one

    def _tests_in(self, scope: Scope) -> Iterator[Test]:
        members = list(statements(scope.body))
        scope = replace(
            scope,
            marks=(*scope.marks, *marks.of_scope(scope.body, self.names)),
            functions=(*scope.functions, *(each for each in members if isinstance(each, Function))),
        )
        helpers = {each.name: each for each in scope.functions}
        around = [HelperCall(name, each.lineno) for name, each in helpers.items() if _runs_around_each(each)]
        never = [each for each in members if isinstance(each, ast.If) and truth(each.test) is False]
        others = [each for each in scope.body if not isinstance(each, Function | ast.ClassDef)]
        for node in members:
            if not isinstance(node, Function | ast.ClassDef):
                continue
            own = [
                *marks.of_decorators(node.decorator_list, self.names),
                *marks.of_rebinding(node.name, node.lineno, others, self.names),
                *(
                    Mark("skip", f"if {ast.unparse(each.test)}:", each.lineno)
                    for each in never
                    if node in each.body
                ),
            ]
            if not self._is_collected(node):
                if not self._is_unused(node):
                    continue
                own.append(Mark("uncollected", node.name, node.lineno))
            cases = (*scope.cases, *marks.cases(node.decorator_list, self.names))
            inner = Scope(
                node.body, (*scope.classes, node.name), (*own, *scope.marks), cases, scope.functions
            )
            if isinstance(node, ast.ClassDef):
                yield from self._tests_in(inner)
            else:
                yield self._test(node, inner, helpers, around)

    def _test(
        self, node: Function, scope: Scope, helpers: dict[str, Function], around: list[HelperCall]
    ) -> Test:
        def lookup(name: str) -> Routine | None:
            return self._routine(helpers[name]) if name in helpers else None

        routine = self._routine(node)
        decorators = " ".join(map(ast.unparse, node.decorator_list))
        used = re.findall(r"usefixtures\('(\w+)'", decorators)
        requested = [name for name in (*routine.parameters, *used) if name not in INERT]
        fixtures = [HelperCall(name, node.lineno, for_effect=True) for name in requested]
        names = routine.names | set(re.findall(r"[^\W\d]\w*", decorators))
        wrappers = [call for each in node.decorator_list if (call := _as_call(each)).name in helpers]
        routine = replace(routine, calls=[*around, *fixtures, *wrappers, *routine.calls], names=names)
        code = " ".join(map(ast.unparse, node.body[ast.get_docstring(node) is not None :]))
        line = min(each.lineno for each in (node, *node.decorator_list))
        name, end = "::".join(scope.classes), node.end_lineno or line
        cases = (*scope.cases, *marks.loop_cases(node.body, self.names))
        test = Test(self.path, name, line, end, scope.marks, cases, body=tuple(TOKEN.findall(code)))
        return filled(test, routine, lookup)

    def _routine(self, function: Function) -> Routine:
        if function not in self._routines:
            self._routines[function] = routine_of(function, self.names)
        return self._routines[function]

    def _is_collected(self, node: Function | ast.ClassDef) -> bool:
        if isinstance(node, ast.ClassDef):
            # A subclass may be a TestCase, and a class that is named elsewhere may be a mix-in.
            return bool(node.bases) or self._fits(node, "python_classes", "Test") or not self._is_unused(node)
        is_fixture = any("fixture" in ast.unparse(each).partition("(")[0] for each in node.decorator_list)
        return self._fits(node, "python_functions", "test") and not is_fixture

    def _fits(self, node: Function | ast.ClassDef, setting: str, default: str) -> bool:
        patterns = self.project.pytest.words(setting) or [default]
        return any(node.name.startswith(each) or fnmatchcase(node.name, each) for each in patterns)

    def _is_unused(self, node: Function | ast.ClassDef) -> bool:
        is_hook = isinstance(node, Function) and (_runs_around_each(node) or node.name.startswith("pytest_"))
        is_shared = re.search(r"Mixin|Base", node.name) or any(
            "fixture" in ast.dump(d) for d in node.decorator_list
        )
        return not (is_hook or is_shared) and self._mentions[node.name] == 1

    @cached_property
    def _mentions(self) -> Counter[str]:
        return Counter(re.findall(r"\w+", self.text))


def _as_call(decorator: ast.expr) -> HelperCall:
    callee, arguments = (
        (decorator.func, decorator.args) if isinstance(decorator, ast.Call) else (decorator, [])
    )
    return HelperCall(ast.unparse(callee), decorator.lineno, tuple(map(ast.unparse, arguments)))


def _runs_around_each(function: Function) -> bool:
    autouse = any("autouse=True" in ast.unparse(each) for each in function.decorator_list)
    return autouse or bool(AROUND_EACH.fullmatch(function.name))
