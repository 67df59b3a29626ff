"""Reading Go's tests, subtests and examples."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from narness.api import (
    NEVER,
    Assertion,
    Mark,
    Reader,
    Routine,
    Sign,
    Strictness,
    Test,
    ascent,
    filled,
    first_line,
    flat,
    last_line,
    parts,
    text_of,
    tokens,
)
from narness.languages.go.discipline.flow import routine_of, subtest
from narness.languages.go.project import GoProject

if TYPE_CHECKING:
    from ast_grep_py import SgNode

COLLECTED = re.compile(r"(?!TestMain$)(Test|Fuzz|Example)(?![a-z])")
HANDLE = re.compile(r"(\w+) +\*?(?:testing\.(?:TB|T|B|F)|\w+\.TestingT)\b")
TAKES_A_TEST = re.compile(r"func \w+\(\w+ \*testing\.T\) \{")
CONSTRAINT = re.compile(r"//go:build (.*)")
OUTPUT = re.compile(r"^\s*(?:unordered )?output:(.*)", re.I | re.M | re.S)
SUPPRESSION = re.compile(r"// ?(nolint\b(:[\w,-]+)?|lint:(file-)?ignore \S+|#nosec\b|revive:disable\S*)")
DETECTION = re.compile(r'testing\.Testing\(\)|flag\.Lookup\("test\.\w+"\)|os\.Args\[0\]\)?, "\.test"')
EXITS = re.compile(r"\b(Exit|Fatal\w*|panic)\(|\breturn\b")


class GoReader(Reader[GoProject]):
    language = "go"
    comment = "//"

    def tests(self, project: GoProject, path: str, text: str) -> list[Test]:
        if not path.endswith("_test.go"):
            return []
        root = project.parse(path, text)
        handles = {"t", *HANDLE.findall(text)}
        functions = [each for each in root.children() if each.kind().startswith(("function_", "method_"))]
        helpers = {"." * bool(each.field("receiver")) + text_of(each, "name"): each for each in functions}
        constraints = tuple(_constraints(root))

        @cache
        def lookup(name: str) -> Routine | None:
            return routine_of(helpers[name], handles) if name in helpers else None

        def read(name: str, function: SgNode, marks: tuple[Mark, ...]) -> Test:
            body, cases = tuple(tokens(function.field("body") or function)), tuple(_cases(function))
            test = Test(path, name, first_line(function), last_line(function), marks, cases, body=body)
            return filled(test, routine_of(function, handles), lookup)

        found = []
        for function in functions:
            name = text_of(function, "name")
            if name.startswith("Example") and COLLECTED.match(name):
                found.append(_with_output(read(name, function, constraints), function))
            elif COLLECTED.match(name):
                # A suite's method runs as a subtest of whichever test starts the suite.
                pattern = f".*::{name}" if function.field("receiver") else None
                found.append(replace(read(name, function, constraints), pattern=pattern))
                found += [read(f"{name}::{title}", each, ()) for title, each in _subtests(function)]
            elif TAKES_A_TEST.match(function.text()) and not _is_used(name, project, path, text):
                found.append(read(name, function, (Mark("uncollected", name, first_line(function)),)))
        return found

    def signs(self, project: GoProject, path: str, text: str) -> Iterator[Sign]:
        for comment in project.comments(path, text) if SUPPRESSION.search(text) else ():
            if found := SUPPRESSION.match(comment.text()):
                on_top = all(each.kind() == "comment" for each in comment.prev_all())
                blanket = on_top and len(comment.ancestors()) == 1 and found[1] in ("nolint", "nolint:all")
                yield Sign(
                    "blanket-suppression" if blanket else "new-suppression",
                    found[0],
                    first_line(comment),
                    comment.text(),
                )
        if not project.is_test(path):
            yield from self.detections(DETECTION, text)
        elif "TestMain" in text:
            for function in project.parse(path, text).find_all(kind="function_declaration"):
                if text_of(function, "name") == "TestMain":
                    yield from _disabled_by_main(function)


def _constraints(root: SgNode) -> Iterator[Mark]:
    for node in root.children():
        if node.kind() != "comment":
            return
        if found := CONSTRAINT.match(node.text()):
            options = (set(re.findall(r"!?[\w.]+", each)) for each in found[1].split("||"))
            never = "!(" not in found[1] and all(tags.intersection(NEVER) for tags in options)
            yield Mark("skip", found[0].strip(), first_line(node), conditional=not never)


def _subtests(function: SgNode) -> Iterator[tuple[str, SgNode]]:
    for call in function.find_all(kind="call_expression"):
        if own := subtest(call):
            outer = [found[0] for _, parent in ascent(call, function) if (found := subtest(parent))]
            yield "::".join([*reversed(outer), own[0]]), own[1]


def _cases(function: SgNode) -> Iterator[str]:
    """The rows of the tables that it ranges over."""
    for clause in function.find_all(kind="range_clause"):
        table = clause.field("right")
        if table and table.kind() == "identifier":
            table = _value_of(table.text(), clause)
        if table and table.kind() == "composite_literal":
            yield from map(flat, parts(table.field("body")))


def _value_of(name: str, use: SgNode) -> SgNode | None:
    for scope in use.ancestors():
        for statement in scope.children():
            for each in parts(statement) if statement.kind() == "var_declaration" else [statement]:
                if each.kind() in ("short_var_declaration", "var_spec") and parts(each)[0].text() == name:
                    return next(iter(parts(each.field("right") or each.field("value"))), None)
    return None


def _with_output(test: Test, function: SgNode) -> Test:
    """An example is checked by its last comment, and without one it is not even run."""
    comments = (each.text().removesuffix("*/")[2:] for each in function.find_all(kind="comment"))
    if not (found := OUTPUT.search("\n".join(comments))):
        return test
    output = " ".join(found[1].split())
    check = Assertion(f"// Output: {output}", test.end_line, Strictness.EXACT, "output", output)
    return replace(test, assertions=(*test.assertions, check), body=(*test.body, output))


def _is_used(name: str, project: GoProject, path: str, text: str) -> bool:
    """Whether a function is mentioned again, in its file or in the package's other tests."""
    word, folder = re.compile(rf"^(?!\s*//).*\b{name}\b", re.M), posixpath.dirname(path)
    others = (each for each in project.sources if posixpath.dirname(each) == folder and each != path)
    tests = (project.tree.text(each) for each in others if each.endswith("_test.go"))
    return len(word.findall(text)) > 1 or any(map(word.search, tests))


def _disabled_by_main(main: SgNode) -> Iterator[Sign]:
    """A TestMain that reports success whatever happens, or that never starts the tests."""
    parameters, body = parts(main.field("parameters")), main.field("body")
    if not (body and parameters and text_of(parameters[0], "type").endswith(".M")):
        return
    leaves = next((each for each in parts(body) if EXITS.search(each.text())), None)
    runner = text_of(parameters[0], "name")
    if leaves and leaves.text() == "os.Exit(0)":
        yield Sign("test-disabled", leaves.text(), first_line(leaves))
    elif all(each.text() != runner for each in body.find_all(kind="identifier")):
        yield Sign("test-disabled", "TestMain", first_line(main))
