"""Which code a build left out, by its `cfg` attributes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from narness.system.syntax import first_line, last_line

if TYPE_CHECKING:
    from ast_grep_py import SgNode

TOKEN = re.compile(r'\w+(?:="[^"]*")?\(?|\)')
# For any other name a build script may have a say, so it counts as either.
SET_BY_RUSTC = re.compile(r"feature=|target_\w+=|(unix|windows)$")


def holds(attribute: str, options: Collection[str]) -> bool | None:
    """What an attribute without white space, such as `cfg(unix)`, comes to. None if that is not known."""
    operators: list[str] = []
    operands: list[list[bool | None]] = [[]]
    for token in TOKEN.findall(attribute) if attribute.startswith("cfg(") else ():
        if token.endswith("("):
            operators.append(token[:-1])
            operands.append([])
        elif token == ")" and operators:
            value = _combined(operators.pop(), operands.pop())
            operands[-1].append(value)
        else:
            operands[-1].append(token in options if SET_BY_RUSTC.match(token) else None)
    return operands[0][0] if operands[0] else None


def left_out(root: SgNode, options: Collection[str]) -> Iterator[tuple[str, range]]:
    """Each condition in a file that does not hold, with the lines that it governs."""
    for item in root.find_all(kind="attribute_item"):
        attribute = "".join(item.text().split())[2:-1]
        if holds(attribute, options) is False:
            governed = (
                each for each in item.next_all() if not each.kind().endswith(("attribute_item", "comment"))
            )
            yield attribute, range(first_line(item), last_line(next(governed, item)) + 1)


def _combined(operator: str, values: list[bool | None]) -> bool | None:
    if operator == "not":
        return None if None in values else not all(values)
    decisive = operator == "any"
    return decisive if decisive in values else None if None in values else not decisive
