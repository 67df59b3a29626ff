"""How Rust ties tests to source."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from narness.api import TestFinder, of_kind, tokens
from narness.languages.rust.project import RustProject

if TYPE_CHECKING:
    from ast_grep_py import SgNode

DOCTEST = re.compile(r"^\s*//[/!]\s*```(rust|should_panic)?\s*\n\s*//[/!].*\S", re.M)
NAMED_ITEMS = ("function_item", "struct_item", "enum_item", "trait_item", "macro_definition", "impl_item")


class RustTests(TestFinder[RustProject]):
    def __init__(self, project: RustProject) -> None:
        super().__init__(project)
        self._test_names = cache(self._find_test_names)
        self._reached_from_tests = cache(lambda folder: set(_reached(project, self._nearby(folder))))

    def has_logic(self, path: str) -> bool:
        return not all(map(self.project.in_test_code, _functions(self.project, path)))

    def is_tested(self, path: str) -> bool:
        folder, name = self.project.package_of(path).folder, self.project.module_name(path)
        return (
            _has_own_tests(self.project, path)
            or not self._test_names(folder).isdisjoint(
                [name, f"test_{name}", f"{name}_test", f"{name}_tests"]
            )
            or path in self._reached_from_tests(folder)
        )

    def advice(self, path: str) -> str:
        project = self.project
        file = posixpath.join(project.package_of(path).folder, "tests", f"{project.module_name(path)}.rs")
        return f"add a `#[cfg(test)] mod tests` to this file, or call it from {posixpath.normpath(file)}"

    def _find_test_names(self, folder: str) -> set[str]:
        return {self.project.module_name(each) for each in self._nearby(folder) if self.project.is_test(each)}

    def _nearby(self, folder: str) -> list[str]:
        """The sources of a package, and of those that depend on it."""
        project = self.project
        folders = {
            folder,
            *(each.folder for each in project.packages.values() if folder in each.dependencies),
        }
        return [each for each in project.sources if project.package_of(each).folder in folders]


def _functions(project: RustProject, path: str) -> list[SgNode]:
    return project.parse(path).find_all(kind="function_item")


def _has_own_tests(project: RustProject, path: str) -> bool:
    return bool(DOCTEST.search(project.tree.text(path)) or _test_code(project, path))


def _test_code(project: RustProject, path: str) -> list[SgNode]:
    if "test" not in project.tree.text(path):
        return []
    items = project.parse(path).find_all(**of_kind("function_item", "macro_invocation"))
    return list(filter(project.in_test_code, items))


def _reached(project: RustProject, paths: list[str]) -> Iterator[str]:
    """The files that a test or a file with its own tests names, then those that they name in turn."""
    tests = set(filter(project.is_test, paths))
    waiting = set(paths) - tests
    named = {token for path in tests for token in tokens(project.parse(path))}
    named.update(
        token for path in waiting if _has_own_tests(project, path) for token in _used(project.parse(path))
    )
    if any("CARGO_BIN_EXE_" in token or token.startswith("cargo_bin") for token in named):
        named.add("main")  # the tests start the package's programs
    else:
        named.discard("main")
    offering = defaultdict(list)
    for path in waiting:
        for name in _offered(project, path):
            offering[name].append(path)
    while named:
        for path in filter(waiting.__contains__, offering.pop(named.pop(), ())):
            yield path
            waiting.remove(path)
            named.update(_used(project.parse(path)))


def _offered(project: RustProject, path: str) -> set[str]:
    """The names by which other code can reach a file. An `impl` is reached through its type."""
    items = [item for item in project.parse(path).children() if item.kind() in NAMED_ITEMS]
    names = (item.field("name") or item.field("type") for item in items)
    return {project.module_name(path), *(name.text().split("<")[0].split("::")[-1] for name in names if name)}


def _used(root: SgNode) -> Iterator[str]:
    """To declare a module, or to export from it, is not to use it."""
    for item in root.children():
        declares = item.kind() == "mod_item" and not item.field("body")
        if not (declares or (item.kind() == "use_declaration" and item.text().startswith("pub"))):
            yield from tokens(item)
