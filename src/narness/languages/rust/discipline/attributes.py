"""What Rust's attributes do to a test."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from narness.api import NEVER, Mark
from narness.languages.rust.attributes import attributes, evaluate, split

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def holds(predicate: str) -> bool | None:
    """A `cfg` predicate in a build of the tests, or None if that depends on the build."""
    return evaluate(
        predicate, lambda name: True if name in ("test", "true") else False if name in NEVER else None
    )


def marks(node: SgNode) -> Iterator[Mark]:
    for text, line in attributes(node):
        name, parts = split(text)
        skips: bool | None = name == "ignore"
        if name == "cfg" and parts:
            skips = holds(f"not({parts[0]})")
        elif name == "cfg_attr" and any(split(each)[0] == "ignore" for each in parts[1:]):
            skips = holds(parts[0])
        if skips is not False:
            yield Mark("skip", f"#[{text}]", line, conditional=skips is None)
