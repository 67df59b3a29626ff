"""Adding to and removing from a YAML text, with every other character left in its place.

An alias or a merge key can make an edit mean more than it says, so the caller parses what it gets.
"""

import json
import re
from collections.abc import Iterator, Sequence
from textwrap import indent
from typing import Any

import yaml

from narness.setup.changes import line_end

LINE_END = re.compile(r"\r?\n|\Z")


def additions(text: str, route: Sequence[str], key: str, value: Any) -> Iterator[str]:
    """Yields the text with the key in the mapping at `route`: first at its end, then at its start."""
    name, node = _at(text, route)
    if node is not None and getattr(node, "flow_style", False):
        place = node.start_mark.index + text[node.start_mark.index :].index("{") + 1
        yield f"{text[:place]}{json.dumps({key: value})[1:-1]}{', ' * bool(node.value)}{text[place:]}"
        return
    step = _indent_step(text)
    if isinstance(node, yaml.MappingNode):
        column = node.value[0][0].start_mark.column
        places = [end_of_last_line(text, node) if name else len(text.rstrip("\r\n"))]
    else:
        column, places = (name.start_mark.column + step, []) if name else (0, [len(text.rstrip("\r\n"))])
        if node is not None and node.value:  # a null that is spelled out
            text = text[: node.start_mark.index].rstrip(" ") + text[node.end_mark.index :]
    if name:
        places.append(_end_of_line(text, name.end_mark.index))
    elif isinstance(node, yaml.MappingNode):
        places.append(end_of_last_line(text, node))  # before a `...`
    block = yaml.safe_dump({key: value}, indent=step, sort_keys=False, width=1000).rstrip()
    block = "\n" * (1 if name else 2) + indent(block, " " * column)
    for place in places:
        yield text[:place] + (block if place else block.lstrip()).replace("\n", line_end(text)) + text[place:]
    if not name and isinstance(node, yaml.MappingNode):
        start = node.value[0][0].start_mark.index - column
        yield text[:start] + f"{block}\n".lstrip("\n").replace("\n", line_end(text)) + text[start:]


def remove(text: str, route: Sequence[str]) -> str:
    name, node = _at(text, route)
    start, end = name.start_mark.index, _end(text, node)
    if _at(text, route[:-1])[1].flow_style:
        return text[:start] + re.sub(r"\A\s*, ?", "", text[end:])
    before, after = text[:start].rstrip(" "), text[_end_of_line(text, end) :]
    if not before.endswith("\n"):
        return before + after.lstrip("\r\n")
    return re.sub(rf"(\r?\n){{1,{2 if len(route) == 1 else 1}}}\Z", "", before) + after


def end_of_last_line(text: str, node: Any) -> int:
    return _end_of_line(text, _end(text, node))


def _at(text: str, route: Sequence[str]) -> tuple[Any, Any]:
    """Returns the nodes of the key and of the value. Raises KeyError for a key that is only inherited."""
    name: Any = None
    node: Any = yaml.compose(text, yaml.SafeLoader)
    for key in route:
        name, node = {pair[0].value: pair for pair in node.value}[key]
    return name, node


def _end(text: str, node: Any) -> int:
    """A block's own mark lies beyond the comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return len(text[: node.end_mark.index].rstrip())


def _end_of_line(text: str, position: int) -> int:
    return next(LINE_END.finditer(text, position)).start()


def _indent_step(text: str) -> int:
    found = re.search(r"^( {2,8})\w", text, re.MULTILINE)
    return len(found[1]) if found else 2
