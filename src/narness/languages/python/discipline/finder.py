"""How Python ties tests to source."""

import posixpath
from functools import cached_property
from itertools import combinations

from narness.api import TestFinder, of_kind
from narness.languages.python.project import PythonProject

# A function whose body is only `...`, `pass` or a docstring declares an interface.
EMPTY = frozenset({"comment", "pass_statement", "ellipsis", "string"})
CONTROL_FLOW = ("lambda", "for_statement", "while_statement", "with_statement", "match_statement")


class PythonTests(TestFinder[PythonProject]):
    def has_logic(self, path: str) -> bool:
        root = self.project.parse(path)
        statements = (
            statement.children()[0] if statement.kind() == "expression_statement" else statement
            for function in root.find_all(kind="function_definition")
            if (body := function.field("body"))
            for statement in body.children()
        )
        if any(statement.kind() not in EMPTY for statement in statements):
            return True
        return root.find(**of_kind(*CONTROL_FLOW)) is not None

    def is_tested(self, path: str) -> bool:
        project = self.project
        return (
            _subject(path) in self._names_in_tests
            or self.is_reached(
                path, lambda each: project.importers([each], transitive=False), project.is_test
            )
            or project.tested_from_above([path]) is not None
        )

    def advice(self, path: str) -> str:
        test = f"{self._test_folder}/test_{_subject(path)}.py"
        return f"add {test}, with a test that imports this module and asserts on what it does"

    @cached_property
    def _test_folder(self) -> str:
        project = self.project
        if not any(map(project.holds_tests, project.sources)):
            project = project.tested_from_above(project.sources) or project
        return project.path(next((n for n in ("test", "testing") if (project.folder / n).is_dir()), "tests"))

    @cached_property
    def _names_in_tests(self) -> set[str]:
        """Each run of words in a test's file name: `price` is in `test_net_price`, not in `test_prices`."""
        tests = filter(self.project.is_test, self.project.sources)
        names = (posixpath.basename(path).removesuffix(".py") for path in tests)
        return {
            "_".join(words[first:stop])
            for words in (name.split("_") for name in names if "test" in name)
            for first, stop in combinations(range(len(words) + 1), 2)
        }


def _subject(path: str) -> str:
    """The name that a test would go by: the module's, or for `__init__.py` its package's."""
    module = path.removesuffix(".py").removesuffix("/__init__")
    return posixpath.basename(module).strip("_")
