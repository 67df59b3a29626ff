"""How Python ties tests to source."""

import posixpath
from functools import lru_cache

from narness.api import PythonProject
from narness_test_discipline.diff import ReadDiff
from narness_test_discipline.replay.check import Replay
from narness_test_discipline.replay.python import PythonDialect
from narness_test_discipline.untested import TestFinder, UntestedSource

# A function whose body is only `...`, `pass` or a docstring declares an interface.
EMPTY = frozenset({"comment", "pass_statement", "ellipsis", "string"})
CONTROL_FLOW = ("lambda", "for_statement", "while_statement", "with_statement", "match_statement")


class PythonTests(TestFinder[PythonProject]):
    def has_logic(self, project: PythonProject, path: str) -> bool:
        root = project.parse(path)
        statements = (
            statement.children()[0] if statement.kind() == "expression_statement" else statement
            for function in root.find_all(kind="function_definition")
            if (body := function.field("body"))
            for statement in body.children()
        )
        if any(statement.kind() not in EMPTY for statement in statements):
            return True
        return root.find(any=[{"kind": kind} for kind in CONTROL_FLOW]) is not None

    def is_tested(self, project: PythonProject, path: str) -> bool:
        if f"_{_subject(path)}_" in _test_names(project):
            return True
        seen, frontier = {path}, {path}
        while frontier := project.importers(frontier, transitive=False) - seen:
            if any(map(project.is_test, frontier)):
                return True
            seen |= frontier
        return project.tested_from_above([path]) is not None

    def advice(self, project: PythonProject, path: str) -> str:
        if not any(map(project.holds_tests, project.sources)):
            project = project.tested_from_above(project.sources) or project
        folder = next((name for name in ("test", "testing") if (project.folder / name).is_dir()), "tests")
        test = project.path(f"{folder}/test_{_subject(path)}.py")
        return f"add {test}, with a test that imports this module and asserts on what it does"


def _subject(path: str) -> str:
    """The name that a test would go by: the module's, or for `__init__.py` its package's."""
    module = path.removesuffix(".py").removesuffix("/__init__")
    return posixpath.basename(module).strip("_")


@lru_cache(maxsize=1)
def _test_names(project: PythonProject) -> str:
    """With an underscore around each word, so that `price` is in `test_net_price` but not `test_prices`."""
    names = (
        posixpath.basename(path).removesuffix(".py") for path in project.sources if project.is_test(path)
    )
    return " ".join(f"_{name}_" for name in names if "test" in name)


CHECKS = [UntestedSource("python", PythonTests()), ReadDiff(PythonDialect.reader), Replay(PythonDialect())]
