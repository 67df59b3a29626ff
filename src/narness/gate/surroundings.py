"""What a work tree takes from outside itself: settings in the folders above it, and what `../` leads to."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import translate
from functools import cached_property
from pathlib import Path

from narness.gate.worktree import WorkTree
from narness.model.project import Project

SETTINGS = re.compile(r"^\.[\w-]*(rc|flake8)$|\.(toml|ini|cfg|jsonc?|ya?ml|mod|work|config\.\w+)$")
SETTINGS_BYTES = 100_000  # a larger file is a lock file, or data
PATH = re.compile(r"""(?<![^\s"'=:,\[])(?:(?:\./)?\.\.(?![\w.])|~?/(?=[\w.]))[^\s"',;*\]]*""")


class Surroundings:
    def __init__(self, work: WorkTree, languages: Iterable[type[Project]]) -> None:
        self._work = work
        languages = list(languages)
        self._manifests = {name for each in languages for name in (*each.manifests, *each.workspace_files)}
        inherited = (
            ".editorconfig",
            *self._manifests,
            *(name for each in languages for name in each.inherited),
        )
        self._is_inherited = re.compile("|".join(map(translate, inherited))).match

    @cached_property
    def above(self) -> list[Path]:
        """The settings that tools may find in the folders above the work tree."""
        folders = self._work.root.parents
        return [folder / name for folder in folders for name in _names(folder) if self._is_inherited(name)]

    @property
    def named(self) -> list[Path]:
        """The files and folders outside that its links and settings lead to, and those that these name."""
        return sorted(self._named)

    @cached_property
    def neighbours(self) -> list[Path]:
        """What a snapshot needs around it. That is all of the folder above, which code may name too."""
        root = self._work.root
        relative = (path for path, is_relative in self._named.items() if is_relative)
        meeting = (Path(os.path.commonpath([root, path])) for path in relative)
        holding = (path.parent for path in self.above if path.name in self._manifests)
        top = min([root.parent, *meeting, *holding], key=lambda folder: len(folder.parts))
        whole = (folder for folder in root.parents if folder.is_relative_to(top))
        found = {
            *self.above,
            *(folder / name for folder in whole for name in _names(folder) if name != ".git"),
        }
        return sorted(path for path in found if not root.is_relative_to(path))

    @cached_property
    def _named(self) -> dict[Path, bool]:
        """Each with whether the way to it is all relative."""
        root = self._work.root
        manifests = (path for path in self._work.files if path.rpartition("/")[2] in self._manifests)
        starts = {
            root,
            *(root / posixpath.dirname(path) for path in manifests),
            *filter(Path.is_file, self.above),
        }
        links = [root / path for path in self._work.links]
        pending = [(link.parent, _target(link), True) for link in links]
        pending += [(*mention, True) for place in sorted(starts) for mention in self._mentions(place)]
        found: dict[Path, bool] = {}
        for folder, written, is_relative in pending:  # grows as it is read
            path = Path(os.path.normpath(folder / written))
            if not (path in found or path.is_relative_to(root)) and os.path.exists(path):
                found[path] = is_relative and not os.path.isabs(written)
                pending += ((*mention, found[path]) for mention in self._mentions(path))
        return found

    def _mentions(self, place: Path) -> Iterator[tuple[Path, str]]:
        """The paths in a settings file, or in those of a folder, each with the folder that it starts from."""
        for file in [place] if place.is_file() else [place / n for n in _names(place) if SETTINGS.search(n)]:
            for written in map(os.path.expanduser, PATH.findall(_settings_text(file))):
                # An absolute path is more often a route, or a place to install to.
                if (
                    written[0] == "."
                    or SETTINGS.search(os.path.basename(written))
                    or self._is_project(written)
                ):
                    yield file.parent, written

    def _is_project(self, folder: str) -> bool:
        return any(os.path.isfile(f"{folder}/{name}") for name in self._manifests)


def _names(folder: Path) -> list[str]:
    with suppress(OSError):
        return sorted(os.listdir(folder))
    return []


def _target(link: Path) -> str:
    with suppress(OSError):
        return os.readlink(link)
    return ""


def _settings_text(file: Path) -> str:
    with suppress(OSError):
        if SETTINGS.search(file.name) and file.is_file() and file.stat().st_size <= SETTINGS_BYTES:
            return os.fsdecode(file.read_bytes()).replace("\0", "")
    return ""
