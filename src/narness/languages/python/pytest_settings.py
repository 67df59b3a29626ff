"""A project's settings for pytest, from whichever file holds them."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import Any

from narness.api import Error, Project
from narness.languages.python import tool_settings

# In pytest's order of preference.
FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")


@dataclass(frozen=True)
class PytestSettings:
    path: str | None = None
    values: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, project: Project) -> PytestSettings:
        if not (found := tool_settings.find(project, "pytest", FILES)):
            return cls()
        inner = tool_settings.table(found.table, "ini_options") or tool_settings.table(found.table, "pytest")
        return cls(found.path, inner or found.table)

    def words(self, key: str) -> list[str]:
        value = self.values.get(key, [])
        try:
            return list(map(str, value)) if isinstance(value, list) else shlex.split(str(value))
        except ValueError as error:
            raise Error(f"{self.path}: pytest's `{key}` cannot be read: {error}") from None

    def finds(self, path: str) -> bool:
        """Whether pytest would look for tests in a file, going by its name."""
        patterns = self.words("python_files") or ["test_*.py", "*_test.py"]
        name = posixpath.basename(path)
        return path.endswith(".py") and any(
            fnmatchcase(f"/{path}", f"*/{each}") if "/" in each else fnmatchcase(name, each)
            for each in patterns
        )

    def option(self, flag: str) -> list[str]:
        """Each value that `addopts` gives a flag."""
        words = self.words("addopts")
        joined = flag + "=" if flag.startswith("--") else flag
        attached = [word.removeprefix(joined) for word in words if word.startswith(joined) and word != flag]
        apart = [value for word, value in pairwise(words) if word == flag]
        return [value for value in attached + apart if value and not value.startswith("-")]
