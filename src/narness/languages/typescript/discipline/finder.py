"""How TypeScript and JavaScript tie tests to source."""

import posixpath
import re
from functools import cached_property

from narness.api import TestFinder, of_kind
from narness.languages.typescript import COMPONENTS
from narness.languages.typescript.project import TypeScriptProject

FUNCTIONS = (
    "function_declaration",
    "function_expression",
    "generator_function_declaration",
    "arrow_function",
    "method_definition",
)
CONTROL_FLOW = ("for_statement", "for_in_statement", "while_statement", "switch_statement")


class TypeScriptTests(TestFinder[TypeScriptProject]):
    def has_logic(self, path: str) -> bool:
        root = self.project.parse(path)
        return root.find(**of_kind(*FUNCTIONS, *CONTROL_FLOW)) is not None

    def is_tested(self, path: str) -> bool:
        project = self.project
        return _subject(path) in self._subjects or self.is_reached(
            path, lambda each: project.importers([each], transitive=False), project.is_test
        )

    @cached_property
    def _subjects(self) -> set[str]:
        return set(map(_subject, self.project.suite.files))

    def advice(self, path: str) -> str:
        project = self.project
        folder = next((name for name in ("test", "tests") if (project.folder / name).is_dir()), None)
        name = f"{_subject(path)}.test{'.ts' if path.endswith(COMPONENTS) else posixpath.splitext(path)[1]}"
        test = project.path(f"{folder}/{name}") if folder else posixpath.join(posixpath.dirname(path), name)
        return f"add {test}, with a test that imports this module and asserts on what it does"


def _subject(path: str) -> str:
    """The name that a module and its test share: the file's, or for an index file its folder's."""
    module = re.sub(r"(\.(test|spec)(-d)?)?\.\w+$", "", path)
    return posixpath.basename(module.removesuffix("/index"))
