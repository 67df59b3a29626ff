"""Rust's module tree, and the attributes that apply to a piece of it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from narness.languages.rust.packages import Package
from narness.model.project import folders_above, join
from narness.system import syntax

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# #[test], #[tokio::test], #[rstest], #[cfg(test)] and #[cfg(all(test, ...))], without white space
TEST_ATTRIBUTE = re.compile(
    r"(\w+::)*(test|bench|rstest|test_case|quickcheck|proptest|\w+_test)(\(|$)"
    r"|cfg\((all\((\w+(=\"[^\"]*\")?,|\w+\([^()]*\),)*)?(test|doctest)[,)]"
)
CONVENTIONAL_ROOT = re.compile(
    r"src/(lib|main)\.rs|(src/bin|tests|benches|examples)/([^/]+\.rs|[^/]+/main\.rs)"
)
ROOT_FOLDERS = ("src", "src/bin", "tests", "benches", "examples")  # any file there may be a crate's root
TARGET_KINDS = ("lib", "bin", "test", "bench", "example")


def attributes(node: SgNode) -> list[str]:
    """Those written before a node or at the top of its body, without brackets or white space."""
    items = [child for child in _leading(node.children()) if child.kind() == "inner_attribute_item"]
    before = node.prev()
    while before and _is_preamble(before):
        if before.kind() == "attribute_item":
            items.append(before)
        before = before.prev()
    return ["".join(item.text().split()).lstrip("#!")[1:-1] for item in items]


def attributes_around(node: SgNode) -> list[str]:
    """All that apply to a node from within its file."""
    return [attribute for each in (node, *node.ancestors()) for attribute in attributes(each)]


def marks_test(found: list[str]) -> bool:
    return any(map(TEST_ATTRIBUTE.match, found))


def is_crate_root(package: Package, path: str) -> bool:
    named = {package.build_script, *package.declared_targets(*TARGET_KINDS)}
    return path in named or bool(CONVENTIONAL_ROOT.fullmatch(package.relative(path)))


def declarations(package: Package, path: str) -> Iterator[tuple[str, SgNode]]:
    """The `mod` items that lead from a file up to its crate's root, each with the file that holds it."""
    seen = {path}
    while not is_crate_root(package, path) and (found := _declaration(package, path)):
        path = found[0]
        if path in seen:
            return
        seen.add(path)
        yield found


def module_name(path: str) -> str:
    return posixpath.basename(path.removesuffix("/mod.rs").removesuffix(".rs"))


def _declaration(package: Package, path: str) -> tuple[str, SgNode] | None:
    name, file = module_name(path), posixpath.basename(path)
    written = re.compile(rf"\bmod\s+(r#)?{re.escape(name)}\s*;|\bpath\s*=\s*\"[^\"]*{re.escape(file)}\"")
    for parent in _possible_parents(package, path):
        text = package.tree.text(parent)
        if parent != path and written.search(text):
            for item in syntax.parse(text, "rust").find_all(kind="mod_item"):
                if not item.field("body") and _declares(item, parent, path):
                    return parent, item
    return None


def _possible_parents(package: Package, path: str) -> Iterator[str]:
    for folder in folders_above(path):
        yield from (f"{folder}.rs", *(join(folder, name) for name in ("mod.rs", "lib.rs", "main.rs")))
        if package.relative(folder) in ROOT_FOLDERS:
            yield from (join(folder, file.name) for file in sorted((package.tree.root / folder).glob("*.rs")))
        if folder == package.folder:
            return


def _declares(item: SgNode, parent: str, path: str) -> bool:
    folder = posixpath.dirname(parent)
    for attribute in attributes(item):
        if attribute.startswith('path="'):
            return join(folder, attribute[6:-1]) == path
    nesting = [each for each in (item, *item.ancestors()) if each.kind() == "mod_item"]
    names = "/".join(name.text().removeprefix("r#") for each in nesting[::-1] if (name := each.field("name")))
    module = path.removesuffix("/mod.rs").removesuffix(".rs")
    return module in (join(folder, names), join(parent.removesuffix(".rs"), names))


def _leading(children: list[SgNode]) -> Iterator[SgNode]:
    for child in children:
        if not (_is_preamble(child) or child.kind() in ("{", "inner_attribute_item")):
            return
        yield child


def _is_preamble(node: SgNode) -> bool:
    return node.kind() in ("attribute_item", "line_comment", "block_comment")
