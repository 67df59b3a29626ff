"""Which code a build left out, by its `cfg` attributes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from narness.api import first_line, last_line
from narness.languages.rust.attributes import evaluate, split

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# For any other name a build script may have a say, so it counts as either.
SET_BY_RUSTC = re.compile(r"feature=|target_\w+=|(unix|windows)$")


def is_unmet(attribute: str, options: Collection[str]) -> bool:
    """Whether an attribute without white space, such as `cfg(unix)`, surely keeps code out of a build."""
    name, parts = split(attribute)
    known = {
        each: each in options
        for each in re.findall(r'\w+(?:="[^"]*")?', attribute)
        if SET_BY_RUSTC.match(each)
    }
    return name == "cfg" and bool(parts) and evaluate(parts[0], known.get) is False


def features_in(attributes: Iterable[str]) -> set[str]:
    return set(re.findall(r'\bfeature="([^"]*)"', " ".join(attributes)))


def governed_lines(root: SgNode) -> Iterator[tuple[str, range]]:
    """Each `cfg` attribute in a file, with the lines that it governs."""
    for item in root.find_all(kind="attribute_item"):
        attribute = "".join(item.text().split())[2:-1]
        if attribute.startswith("cfg("):
            governed = (
                each for each in item.next_all() if not each.kind().endswith(("attribute_item", "comment"))
            )
            yield attribute, range(first_line(item), last_line(next(governed, item)) + 1)
