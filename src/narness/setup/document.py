"""A settings file in YAML, TOML or JSON, in which one key is added or removed and all else stays."""

import copy
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, Self

import tomli_w
import tomlkit
import yaml

from narness.setup import json_text, yaml_text
from narness.setup.changes import line_end, read
from narness.system.errors import Error

Table = dict[str, Any]


@dataclass(frozen=True)
class Document:
    file: Path
    text: str

    @classmethod
    def load(cls, file: Path) -> Self:
        return cls(file, read(file) or "")

    @property
    def format(self) -> str:
        return {".toml": "TOML", ".json": "JSON", ".jsonc": "JSON"}.get(self.file.suffix, "YAML")

    def parse(self) -> Table:
        try:
            if self.format == "TOML":
                found = tomllib.loads(self.text.removeprefix("\ufeff"))
            elif self.format == "JSON":
                found = json_text.parse(self.text, comments=self.file.suffix == ".jsonc")
            else:
                found = yaml.safe_load(self.text) or {}
        except (ValueError, yaml.YAMLError) as error:
            raise Error(
                f"{self.file.name} is not valid {self.format}: {' '.join(str(error).split())}"
            ) from None
        if not isinstance(found, dict):
            raise Error(f"{self.file.name} holds no keys and values")
        return found

    def adding(self, route: Sequence[str], value: Any) -> Self:
        """Adds a key that is absent, and the tables that lead to it."""
        expected = self.parse()
        table, depth = expected, 0
        while isinstance(table.get(route[depth]), dict):
            table, depth = table[route[depth]], depth + 1
        parent, key, is_null = route[:depth], route[depth], route[depth] in table
        if table.get(key) is not None:
            raise Error(f"`{'.'.join(route[: depth + 1])}` in {self.file.name} is no table")
        nested = _nested(route[depth + 1 :], value)
        expected = _with(expected, route[: depth + 1], nested)
        if self.format == "TOML":
            texts = self._toml_additions(route, value)
        elif self.format == "JSON":
            text = json_text.remove(self.text, [*parent, key]) if is_null else self.text
            texts = iter([json_text.add(text, parent, nested, key)])
        elif is_null:
            texts = yaml_text.additions(self.text, [*parent, key], *next(iter(nested.items())))
        else:
            texts = yaml_text.additions(self.text, parent, key, nested)
        wanted = yaml.safe_dump(_nested(route, value), sort_keys=False, width=1000)
        return self._first_correct(expected, texts, f"add to. Add this yourself:\n{wanted}")

    def removing(self, route: Sequence[str]) -> Self:
        """Removes a key, and the tables that held nothing else."""
        settings, whole = self.parse(), route
        while len(route) > 1 and len(reduce(getitem, route[:-1], settings)) == 1:
            route = route[:-1]
        texts = self._removals(route, whole)
        return self._first_correct(_with(settings, route, None), texts, f"take `{'.'.join(whole)}` out of")

    def _first_correct(self, expected: Table, texts: Iterator[str], action: str) -> Self:
        with suppress(KeyError, ValueError):
            for text in texts:
                with suppress(Error):
                    if (edited := replace(self, text=text)).parse() == expected:
                        return edited
        raise Error(f"{self.file.name} has a layout that narness cannot {action}")

    def _toml_additions(self, route: Sequence[str], value: Any) -> Iterator[str]:
        place = len(self.text.rstrip("\r\n"))
        block = "\n\n" * bool(place) + tomli_w.dumps(_nested(route, value)).rstrip()
        yield self.text[:place] + block.replace("\n", line_end(self.text)) + self.text[place:]
        # No header can add to an inline table.
        top: Any = tomlkit.parse(self.text)
        table = top
        for key in route[:-1]:
            table = table.setdefault(key, tomlkit.inline_table())
        table[route[-1]] = tomlkit.inline_table()
        table[route[-1]].update(value)
        yield top.as_string()

    def _removals(self, route: Sequence[str], whole: Sequence[str]) -> Iterator[str]:
        if self.format == "JSON":
            yield json_text.remove(self.text, route)
        elif self.format == "YAML":
            yield yaml_text.remove(self.text, route)
        else:
            header = re.escape(f"[{'.'.join(whole)}]")
            yield re.sub(rf"(\r?\n){{0,2}}{header}(\r?\n\w[^\r\n]*)*", "", self.text)
            top: Any = tomlkit.parse(self.text)
            del reduce(getitem, route[:-1], top)[route[-1]]
            yield top.as_string()


def _nested(route: Sequence[str], value: Any) -> Any:
    return {route[0]: _nested(route[1:], value)} if route else value


def _with(table: Table, route: Sequence[str], value: Any) -> Table:
    """Returns a copy with the value at `route`, or for None without that key. An alias stays as it was."""
    changed = copy.copy(table)
    changed[route[0]] = _with(table[route[0]], route[1:], value) if route[1:] else value
    if changed[route[0]] is None:
        del changed[route[0]]
    return changed
