"""Finding and reading expressions in any language: comparisons, and calls that are named like checks."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from narness.toolkit.discipline.model import Assertion, Strictness

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Rule = Mapping[str, Any]  # an ast-grep rule

LITERAL = re.compile(r"""-?\d[\w.]*|true|false|nil|null|undefined|"[^"]*"|'[^']*'""")
ARITHMETIC = re.compile(r"[\d\s.+*/()-]+")
NEVER = ("false", "FALSE", "never", "disabled", "ignore", "skip")  # by custom, build options that nobody sets


def of_kind(*kinds: str) -> dict[str, Any]:
    """Returns the rule for a node of any of these kinds."""
    return {"any": [{"kind": kind} for kind in kinds]}


def flat(node: SgNode) -> str:
    """Returns a node's text on one line, without comments."""
    text = node.text()
    if "//" in text or "/*" in text:
        for comment in node.find_all(regex=r"^/[/*]"):
            if comment.kind().endswith("comment"):
                text = text.replace(comment.text(), " ", 1)
    return " ".join(text.split())


def comparison(sides: Sequence[str], text: str, line: int) -> Assertion:
    """`sides` is an operator between its operands, of which a literal is the expected one."""
    left, operator, right = sides[::-1] if LITERAL.fullmatch(sides[0]) else sides
    if ARITHMETIC.fullmatch(left + right):
        return Assertion(text, line, Strictness.VACUOUS)
    strictness = {"==": Strictness.EXACT, "!=": Strictness.LOOSE}.get(operator, Strictness.PARTIAL)
    return Assertion(text, line, Strictness.LOOSE if right in ("true", "false") else strictness, left, right)


def guessed(name: str, arguments: Sequence[str], text: str, line: int) -> Assertion:
    """What a helper that we cannot read presumably checks."""
    actual, *expected = arguments if arguments[1:] else (name, *arguments)
    return Assertion(text, line, Strictness.EXACT, actual, ", ".join(expected) or None)
