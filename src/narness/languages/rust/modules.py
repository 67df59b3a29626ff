"""Rust's module tree, and the attributes that apply to a piece of it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from narness.api import Tree, folders_above, join, parse_code
from narness.languages.rust.attributes import attributes as written_attributes
from narness.languages.rust.packages import Package

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    Declaration = tuple[str, SgNode]

# #[test], #[tokio::test], #[rstest], #[cfg(test)] and #[cfg(all(test, ...))], without white space
TEST_ATTRIBUTE = re.compile(
    r"(\w+::)*(test|bench|rstest|test_case|quickcheck|proptest|\w+_test)(\(|$)"
    r"|cfg\((all\((\w+(=\"[^\"]*\")?,|\w+\([^()]*\),)*)?(test|doctest)[,)]"
)
DECLARES = re.compile(r"\bmod\s+(r#)?\w+\s*;")
CONVENTIONAL_ROOT = re.compile(
    r"src/(lib|main)\.rs|(src/bin|tests|benches|examples)/([^/]+\.rs|[^/]+/main\.rs)"
)
ROOT_FOLDERS = ("src", "src/bin", "tests", "benches", "examples")  # any file there may be a crate's root
TARGET_KINDS = ("lib", "bin", "test", "bench", "example")


def attributes(node: SgNode) -> list[str]:
    """Those written before a node or at the top of its body, without brackets or white space."""
    return ["".join(text.split()) for text, _ in written_attributes(node)]


def attributes_around(node: SgNode) -> list[str]:
    """All that apply to a node from within its file."""
    return [attribute for each in (node, *node.ancestors()) for attribute in attributes(each)]


def marks_test(found: list[str]) -> bool:
    return any(map(TEST_ATTRIBUTE.match, found))


def is_crate_root(package: Package, path: str) -> bool:
    named = {package.build_script, *package.declared_targets(*TARGET_KINDS)}
    return path in named or bool(CONVENTIONAL_ROOT.fullmatch(package.relative(path)))


def module_name(path: str) -> str:
    return posixpath.basename(_module(path))


class ModuleTree:
    """Which file declares which. Each is read once, and only when a question leads to it."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._declared_by = cache(self._read)
        self._declared_in = cache(self._read_folder)

    def declarations(self, package: Package, path: str) -> Iterator[Declaration]:
        """The `mod` items that lead from a file up to its crate's root, each with the file that holds it."""
        seen = {path}
        while not is_crate_root(package, path) and (found := self._declaration(package, path)):
            path = found[0]
            if path in seen:
                return
            seen.add(path)
            yield found

    def _declaration(self, package: Package, path: str) -> Declaration | None:
        for declared in self._possible_parents(package, path):
            found = declared.get(path) or declared.get(_module(path))
            if found and found[0] != path:
                return found
        return None

    def _possible_parents(self, package: Package, path: str) -> Iterator[dict[str, Declaration]]:
        for folder in folders_above(path):
            parents = (f"{folder}.rs", *(join(folder, name) for name in ("mod.rs", "lib.rs", "main.rs")))
            yield from map(self._declared_by, parents)
            if package.relative(folder) in ROOT_FOLDERS:
                yield self._declared_in(folder)
            if folder == package.folder:
                return

    def _read_folder(self, folder: str) -> dict[str, Declaration]:
        files = sorted((self._tree.root / folder).glob("*.rs"), reverse=True)
        return {
            key: found for file in files for key, found in self._declared_by(join(folder, file.name)).items()
        }

    def _read(self, parent: str) -> dict[str, Declaration]:
        """By the file that a `path` attribute names, or else by the module's path without a suffix."""
        text = self._tree.text(parent)
        items = parse_code(text, "rust").find_all(kind="mod_item") if DECLARES.search(text) else []
        bare = (item for item in reversed(items) if not item.field("body"))
        return {key: (parent, item) for item in bare for key in _places(item, parent)}


def _module(path: str) -> str:
    return path.removesuffix("/mod.rs").removesuffix(".rs")


def _places(item: SgNode, parent: str) -> list[str]:
    folder = posixpath.dirname(parent)
    for attribute in attributes(item):
        if attribute.startswith('path="'):
            return [join(folder, attribute[6:-1])]
    nesting = [each for each in (item, *item.ancestors()) if each.kind() == "mod_item"]
    names = "/".join(name.text().removeprefix("r#") for each in nesting[::-1] if (name := each.field("name")))
    return [join(folder, names), join(parent.removesuffix(".rs"), names)]
