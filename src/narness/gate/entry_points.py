"""The plugins that installed packages announce. importlib.metadata would take a tenth of a cold call."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from importlib import import_module
from typing import NamedTuple

GROUP = "narness"


class EntryPoint(NamedTuple):
    name: str
    target: str  # `module` or `module:attribute`, and perhaps extras in brackets
    package: str

    def load(self) -> object:
        module, _, attribute = self.target.partition("[")[0].partition(":")
        names = filter(None, attribute.strip().split("."))
        loaded: object = import_module(module.strip())
        return reduce(getattr, names, loaded)


def installed() -> list[EntryPoint]:
    """Of two packages with one name, the first on the search path counts."""
    packages: dict[str, str] = {}
    for folder in sys.path:
        for name, text in _announcements(folder or "."):
            packages.setdefault(re.sub(r"[-_.]+", "_", name).lower(), text)
    return [EntryPoint(*pair, name) for name, text in packages.items() for pair in _in_group(text)]


def _announcements(place: str) -> Iterator[tuple[str, str]]:
    """Each package's name, with the text of its entry_points.txt."""
    if os.path.isfile(place) or place.endswith(".egg"):
        from importlib.metadata import distributions

        yield from (
            (each.name, each.read_text("entry_points.txt") or "") for each in distributions(path=[place])
        )
        return
    with suppress(OSError):
        for name in os.listdir(place):
            if name.lower().endswith((".dist-info", ".egg-info")):
                yield name.rpartition(".")[0].partition("-")[0], _text(f"{place}/{name}/entry_points.txt")


def _text(file: str) -> str:
    with suppress(OSError), open(file, "rb") as stream:
        return stream.read().decode(errors="replace")
    return ""


def _in_group(text: str) -> Iterator[tuple[str, str]]:
    group = ""
    for line in map(str.strip, text.splitlines() if GROUP in text else ()):
        if line.startswith("["):
            group = line.strip("[]")
        elif group == GROUP and line and not line.startswith(("#", ";")):
            name, _, target = line.partition("=")
            yield name.strip(), target.strip()
