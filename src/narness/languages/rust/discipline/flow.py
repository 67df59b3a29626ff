"""From a Rust function or macro to what it asserts, and whether those lines can ever matter."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from narness.api import (
    CHECKING_NAME,
    Assertion,
    HelperCall,
    Routine,
    Strictness,
    comparison,
    deadened,
    first_line,
    flat,
    guessed,
    of_kind,
    tokens,
)
from narness.languages.rust.attributes import split
from narness.languages.rust.discipline.attributes import holds, marks

if TYPE_CHECKING:
    from ast_grep_py import SgNode

STANDARD = re.compile(r"(?:debug_|prop_)?assert(_eq|_ne)?")
UNWRAPS = ("unwrap", "expect", "unwrap_err", "expect_err")
INERT = frozenset(
    {"print", "println", "eprint", "eprintln", "dbg", "format", "vec", "drop", "Ok", "black_box"}
)
ALWAYS = re.compile(r"true|!false|.*\.len\(\)>=0|matches!\(.*,_\)")
OPPOSITES = {"is_ok()": "is_err()", "is_some()": "is_none()"}
# A caught panic that nobody looks at, and a closure that nobody calls.
DISCARDED = re.compile(
    r"(let _\w*\s*=\s*|_\s*=\s*)?[\w:]*catch_unwind\((?!.*\)\s*\.(unwrap|expect)[^}]*$)"
    r"|let _\w*\s*=\s*(move\s*)?(\||async\b(?!.*\.await;$))",
    re.S,
)


def routine_of(item: SgNode) -> Routine:
    parameters = item.field("parameters")
    patterns = (each.field("pattern") for each in parameters.children()) if parameters else ()
    routine = Routine(tuple(each.text() for each in patterns if each))
    body = item.field("body") or item
    routine.names.update(filter(str.isidentifier, tokens(body)))
    for node in body.find_all(**of_kind("call_expression", "try_expression", "token_tree")):
        if node.kind() == "try_expression":
            routine.assertions.append(_implicit(node, node.children()[0], item))
        elif node.kind() == "token_tree":
            _read_macro(node, item, routine)
        elif (callee := node.field("function")) and (arguments := node.field("arguments")):
            name = (callee.field("field") or callee).text().partition("::<")[0].rpartition("::")[2]
            if name in UNWRAPS:
                routine.assertions.append(_implicit(node, callee.field("value") or callee, item))
            else:
                _add_call(f".{name}" if callee.field("field") else name, arguments, item, routine)
    return routine


def _read_macro(arguments: SgNode, item: SgNode, routine: Routine) -> None:
    """Inside a macro there are only tokens, so a call there is a name before brackets."""
    before = arguments.prev()
    is_macro = before is not None and before.text() == "!"
    callee = before.prev() if before and is_macro else before
    if not callee or "identifier" not in callee.kind():
        return
    name, line = callee.text().rpartition("::")[2], first_line(callee)
    text = f"{name}!{flat(arguments)}"
    if not is_macro:
        routine.calls.append(HelperCall(name, line, _arguments(arguments), _is_live(arguments, item)))
    elif (standard := STANDARD.fullmatch(name)) and (parts := _arguments(arguments)):
        operator = {"_eq": "==", "_ne": "!="}.get(standard[1])
        sides = [parts[0], operator, parts[1]] if operator and parts[1:] else None
        found = [_comparison(sides, text, line)] if sides else _claims(parts[0], text, line)
        live = _is_live(arguments, item)
        routine.assertions += [deadened(each, live=live) for each in found]
    elif name in ("panic", "unreachable"):
        routine.assertions.append(
            deadened(Assertion(text, line, Strictness.LOOSE), live=_is_live(arguments, item))
        )
    else:
        _add_call(name, arguments, item, routine)


def _add_call(name: str, arguments: SgNode, item: SgNode, routine: Routine) -> None:
    if name in INERT:
        return
    line, parts = first_line(arguments), _arguments(arguments)
    named = CHECKING_NAME.search(name.lstrip("."))
    guess = guessed(name, parts, f"{name}{flat(arguments)}", line) if named else None
    holder = arguments.ancestors()[1]
    for_effect = holder.kind() in ("expression_statement", "block", "await_expression")
    routine.calls.append(
        HelperCall(name, line, parts, _is_live(arguments, item), for_effect=for_effect, guess=guess)
    )


def _claims(claim: str, text: str, line: int) -> Iterator[Assertion]:
    sides = re.split(r" (==|!=|<=|>=|<|>) ", claim)
    if _truth(claim):
        yield Assertion(text, line, Strictness.VACUOUS)
    elif " || " in claim:
        yield Assertion(text, line, Strictness.LOOSE, claim)
    elif " && " in claim:
        yield from (each for part in claim.split(" && ") for each in _claims(part, text, line))
    elif len(sides) == 3:
        yield _comparison(sides, text, line)
    elif found := re.fullmatch(
        r"(.*)\.(?:contains|starts_with|ends_with)\((.*)\)|matches!\((.*?), (.*)\)", claim
    ):
        yield Assertion(text, line, Strictness.PARTIAL, found[1] or found[3], found[2] or found[4])
    else:
        yield Assertion(text, line, Strictness.LOOSE, claim.lstrip("!"), str(claim[:1] != "!").lower())


def _comparison(sides: list[str], text: str, line: int) -> Assertion:
    return (
        Assertion(text, line, Strictness.VACUOUS) if _truth("".join(sides)) else comparison(sides, text, line)
    )


def _truth(condition: str) -> bool | None:
    """What a condition comes to whatever the code under test does, or None if that depends."""
    code = "".join(condition.split())
    if len(options := code.split("||")) > 1:
        opposed = {f"!{each}" for each in options}
        opposed |= {each.replace(a, b) for each in options for a, b in OPPOSITES.items() if a in each}
        return True if any(map(_truth, options)) or opposed.intersection(options) else None
    if code.startswith("cfg!("):
        return holds(code[5:-1])
    if code in ("false", "!true", "0..0"):
        return False
    left, _, right = code.partition("==")
    is_built = re.search(r"\b[A-Z]\w*(::\w+)?[({]", left)  # two values built alike are how `Eq` is tested
    return True if ("&&" not in code and ALWAYS.fullmatch(code)) or (left == right and not is_built) else None


def _is_live(node: SgNode, item: SgNode) -> bool:
    """Whether it is reached, and its failure fails the function."""
    for parent in node.ancestors():
        kind = parent.kind()
        if kind == "block" and (
            any(map(_returns, node.prev_all())) or not all(m.conditional for m in marks(node))
        ):
            return False
        if kind in ("if_expression", "while_expression", "for_expression"):
            guard = parent.field("condition") or parent.field("value")
            branch = {"block": False, "else_clause": True}.get(node.kind())
            if guard and branch is not None and _truth(guard.text()) is branch:
                return False
        elif kind in ("let_declaration", "expression_statement") and DISCARDED.match(parent.text()):
            return False
        elif parent.range() == item.range():
            break
        node = parent
    return True


def _returns(statement: SgNode) -> bool:
    first = statement.child(0)
    if not first or statement.kind() != "expression_statement":
        return False
    if first.kind() == "if_expression" and (guard := first.field("condition")) and _truth(guard.text()):
        return any(map(_returns, (first.field("consequence") or first).children()))
    return first.kind() == "return_expression" and not any(marks(statement))


def _implicit(node: SgNode, value: SgNode, item: SgNode) -> Assertion:
    found = Assertion(flat(node), first_line(node), Strictness.LOOSE, flat(value), implicit=True)
    return deadened(found, live=_is_live(node, item))


def _arguments(brackets: SgNode) -> tuple[str, ...]:
    return tuple(split(f"({flat(brackets)[1:-1]})")[1])
