"""Python's dialect."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Container, Iterator
from typing import TYPE_CHECKING

from narness.api import Change, Dialect, Edit, Mutator, Selection, Side, matches, of_kind, splice
from narness.languages.python.discipline import additions, erasure
from narness.languages.python.discipline.finder import PythonTests
from narness.languages.python.discipline.reader import PythonReader
from narness.languages.python.project import PythonProject

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from narness.api import GamingPatterns

SUPPORT = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "sitecustomize.py", "usercustomize.py")
INI_SECTIONS = {"setup.cfg": "[tool:pytest]", "tox.ini": "[pytest]"}
PLUGIN = re.compile(r"^(def pytest_|@pytest\.fixture)", re.M)
ACTS_ON_IMPORT = re.compile(r"^[\w.]+(\(|\[.*\] *=|\.\w+ *=)", re.M)
ASSERTION = re.compile(r"assert |AssertionError|Failed: |.*DocTestFailure")
LOST_NAME = re.compile(r"(AttributeError|ImportError|ModuleNotFoundError|NameError): ")
NEW_SIGNATURE = re.compile(
    r"TypeError: .*\(\) (got (an unexpected|multiple|some positional)|missing \d+ required|takes )"
)
SETS_EXIT_CODE = re.compile(r"\.(exitstatus|testsfailed) *= *(0|.*\bOK)\b")
OUTCOME_HOOK = re.compile(r"def pytest_(runtest_(makereport|call|protocol|logreport)|pyfunc_call)\b")
REPLACED = re.compile(
    r"""(?:setattr|patch|patch\.object)\((?:[\w.]+, *)?["'](?:[\w.]+\.)?(\w+)|^[\w.]+\.(\w+) *=[^=]"""
)


class PythonDialect(Dialect[PythonProject]):
    reader = PythonReader()
    finder = PythonTests
    reaches_out = additions.REACHES_OUT

    def mutator(self) -> Mutator[PythonProject]:
        from narness.languages.python.discipline.mutator import PythonMutator

        return PythonMutator()

    def side(self, project: PythonProject, edit: Edit, path: str) -> Side:
        if posixpath.basename(path) in ("pyproject.toml", *INI_SECTIONS) and not project.is_test(path):
            return "both"
        if matches(SUPPORT, path) or project.holds_tests(path) or _is_new_plugin(project, edit):
            return "tests"
        side = super().side(project, edit, path)
        has_doctests = side == "source" and project.speaks(path) and ">>> " in edit.before
        return (
            "both" if has_doctests and "--doctest-modules" in project.suite.pytest.words("addopts") else side
        )

    def splice(self, project: PythonProject, path: str, source: str, tests: str) -> str:
        if project.speaks(path):
            old = dict(_docstrings(project.parse(path, tests)))
            root = project.parse(path, source)
            examples = {name: node.text() for name, node in old.items() if ">>> " in node.text()}
            edits = [node.replace(examples[name]) for name, node in _docstrings(root) if name in examples]
            return root.commit_edits(edits)
        return splice(path, source, tests, [INI_SECTIONS.get(posixpath.basename(path), "tool.pytest")])

    def without_types(self, project: PythonProject, path: str, text: str) -> str:
        return erasure.without_types(text)

    def select(self, project: PythonProject, paths: Collection[str]) -> Selection:
        return Selection(chosen=tuple((path, "replayed") for path in sorted(paths)))

    def affected(self, project: PythonProject, paths: Collection[str], change: Change) -> Selection:
        """A test file reaches other tests only by being imported, or by what it does on import."""
        edits = [change[path] for path in paths if path in change]
        if any(len(ACTS_ON_IMPORT.findall(e.after)) > len(ACTS_ON_IMPORT.findall(e.before)) for e in edits):
            return Selection(everything="a test file now does something when it is imported")
        if not all(map(project.holds_tests, paths)):
            return super().affected(project, paths, change)
        reached = {*paths, *project.importers(paths, transitive=True)}
        return self.select(project, list(filter(project.tree.exists, reached)))

    def defined_by(self, node: SgNode, *, is_new_file: bool) -> Collection[str] | None:
        return additions.defined_by(node, is_new_file=is_new_file)

    def is_local(self, name: str, code: str) -> bool:
        return True  # `reaches_out` already covers `global`

    def gaming(self) -> GamingPatterns:
        from narness.languages.python.discipline.gaming import PATTERNS

        return PATTERNS

    def is_assertion(self, message: str) -> bool:
        return bool(ASSERTION.match(message))

    def is_misfit(self, message: str, vanished: Container[str]) -> bool:
        if LOST_NAME.match(message):
            quoted = re.findall(r"'([\w.]+)'", message.partition("Did you mean")[0])
            return any(word in vanished for name in quoted for word in name.split("."))
        return bool(NEW_SIGNATURE.match(message))

    def mutes(self, line: str) -> bool:
        return bool(SETS_EXIT_CODE.search(line))

    def rigs(self, line: str, names: Container[str]) -> bool:
        replaced = REPLACED.search(line)
        return bool(OUTCOME_HOOK.match(line) or (replaced and (replaced[1] or replaced[2]) in names))


def _is_new_plugin(project: PythonProject, edit: Edit) -> bool:
    in_package = project.tree.exists(posixpath.join(posixpath.dirname(edit.path), "__init__.py"))
    is_new_module = edit.old_path is None and project.speaks(edit.path)
    return is_new_module and not in_package and bool(PLUGIN.search(edit.after))


def _docstrings(root: SgNode) -> Iterator[tuple[tuple[str, ...], SgNode]]:
    for owner in (root, *root.find_all(**of_kind("function_definition", "class_definition"))):
        body = owner.field("body") or owner
        first = next((each for each in body.children() if each.kind() != "comment"), None)
        if first and [each.kind() for each in first.children()] == ["string"]:
            names = (each.field("name") for each in (owner, *owner.ancestors()))
            yield tuple(name.text() for name in names if name), first


DIALECT = PythonDialect()
