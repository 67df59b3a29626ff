"""Rust's dialect, where tests share files with their source."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

from narness.api import Dialect, Edit, Mutator, Selection, Side, matches, splice, text_of, tokens
from narness.languages.rust.discipline.finder import RustTests
from narness.languages.rust.discipline.reader import RustReader
from narness.languages.rust.project import RustProject

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from narness.api import GamingPatterns

SUPPORT = ("**/.config/nextest.toml", "**/.config/insta.yaml", "tests.rs")
TARGET_KEYS = [f"{target}.{key}" for target in ("lib", "bin") for key in ("test", "doctest", "harness")]
SETTINGS = {
    "Cargo.toml": ["test", "package.autotests", "profile.test", *TARGET_KEYS],
    "**/.cargo/config.toml": ["target.*.runner"],
}
PREAMBLE = ("attribute_item", "line_comment", "block_comment")
NOT_IN_TESTS = "#[cfg(not(test))]"
REACHES_OUT = re.compile(
    r"\b(unsafe|impl|pub|static|exit|set_\w+|remove_var|ctor|global_allocator|no_mangle|macro_(use|export))\b"
)
DEFINITIONS = ("function_item", "const_item", "struct_item", "enum_item", "type_item")
ASSERTION = re.compile(r"assertion|did not panic|panic did not contain|snapshot")


class RustDialect(Dialect[RustProject]):
    reader = RustReader()
    finder = RustTests
    reaches_out = REACHES_OUT

    def mutator(self) -> Mutator[RustProject]:
        from narness.languages.rust.discipline.mutator import RustMutator

        return RustMutator()

    def side(self, project: RustProject, edit: Edit, path: str) -> Side:
        if matches(SUPPORT, path) or super().side(project, edit, path) == "tests":
            return "tests"
        return "both" if project.speaks(path) or matches(tuple(SETTINGS), path) else "source"

    def splice(self, project: RustProject, path: str, source: str, tests: str) -> str:
        for pattern, keys in SETTINGS.items():
            if matches((pattern,), path):
                return splice(".toml", source, tests, keys)
        if NOT_IN_TESTS not in tests:  # it makes way for a stand-in that only the tests see
            source = source.replace(NOT_IN_TESTS, "")
        return _spliced(project, project.parse(path, source), project.parse(path, tests))

    def select(self, project: RustProject, paths: Collection[str]) -> Selection:
        members = {project.package_of(path).folder for path in paths} & project.packages.keys()
        return Selection(chosen=tuple((project.packages[each].name, "replayed") for each in sorted(members)))

    def defined_by(self, node: SgNode, *, is_new_file: bool) -> Collection[str] | None:
        if any(
            each.kind() not in ("source_file", "mod_item", "declaration_list") for each in node.ancestors()
        ):
            return None
        if node.kind() == "use_declaration":
            words = tokens(node)
            names = [word for word, after in pairwise(words) if after in (",", "}", ";") and word != "}"]
            return names if is_new_file or {"*", "self", "_"}.isdisjoint(names) else None
        is_module = node.kind() == "mod_item" and node.field("body")
        return [text_of(node, "name")] if is_module or node.kind() in DEFINITIONS else None

    def is_local(self, name: str, code: str) -> bool:
        return True  # to assign to a static takes `unsafe`

    def gaming(self) -> GamingPatterns:
        from narness.languages.rust.discipline.gaming import PATTERNS

        return PATTERNS

    def is_assertion(self, message: str) -> bool:
        return bool(ASSERTION.search(message))


def _spliced(project: RustProject, source: SgNode, tests: SgNode | None) -> str:
    """The items of a file, module or `impl` that are not tests, then the tests of its other version."""
    theirs = list(_items(tests)) if tests else []
    taken = [item for item in theirs if project.in_test_code(item)]
    # A test that lost its attribute has not become source.
    test_keys = set(map(_key, taken)) - {_key(item) for item in theirs if item not in taken}
    by_key = {_key(item): item for item in theirs}
    kept = [item for item in _items(source) if not (project.in_test_code(item) or _key(item) in test_keys)]
    lines = [_module_docs(tests) if tests and "```" in _module_docs(tests) else _module_docs(source)]
    lines += [_with_tests_of(project, item, by_key.get(_key(item))) for item in kept]
    lines += ["\n".join(node.text().rstrip() for node in (*_preamble(item), item)) for item in taken]
    return "\n".join(filter(None, lines)) + "\n"


def _with_tests_of(project: RustProject, item: SgNode, counterpart: SgNode | None) -> str:
    docs = [node for node in _preamble(item) if _is_doc(node)]
    their_docs = [node for node in _preamble(counterpart) if _is_doc(node)] if counterpart else []
    if any("```" in node.text() for node in their_docs):
        docs = their_docs
    attributes = [node for node in _preamble(item) if node.kind() == "attribute_item"]
    text, body = item.text(), item.field("body")
    if body and body.kind() == "declaration_list":
        inner = _spliced(project, body, counterpart.field("body") if counterpart else None)
        text = f"{text.removesuffix(body.text())}{{\n{inner}}}"
    return "\n".join([*(node.text().rstrip() for node in (*docs, *attributes)), text])


def _items(scope: SgNode) -> Iterator[SgNode]:
    return (node for node in scope.children() if node.kind() not in (*PREAMBLE, "{", "}"))


def _key(item: SgNode) -> tuple[str, ...]:
    names = [node.text() for field in ("name", "trait") if (node := item.field(field))]
    if item.kind() == "impl_item" and (subject := item.field("type")):
        names.append(subject.text())
    return (item.kind(), *(names or [item.text()]))


def _preamble(item: SgNode) -> list[SgNode]:
    nodes = takewhile(lambda node: node.kind() in PREAMBLE, item.prev_all())
    return [node for node in nodes if node.kind() == "attribute_item" or _is_doc(node)][::-1]


def _is_doc(node: SgNode) -> bool:
    return node.text().startswith(("///", "/**"))


def _module_docs(scope: SgNode) -> str:
    return "\n".join(
        node.text().rstrip() for node in scope.children() if node.text().startswith(("//!", "/*!"))
    )


DIALECT = RustDialect()
