"""Small helpers for pieces of code, in any language."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from narness.api import Test, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def name_of(function: SgNode) -> str:
    """A function without a name goes by that of the variable or the key that holds it."""
    holder = function.parent()
    names = (text_of(holder, field) for field in ("name", "key", "left", "property") if holder)
    return (text_of(function, "name") or next(filter(None, names), "")).rpartition(".")[2]


def called_by(test: Test) -> frozenset[str]:
    """Returns each token of a test that an opening parenthesis follows."""
    return frozenset(name for name, after in pairwise(test.body) if after == "(")


def named(pattern: str, name: str) -> str:
    """Fills in the `NAME` of a language's regular expression."""
    return pattern.replace("NAME", re.escape(name))


def brief(code: str, most: int = 60) -> str:
    return code if len(code) <= most else f"{code[: most - 3]}..."
