"""A project's settings for pytest, from whichever file holds them."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from narness.model.project import Project
from narness.model.tree import Tree
from narness.system.errors import Error

# In pytest's order of preference.
FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")


@dataclass(frozen=True)
class PytestSettings:
    path: str | None = None
    values: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, project: Project) -> PytestSettings:
        for path in project.nearest(FILES):
            if (values := _read(project.tree, path)) is not None:
                return cls(path, values)
        return cls()

    def words(self, key: str) -> list[str]:
        value = self.values.get(key, [])
        try:
            return list(map(str, value)) if isinstance(value, list) else shlex.split(str(value))
        except ValueError as error:
            raise Error(f"{self.path}: pytest's `{key}` cannot be read: {error}") from None

    def option(self, flag: str) -> list[str]:
        """Each value that `addopts` gives a flag."""
        words = self.words("addopts")
        joined = flag + "=" if flag.startswith("--") else flag
        attached = [word.removeprefix(joined) for word in words if word.startswith(joined) and word != flag]
        apart = [value for word, value in pairwise(words) if word == flag]
        return [value for value in attached + apart if value and not value.startswith("-")]


def _read(tree: Tree, path: str) -> Mapping[str, Any] | None:
    name = posixpath.basename(path)
    if name == "pyproject.toml":
        table = tree.toml(path).get("tool", {}).get("pytest")
        return table.get("ini_options", table) if isinstance(table, dict) else None
    if name.endswith(".toml"):
        return dict(tree.toml(path).get("pytest", {}))
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(tree.text(path), path)
    except configparser.Error as error:
        raise Error(f"{path} cannot be read: {error}") from None
    section = "tool:pytest" if name == "setup.cfg" else "pytest"
    if parser.has_section(section):
        return dict(parser[section])
    return {} if name.endswith("pytest.ini") else None
