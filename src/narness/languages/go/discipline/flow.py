"""From a Go function to what it checks: each way to fail, and the condition that leads there."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from narness.api import (
    CHECKING_NAME,
    LITERAL,
    Assertion,
    HelperCall,
    Mark,
    Routine,
    Strictness,
    ascent,
    branch_condition,
    claims,
    compared,
    deadened,
    first_line,
    flat,
    guessed,
    is_certain,
    is_reached,
    parts,
    text_of,
    tokens,
)

if TYPE_CHECKING:
    from ast_grep_py import SgNode

FAILS = re.compile(r"(Error|Fatal)f?|Fail(Now)?")
SKIPS = ("Skip", "Skipf", "SkipNow")
PRINTS = re.compile(r"(fmt|log)\.Print\w*|print(ln)?")
ASSERTER = re.compile(r"assert|require|is|s|suite|.*\.(Require|Assert)\(\)")
EQUAL = re.compile(r"(Deep)?Equal(s|Values|Error|ExportedValues)?|Exactly|Same|JSONEq|YAMLEq|ElementsMatch")
EMPTY = {"Nil": "nil", "NoError": "nil", "NilError": "nil", "NoErr": "nil", "Empty": '""', "Zero": "0"}
LOOSE = re.compile(r"Not(Nil|Empty|Zero|Equal\w*|Same|Panics)|Error|IsType|Implements|Fail(Now)?")
PARTIAL = re.compile(r"(Not)?(Contains|Regexp|Subset)|Error\w+|Greater\w*|Less\w*|In\w+|Panics\w*|Len")
ERROR = re.compile(r"\w*[eE]rr\d?")


def routine_of(function: SgNode, handles: Container[str]) -> Routine:
    """`handles` are the names that the file gives to a `*testing.T`."""
    declarations = parts(function.field("parameters"))
    routine = Routine(tuple(name.text() for each in declarations for name in each.field_children("name")))
    body = function.field("body") or function
    routine.names.update(filter(str.isidentifier, tokens(body)))
    for call in body.find_all(kind="call_expression"):
        receiver, _, name = text_of(call, "function").rpartition(".")
        live = is_reached(call, function)
        is_handle = receiver in handles or receiver.endswith((".T()", ".t"))
        if (is_handle and FAILS.fullmatch(name)) or (name, receiver) == ("panic", ""):
            found = [_as_set_up(each, name.startswith("Fatal")) for each in _failure(call, function)]
        elif is_handle:
            found = []
            if name in SKIPS and live and _is_own(call, function):
                partly = not is_certain(call, function) or any(not a.implicit for a in routine.assertions)
                routine.marks.append(Mark("skip", flat(call), first_line(call), partly))
        elif found := list(_library(call, receiver, name, handles)):
            found = [_as_set_up(each, "require" in receiver.lower()) for each in found]
        elif not PRINTS.fullmatch(text_of(call, "function")):
            routine.calls.append(_call(call, function, handles))
        routine.assertions += [deadened(each, live=live) for each in found]
    return routine


def subtest(call: SgNode) -> tuple[str, SgNode] | None:
    """The name, as `go test` spells it, and the function of a `t.Run` whose name is written out."""
    arguments = parts(call.field("arguments"))
    kinds = [each.kind() for each in arguments]
    if kinds == ["interpreted_string_literal", "func_literal"] and text_of(call, "function").endswith(".Run"):
        return arguments[0].text()[1:-1].replace(" ", "_").replace("/", "::"), arguments[1]
    return None


def _is_own(node: SgNode, function: SgNode) -> bool:
    """Whether a node is outside the function's named subtests, which have their own skips."""
    return not any(subtest(parent) for _, parent in ascent(node, function))


def _failure(call: SgNode, function: SgNode) -> Iterator[Assertion]:
    """Reads a failing call as the assertion that the nearest condition around it does not hold."""
    for child, parent in ascent(call, function):
        if guarded := branch_condition(child, parent):
            condition, holds = guarded
            start = text_of(parent, "initializer")
            text = f"if {start}; {flat(condition)}" if start else f"if {flat(condition)}"
            found = claims(condition, not holds, text, first_line(parent))
            yield from (_resolved(each, parent) for each in found)
            return
        if parent.kind() == "expression_case" and (values := parts(parent.field("value"))):
            yield from claims(values[0], False, f"case {flat(values[0])}", first_line(parent))
            return
    yield Assertion(flat(call), first_line(call), Strictness.LOOSE, "reached")


def _resolved(assertion: Assertion, statement: SgNode) -> Assertion:
    """In `if got := f(); got != 8`, it is `f()` that is examined. With `cmp.Diff`, its second argument."""
    start = statement.field("initializer")
    if not start or text_of(start, "left") != assertion.actual or ERROR.fullmatch(assertion.actual):
        return assertion
    for value in parts(start.field("right")):
        arguments = [flat(each) for each in parts(value.field("arguments"))]
        if text_of(value, "function").endswith(".Diff") and arguments[1:] and assertion.expected == '""':
            return compared(arguments[1], "==", arguments[0], assertion.text, assertion.line)
    return replace(assertion, actual=text_of(start, "right"))


def _as_set_up(assertion: Assertion, is_fatal: bool) -> Assertion:
    is_no_error = assertion.expected == "nil" and assertion.strictness == Strictness.EXACT
    return replace(assertion, implicit=is_fatal and is_no_error and bool(ERROR.fullmatch(assertion.actual)))


def _library(call: SgNode, receiver: str, name: str, handles: Container[str]) -> Iterator[Assertion]:
    """testify's checks, and those of the libraries that name theirs alike."""
    nodes = parts(call.field("arguments"))
    is_handed = bool(nodes) and _is_handle(nodes[0].text(), handles)
    nodes = nodes[is_handed:]
    if not (nodes and receiver and (is_handed or ASSERTER.fullmatch(receiver))):
        return
    name, values, text, line = name.removesuffix("f"), list(map(flat, nodes)), flat(call), first_line(call)
    if name in ("True", "False"):
        yield from claims(nodes[0], name == "True", text, line)
    elif name in EMPTY:
        yield compared(values[0], "==", EMPTY[name], text, line)
    elif EQUAL.fullmatch(name) and values[1:]:
        yield compared(values[1], "==", values[0], text, line)
    elif name == "Len" and values[1:]:
        yield compared(f"len({values[0]})", "==", values[1], text, line)
    elif LOOSE.fullmatch(name):
        is_constant = name == "NotNil" and (LITERAL.fullmatch(values[0]) or values[0] in handles)
        yield Assertion(text, line, Strictness.VACUOUS if is_constant else Strictness.LOOSE, values[0])
    elif PARTIAL.fullmatch(name):
        yield Assertion(text, line, Strictness.PARTIAL, values[0], "".join(values[1:2]) or None)


def _call(call: SgNode, function: SgNode, handles: Container[str]) -> HelperCall:
    receiver, dot, name = text_of(call, "function").rpartition(".")
    line, arguments = first_line(call), tuple(map(flat, parts(call.field("arguments"))))
    values = [each for each in arguments if not _is_handle(each, handles)]
    is_handed = len(values) < len(arguments)  # whatever is given the test can fail it
    is_statement = call.ancestors()[0].kind() == "expression_statement"
    named = CHECKING_NAME.search(name) or CHECKING_NAME.match(receiver)
    guess = guessed(name, values, flat(call), line) if named and is_statement else None
    certain = is_certain(call, function) and _is_own(call, function)
    live = is_reached(call, function)
    return HelperCall(dot + name, line, arguments, live, certain, is_handed or is_statement, guess)


def _is_handle(argument: str, handles: Container[str]) -> bool:
    return argument in handles or argument.endswith(".T()")
