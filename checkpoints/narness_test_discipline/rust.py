"""How Rust ties tests to source."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from narness.api import RustProject, tokens
from narness_test_discipline.diff import ReadDiff
from narness_test_discipline.replay.check import Replay
from narness_test_discipline.replay.rust import RustDialect
from narness_test_discipline.untested import TestFinder, UntestedSource

if TYPE_CHECKING:
    from ast_grep_py import SgNode

DOCTEST = re.compile(r"^\s*//[/!]\s*```(rust|should_panic)?\s*\n\s*//[/!].*\S", re.M)
NAMED_ITEMS = ("function_item", "struct_item", "enum_item", "trait_item", "macro_definition", "impl_item")


class RustTests(TestFinder[RustProject]):
    def has_logic(self, project: RustProject, path: str) -> bool:
        return not all(map(project.in_test_code, _functions(project, path)))

    def is_tested(self, project: RustProject, path: str) -> bool:
        if _has_own_tests(project, path):
            return True
        package = project.package_of(path)
        users = [each for each in project.packages.values() if package.folder in each.dependencies]
        nearby = [each for each in project.sources if project.package_of(each) in (package, *users)]
        name = project.module_name(path)
        named = (name, f"test_{name}", f"{name}_test", f"{name}_tests")
        if any(project.module_name(each) in named and project.is_test(each) for each in nearby):
            return True
        return path in _reached(project, nearby)

    def advice(self, project: RustProject, path: str) -> str:
        file = posixpath.join(project.package_of(path).folder, "tests", f"{project.module_name(path)}.rs")
        return f"add a `#[cfg(test)] mod tests` to this file, or call it from {posixpath.normpath(file)}"


def _functions(project: RustProject, path: str) -> list[SgNode]:
    return project.parse(path).find_all(kind="function_item")


def _has_own_tests(project: RustProject, path: str) -> bool:
    return bool(DOCTEST.search(project.tree.text(path)) or _test_code(project, path))


def _test_code(project: RustProject, path: str) -> list[SgNode]:
    if "test" not in project.tree.text(path):
        return []
    items = project.parse(path).find_all(any=[{"kind": "function_item"}, {"kind": "macro_invocation"}])
    return list(filter(project.in_test_code, items))


def _reached(project: RustProject, paths: list[str]) -> Iterator[str]:
    """The files that a test or a file with its own tests names, then those that they name in turn."""
    tests = set(filter(project.is_test, paths))
    waiting = {path: _offered(project, path) for path in paths if path not in tests}
    named = {token for path in tests for token in tokens(project.parse(path))}
    named.update(
        token for path in waiting if _has_own_tests(project, path) for token in _used(project.parse(path))
    )
    if any("CARGO_BIN_EXE_" in token or token.startswith("cargo_bin") for token in named):
        named.add("main")  # the tests start the package's programs
    else:
        named.discard("main")
    while reached := [path for path, names in waiting.items() if not names.isdisjoint(named)]:
        for path in reached:
            yield path
            del waiting[path]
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


CHECKS = [UntestedSource("rust", RustTests()), ReadDiff(RustDialect.reader), Replay(RustDialect())]
