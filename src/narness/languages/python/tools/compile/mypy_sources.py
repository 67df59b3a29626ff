"""Which files a project has mypy check."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from narness.api import Call, Error, matches
from narness.languages.python.project import PythonProject

SETTINGS = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
NEVER_SEARCHED = re.compile(r"(^|/)(\.[^/]+|site-packages|node_modules|__pycache__)/")


class Sources:
    def __init__(self, project: PythonProject, call: Call | None = None) -> None:
        """With a call, also the files that it names."""
        self.project = project
        self.call = call
        found = project.find_settings("mypy", SETTINGS)
        self.config = found.path if found else None
        self.table = found.table if found else {}
        # mypy reads the paths in its settings from the folder that it runs in.
        self.root = (posixpath.dirname(self.config) or ".") if self.config else project.root
        self.folder = project.tree.root / self.root
        self._globs = self._listed_globs()
        self.listed = bool(self._globs) and not (call and call.targets)  # whether the settings name the files

    def covers(self, path: str) -> bool:
        relative = self._relative(path)
        if relative in self._words("files") or self.is_named(path):
            return True
        return (not self._globs or matches(self._globs, relative)) and self._is_found(relative)

    def is_named(self, path: str) -> bool:
        """Whether the call names the file, or a folder in which mypy finds it."""
        if not (self.call and self.call.targets and self.call.reaches(path)):
            return False
        return path in self.call.targets or self._is_found(self._relative(path))

    def _relative(self, path: str) -> str:
        return posixpath.relpath(f"/{path}", f"/{self.root}")

    def _is_found(self, relative: str) -> bool:
        if NEVER_SEARCHED.search(relative):
            return False
        candidates = [relative, *(relative[: slash.end()] for slash in re.finditer("/", relative))]
        return not any(pattern.search(each) for pattern in self._excluded for each in candidates)

    def runs(self, targets: Sequence[str] | None) -> list[list[str]]:
        """The files to name in each run, or none if the settings do. Namesakes cannot share a run."""
        if self.listed:
            return [[]]
        unique = [paths[0] for paths in self._modules if len(paths) == 1]
        namesakes = [
            [path for path in paths if targets is None or path in targets] for paths in self.namesakes
        ]
        turns = range(max([1, *map(len, namesakes)]))
        runs = ([*unique, *(paths[turn] for paths in namesakes if turn < len(paths))] for turn in turns)
        return list(filter(None, runs))

    @cached_property
    def namesakes(self) -> list[list[str]]:
        return [] if self.listed else [paths for paths in self._modules if len(paths) > 1]

    @cached_property
    def _modules(self) -> list[list[str]]:
        """The files to check, grouped by the name of their module."""
        modules: dict[str, list[str]] = defaultdict(list)
        for path in filter(self.covers, self.project.sources):
            if not self.project.tree.exists(f"{path}i"):  # a stub stands for its module
                modules[self._module(path)].append(path)
        return list(modules.values())

    def base_of(self, path: str) -> str:
        """The nearest folder above a file that is no package. mypy names the module from there."""
        folder = posixpath.dirname(path)
        while folder and any(self.project.tree.exists(f"{folder}/__init__.{end}") for end in ("py", "pyi")):
            folder = posixpath.dirname(folder)
        return folder

    def bases(self, files: Iterable[str], namespaces: Collection[str]) -> list[str]:
        """The folders to name modules from, given that these folders are packages too."""
        inside = tuple(f"{each}/" for each in namespaces)
        usual = (base for base in map(self.base_of, files) if not f"{base}/".startswith(inside))
        return list(dict.fromkeys([*map(posixpath.dirname, sorted(namespaces)), *usual]))

    def _module(self, path: str) -> str:
        name = posixpath.splitext(path)[0].removeprefix(f"{self.base_of(path)}/")
        return name.replace("/", ".").removesuffix(".__init__")

    def _listed_globs(self) -> list[str]:
        files = (
            posixpath.normpath(each.removeprefix("$MYPY_CONFIG_FILE_DIR/")) for each in self._words("files")
        )
        modules = (name.replace(".", "/") for name in (*self._words("packages"), *self._words("modules")))
        return [
            *("*" if each == "." else f"/{each}" for each in files),
            *(f"**/{module}{end}" for module in modules for end in ("/", ".py", ".pyi")),
        ]

    @cached_property
    def _excluded(self) -> list[re.Pattern[str]]:
        value = self.table.get("exclude") or []
        try:
            return [re.compile(each.strip()) for each in ([value] if isinstance(value, str) else value)]
        except re.error as error:
            raise Error(f"mypy's `exclude` in {self.config} is not a valid regex: {error}") from None

    def _words(self, key: str) -> list[str]:
        value = self.table.get(key) or []
        return [
            each.strip() for each in (value.split(",") if isinstance(value, str) else value) if each.strip()
        ]
