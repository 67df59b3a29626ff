"""The settings of golangci-lint, in version 1 or 2."""

import json
from typing import Any

from narness.api import Error, Project

SETTINGS = tuple(f".golangci.{suffix}" for suffix in ("yml", "yaml", "toml", "json"))
FORMATTERS = ("gofmt", "gofumpt", "goimports", "gci", "golines", "swaggo")
OF_VERSION_1 = FORMATTERS[:4]


class Settings:
    """Settings that cannot be read count as empty here, since lint reports them."""

    def __init__(self, project: Project) -> None:
        self.path = next(iter(project.nearest(SETTINGS)), None)
        self.data = table(_read(project, self.path) if self.path else None)
        self.is_version_2 = str(self.data.get("version")) == "2"

    @property
    def formatters(self) -> list[str]:
        if self.is_version_2:
            return [name for name in FORMATTERS if name in self._names("formatters", "enable")]
        enabled = set(self._names("linters", "enable"))
        if table(self.data.get("linters")).get("enable-all") or "format" in self._names("linters", "presets"):
            enabled.update(OF_VERSION_1)
        return [
            name for name in OF_VERSION_1 if name in enabled.difference(self._names("linters", "disable"))
        ]

    @property
    def tags(self) -> list[str]:
        return self._names("run", "build-tags")

    def _names(self, section: str, key: str) -> list[str]:
        given = table(self.data.get(section)).get(key) or []
        return list(map(str, given)) if isinstance(given, list) else str(given).split(",")


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _read(project: Project, path: str) -> object:
    import yaml

    try:
        if path.endswith(".toml"):
            return project.tree.toml(path)
        text = project.tree.text(path)
        return json.loads(text) if path.endswith(".json") else yaml.safe_load(text)
    except (Error, ValueError, yaml.YAMLError):
        return None
