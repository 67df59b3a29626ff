"""Conditions and control flow in Go and TypeScript, whose syntax trees agree on them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from narness.toolkit.discipline.expressions import LITERAL, comparison, flat
from narness.toolkit.discipline.model import Assertion, Strictness

if TYPE_CHECKING:
    from ast_grep_py import SgNode

OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
CONSTANTS = {"true": True, "1": True, "false": False, "0": False}
LENGTH = re.compile(r"len\([^()]*(\([^()]*\))?\)|.*\.length")
BUILT = re.compile(r"\b[nN]ew|\{")  # two values built alike are how equality is tested
EQUALS = re.compile(r"(^|\.)(is)?(deep)?(strict)?equals?$", re.I)
CONTAINS = re.compile(r"\.(contains|includes|hasprefix|hassuffix|startswith|endswith|is|as|match\w*)$", re.I)
BLOCKS = ("program", "statement_block", "block", "statement_list")
EXITS = ("return_statement", "continue_statement")
BRANCHING = re.compile(r"if_|switch|select_|ternary|binary|catch|while")


def parts(node: SgNode | None) -> list[SgNode]:
    """The arguments, elements or statements in a node."""
    found = [each for each in node.children() if each.is_named() and each.kind() != "comment"] if node else []
    return parts(found[0]) if found and found[0].kind() == "statement_list" else found


def text_of(node: SgNode, field: str) -> str:
    return flat(found) if (found := node.field(field)) else ""


def truth(condition: SgNode) -> bool | None:
    """What a condition comes to whatever the code under test does, or None if that depends."""
    operator, operands = _operation(condition)
    known = [truth(each) for each in operands] if operator else []
    if operator == "!":
        return None if known[0] is None else not known[0]
    if operator in ("&&", "||"):
        decisive = operator == "||"
        return decisive if decisive in known else None if None in known else not decisive
    if operator in OPPOSITES:
        return outcome(flat(operands[0]), operator, flat(operands[1]))
    return CONSTANTS.get(operands[0].text())


def outcome(left: str, operator: str, right: str) -> bool | None:
    """The `truth` of a comparison."""
    if left == right and not BUILT.search(left):
        return operator in ("==", "<=", ">=")
    if LITERAL.fullmatch(left) and LITERAL.fullmatch(right) and operator in ("==", "!="):
        return operator == "!="
    return {">=": True, "<": False}.get(operator) if right == "0" and LENGTH.fullmatch(left) else None


def claims(condition: SgNode, holds: bool, text: str, line: int) -> Iterator[Assertion]:
    """Yields the assertions that must pass for a condition to come to `holds`."""
    operator, operands = _operation(condition)
    if truth(condition) is holds:
        yield Assertion(text, line, Strictness.VACUOUS)
    elif operator == "!":
        yield from claims(operands[0], not holds, text, line)
    elif operator == ("&&" if holds else "||"):
        yield from (each for part in operands for each in claims(part, holds, text, line))
    elif operator in OPPOSITES:
        left, right = map(flat, operands)
        yield compared(left, operator if holds else OPPOSITES[operator], right, text, line)
    else:
        yield _predicate(condition if operator else operands[0], holds, text, line)


def compared(left: str, operator: str, right: str, text: str, line: int) -> Assertion:
    if outcome(left, operator, right):
        return Assertion(text, line, Strictness.VACUOUS)
    return comparison((left, operator, right), text, line)


def ascent(node: SgNode, function: SgNode) -> Iterator[tuple[SgNode, SgNode]]:
    """A node and each of its ancestors within a function, with its parent."""
    top = function.range()
    for child, parent in pairwise([node, *node.ancestors()]):  # `parent` starts from the root each time
        if child.range() == top:
            return
        yield child, parent


def branch_condition(branch: SgNode, parent: SgNode) -> tuple[SgNode, bool] | None:
    """For a branch of an `if`: the condition, and what it comes to there."""
    if parent.kind() == "if_statement" and (condition := parent.field("condition")):
        for field, holds in (("consequence", True), ("alternative", False)):
            if (found := parent.field(field)) and found.range() == branch.range():
                return condition, holds
    return None


def is_reached(node: SgNode, function: SgNode) -> bool:
    for child, parent in ascent(node, function):
        if (guarded := branch_condition(child, parent)) and truth(guarded[0]) is (not guarded[1]):
            return False
        is_hoisted = child.kind() == "function_declaration"
        if parent.kind() in BLOCKS and not is_hoisted and any(map(_returns, child.prev_all())):
            return False
    return True


def is_certain(node: SgNode, function: SgNode) -> bool:
    """Whether no condition guards it, and no statement before it can leave."""
    for child, parent in ascent(node, function):
        if guarded := branch_condition(child, parent):
            if truth(guarded[0]) is not guarded[1]:
                return False
        elif BRANCHING.search(parent.kind()) or (
            parent.kind() in BLOCKS
            and any(each.find(kind=kind) for each in child.prev_all() for kind in EXITS)
        ):
            return False
    return True


def _returns(statement: SgNode) -> bool:
    if statement.kind() in BLOCKS:
        return any(map(_returns, parts(statement)))
    if statement.kind() == "if_statement":
        condition, branch = statement.field("condition"), statement.field("consequence")
        return bool(condition and branch and truth(condition) and _returns(branch))
    return statement.kind() in EXITS


def _operation(node: SgNode) -> tuple[str, list[SgNode]]:
    """An operator and its operands, or no operator and the node without its parentheses."""
    operands, operator = parts(node), text_of(node, "operator")[:2]
    if node.kind() == "parenthesized_expression" and operands:
        return _operation(operands[0])
    is_binary = node.kind() == "binary_expression" and len(operands) == 2
    return (operator, operands) if is_binary or (operator == "!" and operands) else ("", [node])


def _predicate(node: SgNode, holds: bool, text: str, line: int) -> Assertion:
    callee = text_of(node, "function")
    values = [flat(each) for each in parts(node.field("arguments"))]
    if len(values) == 1:  # a method of the value
        values.insert(0, callee.rpartition(".")[0])
    if values and EQUALS.search(callee):
        return compared(values[0], "==" if holds else "!=", values[1], text, line)
    if values and CONTAINS.search(callee):
        return Assertion(text, line, Strictness.PARTIAL, values[0], values[1])
    return Assertion(text, line, Strictness.LOOSE, flat(node), str(holds).lower())
