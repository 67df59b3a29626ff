"""Finding a tool's settings among the files that Python tools keep them in."""

import json
import posixpath
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from narness.model.project import Project
from narness.model.tree import Tree
from narness.system.errors import Error

# A string, which stays; or a comment or trailing comma, which JSON lacks.
JSON_EXTRAS = re.compile(
    r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/|,(?=(?:\s|//[^\n]*+|/\*.*?\*/)*+[\]}])', re.S
)


class ToolSettings(NamedTuple):
    path: str
    table: dict[str, Any]


def find(project: Project, tool: str, names: Iterable[str]) -> ToolSettings | None:
    for path in project.nearest(names):
        if (table := _table(project.tree, path, tool)) is not None:
            return ToolSettings(path, table)
    return None


def _table(tree: Tree, path: str, tool: str) -> dict[str, Any] | None:
    name = posixpath.basename(path)
    if name == "pyproject.toml":
        table = tree.toml(path).get("tool", {}).get(tool)
        return table if isinstance(table, dict) else None
    if name.endswith(".toml"):
        return tree.toml(path)
    if name.endswith(".json"):
        return _json(tree, path)
    return _section(tree, path, tool, shared=tool not in name)


def _json(tree: Tree, path: str) -> dict[str, Any]:
    try:
        return dict(json.loads(JSON_EXTRAS.sub(r"\1", tree.text(path)).strip() or "{}"))
    except (ValueError, TypeError) as error:
        raise Error(f"{path} is not a valid JSON object: {error}") from None


def _section(tree: Tree, path: str, tool: str, *, shared: bool) -> dict[str, Any] | None:
    text = tree.text(path)
    section = f"tool:{tool}" if f"[tool:{tool}]" in text else tool  # pytest's, in setup.cfg
    if f"[{section}]" not in text:
        return None if shared else {}
    import configparser

    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(text, path)
    except configparser.Error as error:
        raise Error(f"{path} is not valid INI: {error}") from None
    return dict(parser[section]) if parser.has_section(section) else None
