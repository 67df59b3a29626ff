"""Which distribution provides a top-level module."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from narness.languages.python.dependencies import canonical, split

# The well-known modules whose names cannot be guessed from their distributions'.
ODD_NAMES = """
    attr:attrs bs4:beautifulsoup4 bson:pymongo gridfs:pymongo cv2:opencv PIL:pillow sklearn:scikit-learn
    skimage:scikit-image fitz:pymupdf MySQLdb:mysqlclient Crypto:pycryptodome Cryptodome:pycryptodomex
    rest_framework:djangorestframework gi:pygobject mpl_toolkits:matplotlib pylab:matplotlib
    googleapiclient:google-api-python-client win32api:pywin32 win32con:pywin32 win32com:pywin32
    pythoncom:pywin32 pywintypes:pywin32 osgeo:gdal pkg_resources:setuptools yaml:pyyaml
"""
KNOWN = dict(pair.split(":") for pair in ODD_NAMES.split())


def may_provide(distribution: str, module: str) -> bool:
    """By their names alone, as `python-dateutil` does `dateutil` and `pyjwt` does `jwt`."""
    if distribution.startswith(KNOWN.get(module, " ")) or (module == "google" and distribution == "protobuf"):
        return True
    whole, name = (re.sub(r"[-_.]", "", each.lower()) for each in (distribution, module))
    core = re.sub(r"^(python|py|django|flask|pytest)|(python|py|binary|lib|\d+)$", "", whole)
    is_part = name in distribution.split("-") or (len(name) > 2 and name in whole)
    return is_part or name in (core, f"{core}s", f"py{core}", f"{whole}s")


class Installed:
    """The distributions in an environment, read from their records."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self._folders = list(folders)

    @cached_property
    def records(self) -> dict[str, Path]:
        found = (each for folder in self._folders for each in folder.glob("*.dist-info"))
        return {canonical(each.name.partition("-")[0]): each for each in found}

    def providers(self, module: str) -> set[str]:
        listed = re.compile(rf"^{re.escape(module)}(?:[/.]|$)", re.MULTILINE)
        return {
            name
            for name in self.records
            if any(
                module in text and listed.search(text)
                for text in (self._read(name, "top_level.txt"), self._read(name, "RECORD"))
            )
        }

    def needed_by(self, names: Collection[str], extras: Collection[str]) -> set[str]:
        """All that installing these brings with it, on any platform."""
        reached = list(names)
        wanted = set(extras)
        for name in reached:
            for line in re.findall(r"^Requires-Dist: (.*)", self._read(name, "METADATA"), re.MULTILINE):
                extra = re.search(r"""extra\s*==\s*["']([^"']+)""", line)
                if not extra or canonical(extra[1]) in wanted:
                    wanted |= extras_in(line)
                    reached += {split(line)[0]}.difference(reached)
        return set(reached)

    def _read(self, name: str, file: str) -> str:
        with suppress(OSError, KeyError):
            return (self.records[name] / file).read_text(errors="replace")
        return ""


def extras_in(text: str) -> set[str]:
    """As `redis` in `celery[redis]`, or in Poetry's `extras = ["redis"]`."""
    lists = re.findall(r"""(?:\w|extras\s*=\s*)\[([\w\s,."'-]+)\]""", text)
    return {canonical(name) for each in lists for name in re.findall(r"[\w.-]+", each)}
