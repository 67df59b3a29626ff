"""Finding a tool's settings among the files that Python tools keep them in."""

import posixpath
from collections.abc import Iterable
from typing import Any, NamedTuple

from narness.api import Error, Project, Tree, parse_jsonc

RUFF_FILES = (".ruff.toml", "ruff.toml", "pyproject.toml")


class ToolSettings(NamedTuple):
    path: str
    table: dict[str, Any]


def find(project: Project, tool: str, names: Iterable[str]) -> ToolSettings | None:
    for path in project.nearest(names):
        if (found := _read(project.tree, path, tool)) is not None:
            return ToolSettings(path, found)
    return None


def table(data: object, *keys: str) -> dict[str, Any] | None:
    """A nested table. None if it is missing or is something else."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else None


def _read(tree: Tree, path: str, tool: str) -> dict[str, Any] | None:
    name = posixpath.basename(path)
    if name == "pyproject.toml":
        return table(tree.toml(path), "tool", tool)
    if name.endswith(".toml"):
        return tree.toml(path)
    if name.endswith(".json"):
        return _json(tree, path)
    return _section(tree, path, tool, shared=tool not in name)


def _json(tree: Tree, path: str) -> dict[str, Any]:
    try:
        return dict(parse_jsonc(tree.text(path)))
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
