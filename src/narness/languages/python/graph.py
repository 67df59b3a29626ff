"""Which files import which, read only as far as a question needs."""

import os
import posixpath
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from narness.api import Error, Project, Trail, decode, folders_above, run_program, settled_stamp, walk, within
from narness.languages.python.imports import imported_by, names_of, place_of

# Past either of these, reading the whole project once is faster than searching it.
SEARCHES = 12
MODULES_IN_A_SEARCH = 40
FILES_TO_READ = 2000  # in a repository with more, git searches faster


@dataclass
class Memory:
    """Outlasts one run of the gate, where the process does."""

    imports: dict[str, tuple[object, tuple[str, ...]]] = field(default_factory=dict)  # with the file's stamp
    searches: int = 0


@lru_cache(maxsize=8)
def _memory_of(folder: Path) -> Memory:
    return Memory()


class ImportGraph:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._memory = _memory_of(project.folder)

    def importers(self, paths: Collection[str]) -> Trail:
        """Reads only the files that a search finds the modules' names in."""
        modules = list(filter(self.project.speaks, paths))
        self._memory.searches += 1
        if self._memory.searches > SEARCHES or len(modules) > MODULES_IN_A_SEARCH:
            return self.all_importers(modules)
        return self._importers_in(self._index(self._candidates(modules)), modules)

    def all_importers(self, paths: Collection[str]) -> Trail:
        """Reads the whole project, once."""
        return self._importers_in(self._whole_index, paths)

    def dependants(
        self, paths: Iterable[str], step: Callable[[Collection[str]], Trail] | None = None
    ) -> Trail:
        return walk(paths, step or self.importers)

    def containing(self, words: Collection[str]) -> dict[str, str] | None:
        """The text of each source that has one of these words, and of some that have it inside another.

        None if there are too many to read.
        """
        project, wanted = self.project, [word.encode() for word in words]
        if len(project.tree.files) > FILES_TO_READ:
            if len(found := self._search(words, project.root)) > FILES_TO_READ:
                return None
            files = self._own(found)
        else:
            files = {file for file, data in self._contents.items() if any(map(data.__contains__, wanted))}
        return {file: decode(project.tree.read(file)) for file in sorted(files) if project.owns(file)}

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        tree, found = self.project.tree, {}
        for file in filter(self.project.speaks, tree.files):
            with suppress(Error):  # whichever check reads it says what is wrong
                found[file] = tree.read(file)
        return found

    @cached_property
    def _whole_index(self) -> dict[str, list[str]]:
        return self._index(self.project.sources)

    def _index(self, files: Iterable[str]) -> dict[str, list[str]]:
        index = defaultdict(list)
        for file in files:
            for name in self.imports_of(file):
                index[name].append(file)
        return index

    def imports_of(self, file: str) -> tuple[str, ...]:
        tree = self.project.tree
        now = settled_stamp(f"{tree.root}/{file}")
        then, names = self._memory.imports.get(file, (None, ()))
        if now is None or now != then:
            names = tuple(map(sys.intern, imported_by(file, tree.text(file))))
            self._memory.imports[file] = (now, names)
        return names

    def _importers_in(self, index: dict[str, list[str]], paths: Collection[str]) -> Trail:
        return {
            file: path
            for path in paths
            for name in names_of(self.project, path)
            for file in index.get(name, ())
            if file != path
        }

    def _candidates(self, paths: Collection[str]) -> set[str]:
        words = {posixpath.basename(place_of(path)) for path in paths}
        found = self._search(words, self.project.root) if words else set()
        for place in map(place_of, paths):
            if (self.project.tree.root / place).is_dir():  # each file in a package depends on it
                found.update(file for file in self.project.sources if within(file, place))
        return self._own(found)

    def _own(self, found: Iterable[str]) -> set[str]:
        return {file for file in found if self.project.owns(file) and not self._is_installed(file)}

    def _search(self, words: Iterable[str], folder: str) -> set[str]:
        start = self.project.tree.root / folder
        if not start.is_dir():
            return set()
        # Without the index, the search also sees untracked files and works outside a repository.
        command = ["git", "grep", "--no-index", "--exclude-standard", "--no-full-name", "--no-color", "-lzFw"]
        files = ["*.py", "*.pyi", ":(exclude).venv", ":(exclude)venv"]
        patterns = os.fsencode("".join(f"{word}\n" for word in words))
        env = {"GIT_LITERAL_PATHSPECS": None, "LC_ALL": "C"}
        output = run_program([*command, "-f", "-", "--", *files], start, stdin=patterns, env=env, ok=(0, 1))
        return {posixpath.normpath(f"{folder}/{name}") for name in output.stdout.split("\0")[:-1]}

    def _is_installed(self, path: str) -> bool:
        return any(self.project.tree.exists(f"{folder}/pyvenv.cfg") for folder in folders_above(path)[:-1])
