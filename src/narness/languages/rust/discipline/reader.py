"""Reading Rust's test functions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from narness.api import (
    Assertion,
    Mark,
    Reader,
    Routine,
    Sign,
    Strictness,
    Test,
    filled,
    first_line,
    last_line,
    of_kind,
    tokens,
)
from narness.languages.rust.attributes import attributes, split
from narness.languages.rust.discipline.attributes import holds, marks
from narness.languages.rust.discipline.flow import routine_of
from narness.languages.rust.discipline.macros import MacroTest, macro_tests
from narness.languages.rust.project import RustProject

if TYPE_CHECKING:
    from ast_grep_py import SgNode

TEST = re.compile(r"(cfg_attr\(.*, ?)?(\w+::)*(test|rstest|test_case|quickcheck|proptest|\w+_test)([()]|$)")
CASE = re.compile(r"(?:\w+::)*(?:test_)?case(?:::\w+)?(\(.*\))")
ALLOW = re.compile(r"\b(?:allow|expect)\(([^()]*)\)|rustfmt::skip|coverage\(off\)")
EVERY_LINT = {"warnings", "clippy::all"}
DETECTION = re.compile(r"cfg!\(\s*(not\(\s*)?test\s*\)+|cfg\(not\(test\)\)|\"(NEXTEST|RUST_TEST_)\w*\"")


class RustReader(Reader[RustProject]):
    language = "rust"
    comment = "//"

    def tests(self, project: RustProject, path: str, text: str) -> list[Test]:
        if "test" not in text and "test" not in path:
            return []
        root = project.parse(path, text)
        items = root.find_all(**of_kind("function_item", "macro_definition"))
        in_tests = project.is_test(path)
        helpers = {_name(item): item for item in items if in_tests or project.in_test_code(item)}

        @cache
        def lookup(name: str) -> Routine | None:
            return routine_of(helpers[name]) if name in helpers else None

        def read(item: SgNode) -> Test:
            return filled(_test(path, item, _name(item)), routine_of(item), lookup)

        found = [
            filled(_macro_test(path, each), routine_of(each.definition), lookup) for each in macro_tests(root)
        ]
        for item in items:
            if any(TEST.match(attribute) for attribute, _ in attributes(item)):
                found.append(_with_should_panic(read(item), item))
            elif _name(item) in helpers and _is_unused(item, text):
                test = read(item)
                found.append(replace(test, marks=(Mark("uncollected", test.function, test.line),)))
        return found

    def signs(self, project: RustProject, path: str, text: str) -> Iterator[Sign]:
        if ALLOW.search(text):
            root = project.parse(path, text)
            for item in root.find_all(**of_kind("attribute_item", "inner_attribute_item")):
                yield from _suppressions(item)
        if DETECTION.search(text) and not project.is_test(path):
            yield from self.detections(DETECTION, text)


def _suppressions(item: SgNode) -> Iterator[Sign]:
    """One for each lint, so that to reorder a list adds nothing."""
    written = "".join(item.text().split())
    name, parts = split(written.lstrip("#![")[:-1])
    always = name != "cfg_attr" or holds(parts[0]) or parts[0] == "clippy"
    whole_file = written.startswith("#!") and len(item.ancestors()) == 1 and always
    for found in ALLOW.finditer(written) if name != "doc" else ():
        for lint in re.findall(r"[\w:]+", (found[1] or "").partition("reason=")[0]) or [""]:
            blanket = whole_file and lint in EVERY_LINT
            text = f"allow({lint})" if lint else found[0]
            yield Sign(
                "blanket-suppression" if blanket else "new-suppression", text, first_line(item), item.text()
            )


def _test(path: str, item: SgNode, name: str) -> Test:
    own, around = attributes(item), item.ancestors()
    modules = [_name(each) for each in reversed(around) if each.kind() == "mod_item"]
    return Test(
        path,
        "::".join([*modules, name]),
        min([first_line(item), *(line for _, line in own)]),
        last_line(item),
        marks=tuple(mark for each in (item, *around) for mark in marks(each)),
        cases=tuple(case[1] for text, _ in reversed(own) if (case := CASE.fullmatch(text))),
        body=tuple(tokens(item.field("body") or item)),
    )


def _macro_test(path: str, made: MacroTest) -> Test:
    test = _test(path, made.call, made.name)
    body = tuple(token for token in test.body if token != made.name)  # so that a renamed one is recognised
    return replace(test, marks=(*test.marks, *made.marks), body=body)


def _with_should_panic(test: Test, item: SgNode) -> Test:
    """Adds `should_panic` as an assertion, and as an xfail if a failed assertion would satisfy it."""
    for text, line in attributes(item):
        if text.startswith("should_panic"):
            written = f"#[{text}]"
            if any("assert" in each.text and test.line <= each.line <= test.end_line for each in test.checks):
                names_a_panic = '"' in text and not re.search(r'assert|left|right|""', text)
                test = replace(test, marks=(*test.marks, Mark("xfail", written, line, names_a_panic)))
            check = Assertion(written, line, Strictness.EXACT, "panics", written)
            test = replace(test, assertions=(*test.assertions, check))
    return test


def _is_unused(item: SgNode, text: str) -> bool:
    name = _name(item)
    is_plain = re.match(r"(async )?fn \w+\(\)", item.text()) and name != "main"
    is_free = all(each.kind() not in ("impl_item", "trait_item") for each in item.ancestors())
    # An attribute that is unknown here may be another framework's way to declare a test.
    known = all(
        split(each)[0] in ("allow", "expect", "cfg", "ignore", "should_panic") for each, _ in attributes(item)
    )
    return bool(is_plain) and is_free and known and len(re.findall(rf"\b{name}\b", text)) == 1


def _name(item: SgNode) -> str:
    return (item.field("name") or item).text()
