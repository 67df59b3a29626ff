"""JUnit's tests, as test discipline reads and replays them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from ast_grep_py import SgNode

from narness.api import (
    CHECKING_NAME,
    Assertion,
    Dialect,
    HelperCall,
    Mark,
    Reader,
    Routine,
    Selection,
    Sign,
    Strictness,
    Test,
    TestFinder,
    claims,
    compared,
    deadened,
    filled,
    first_line,
    flat,
    guessed,
    is_certain,
    is_reached,
    last_line,
    parts,
    text_of,
    tokens,
    truth,
)
from narness_java.project import JavaProject, class_of

TEST = re.compile(r"@(\w+\.)*(Test|ParameterizedTest|RepeatedTest|TestFactory)\b")
SKIP = re.compile(r"@(\w+\.)*(?:(Disabled|Ignore)\b|(Dis|En)abled\w+)")
ROWS = re.compile(r"@(Value|Csv)Source")
OPERATORS = {"Equals": "==", "ArrayEquals": "==", "Same": "==", "NotEquals": "!=", "NotSame": "!="}


class JavaReader(Reader[JavaProject]):
    language = "java"
    comment = "//"

    def tests(self, project: JavaProject, path: str, text: str) -> list[Test]:
        methods = (
            project.parse(path, text).find_all(kind="method_declaration") if project.is_test(path) else []
        )
        routines = {text_of(each, "name"): _routine(each) for each in methods}
        found = []
        for method in methods:
            name, line = text_of(method, "name"), first_line(method)
            annotations = [each.text() for each in _annotations(method)]
            marks = tuple(_marks(method))
            if not any(map(TEST.match, annotations)):
                if annotations or len(re.findall(rf"(?<![\w.]){name}\b", text)) > 1:
                    continue
                marks = (Mark("uncollected", name, line),)
            tables = (each for each in _annotations(method) if ROWS.match(each.text()))
            rows = (
                row for each in tables for row in parts(each.find(kind="element_value_array_initializer"))
            )
            body = tuple(tokens(method.field("body") or method))
            test = Test(path, name, line, last_line(method), marks, tuple(map(flat, rows)), body=body)
            found.append(_expecting(filled(test, routines[name], routines.get), annotations))
        return found

    def may_hold_a_sign(self, line: str) -> bool:
        return "@SuppressWarnings" in line

    def signs(self, project: JavaProject, path: str, text: str) -> Iterator[Sign]:
        for each in project.parse(path, text).find_all(kind="annotation", regex="^@SuppressWarnings"):
            yield Sign(
                "blanket-suppression" if '"all"' in each.text() else "new-suppression",
                flat(each),
                first_line(each),
            )


class JavaTests(TestFinder[JavaProject]):
    def has_logic(self, path: str) -> bool:
        return bool(self.project.parse(path).find(kind="block"))

    def is_tested(self, path: str) -> bool:
        return self.is_reached(path, lambda each: self.project.users([each]), self.project.is_test)

    def advice(self, path: str) -> str:
        test = path.replace("src/main/", "src/test/").removesuffix(".java")
        return f"add {test}Test.java, which uses {class_of(path)}"


class JavaDialect(Dialect[JavaProject]):
    reader = JavaReader()
    finder = JavaTests

    def select(self, project: JavaProject, paths: Collection[str]) -> Selection:
        present = (path for path in sorted(paths) if project.holds_tests(path) and project.tree.exists(path))
        return Selection(chosen=tuple((path, "replayed") for path in present))

    def is_assertion(self, message: str) -> bool:
        return bool(re.search(r"Assertion\w*Error|ComparisonFailure", message))


def _annotations(node: SgNode) -> list[SgNode]:
    return [each for child in node.children() if child.kind() == "modifiers" for each in parts(child)]


def _marks(method: SgNode) -> Iterator[Mark]:
    for each in (each for node in (method, *method.ancestors()) for each in _annotations(node)):
        if found := SKIP.match(each.text()):
            yield Mark("skip", flat(each), first_line(each), conditional=not found[2])


def _expecting(test: Test, annotations: list[str]) -> Test:
    """JUnit 4 can expect an exception in the annotation."""
    expected = [
        Assertion(each, test.line, Strictness.EXACT, "throws", each)
        for each in annotations
        if "expected" in each
    ]
    return replace(test, assertions=(*test.assertions, *expected))


def _routine(method: SgNode) -> Routine:
    routine = Routine(tuple(text_of(each, "name") for each in parts(method.field("parameters"))))
    routine.names = {each.text() for each in method.find_all(kind="identifier")}
    for call in method.find_all(kind="method_invocation"):
        name, line, live = text_of(call, "name"), first_line(call), is_reached(call, method)
        arguments = parts(call.field("arguments"))
        if name in ("assumeTrue", "assumeFalse") and arguments:
            always = truth(arguments[0]) is (name == "assumeFalse") and is_certain(call, method)
            routine.marks.append(Mark("skip", flat(call), line, conditional=not always))
        elif found := list(_assertions(name, arguments, flat(call), line)):
            routine.assertions += (deadened(each, live=live) for each in found)
        else:
            values = tuple(map(flat, arguments))
            guess = guessed(name, values, flat(call), line) if CHECKING_NAME.search(name) else None
            is_statement = call.ancestors()[0].kind() == "expression_statement"
            routine.calls.append(
                HelperCall(name, line, values, live, is_certain(call, method), is_statement, guess)
            )
    return routine


def _assertions(name: str, arguments: list[SgNode], text: str, line: int) -> Iterator[Assertion]:
    kind = name.removeprefix("assert")
    # JUnit 4 takes a message first, and JUnit 5 last.
    needed = 2 if kind in OPERATORS else 1
    has_message_first = len(arguments) > needed and arguments[-1].kind() != "string_literal"
    values = arguments[1:] if has_message_first and arguments[0].kind() == "string_literal" else arguments
    if name == "fail":
        yield Assertion(text, line, Strictness.LOOSE)
    elif kind == name or len(values) < needed:
        return
    elif kind in OPERATORS:
        yield compared(flat(values[1]), OPERATORS[kind], flat(values[0]), text, line)
    elif kind in ("True", "False"):
        yield from claims(values[0], kind == "True", text, line)
    elif kind in ("Null", "NotNull"):
        yield compared(flat(values[0]), "==" if kind == "Null" else "!=", "null", text, line)
