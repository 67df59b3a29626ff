"""The files that can see what a change did to its modules' names.

A file sees a name if it writes it. What the file defines with that name has then changed too, and so on.
Where that cannot be followed, or leads to many files, all that import the change are taken.
"""

import posixpath
import re
from collections.abc import Collection, Iterator
from functools import cached_property

from narness.api import Change, Edit
from narness.languages.python.graph import ImportGraph
from narness.languages.python.imports import imports_from
from narness.languages.python.project import PythonProject
from narness.languages.python.tools.compile import interface
from narness.languages.python.tools.compile.interface import EVERYTHING, EXPORTS, Name

Changed = set[tuple[str, Name]]  # each with the module that has it

MOST_FILES = 40  # past which following the names takes longer than checking every importer
STAR = "import *"
IMPORTED_MODULE = re.compile(r"^[ \t]*(?:from|import) +([\w.]+)", re.MULTILINE)


class Untraceable(Exception):
    """Any importer may see the change."""


def reached_by(change: Change, project: PythonProject) -> set[str]:
    changed = {
        (path, name)
        for edit in change.values()
        for path in {edit.path, edit.old_path or edit.path}
        if project.speaks(path)
        for name in _changed_names(edit)
    }
    search = _Search(project, {path for path, _ in changed})
    try:
        return search.follow(changed)
    except Untraceable:
        return search.importers


def _changed_names(edit: Edit) -> set[Name]:
    if edit.deleted or edit.old_path != edit.path:
        return {EVERYTHING}
    names = interface.changed_names(edit.before, edit.after)
    if posixpath.basename(edit.path).startswith("__init__."):  # importing a submodule binds it in its package
        before, after = (set(IMPORTED_MODULE.findall(text)) for text in (edit.before, edit.after))
        names.update(Name(word) for module in before ^ after for word in module.split(".") if word)
    return names


class _Search:
    def __init__(self, project: PythonProject, edited: Collection[str]) -> None:
        self._project = project
        self._edited = edited
        self._graph = ImportGraph(project)

    @cached_property
    def importers(self) -> set[str]:
        """Transitive, because a re-export or an inferred type carries a change further."""
        return self._project.importers(self._edited, transitive=True)

    def follow(self, changed: Changed) -> set[str]:
        reached: set[str] = set()
        done: Changed = set()
        while pending := changed - done:
            if any(name == EVERYTHING for _, name in pending):
                raise Untraceable
            done |= pending
            texts = self._graph.containing({STAR, *(name.word for _, name in pending)})
            if texts is None:
                raise Untraceable
            seen = {}
            for file, text in texts.items():
                changed |= {(file, name) for name in self._passed_on(file, text, pending)}
                if words := self._seen_in(file, text, pending):
                    seen[file] = words
                self._expect_no_protocol(text, {name.word for _, name in pending})
            if len(reached := reached | seen.keys()) > MOST_FILES:
                raise Untraceable
            changed |= {(file, name) for file in seen for name in _built_on(texts[file], seen[file])}
        return reached

    def _passed_on(self, file: str, text: str, changed: Changed) -> Iterator[Name]:
        """A star import binds names without writing them."""
        for module, name in changed if STAR in text else ():
            if not name.is_member and self._imports(file, module, "*"):
                yield name

    def _seen_in(self, file: str, text: str, changed: Changed) -> set[str]:
        seen = set()
        for module, (word, is_member) in changed:
            if word not in text or word in seen or not (places := _places(word, text)):
                continue
            if file == module or (not is_member and self._imports(file, module, word)):
                seen.add(word)
                continue
            may_see = is_member or any(text[max(at - 200, 0) : at].rstrip().endswith(".") for at in places)
            if may_see and (
                self._imports(file, module, "") or file in self._edited or file in self.importers
            ):
                seen.add(word)
        return seen

    def _imports(self, file: str, module: str, name: str) -> bool:
        return imports_from(self._project, self._graph.imports_of(file), module, name)

    def _expect_no_protocol(self, text: str, words: Collection[str]) -> None:
        """Code that hands over an object or a module for a protocol writes none of its members' names."""
        if "Protocol" in text and any(word in text for word in words):
            found = interface.mentioning(text, ["Protocol"])
            if found is None or any(each.is_required and each.name in words for each in found):
                raise Untraceable


def _built_on(text: str, words: Collection[str]) -> Iterator[Name]:
    """The names that a module defines with any of these words."""
    if (found := interface.mentioning(text, words)) is None:
        raise Untraceable
    for each in found:
        is_candidate = each.name not in ("", EXPORTS) and any(_places(word, each.text) for word in words)
        if is_candidate and not each.words().isdisjoint(words):
            yield interface.name_for(each)


def _places(word: str, text: str) -> list[int]:
    """Where it stands as a whole word. A regex that starts with `\\b` would be many times slower."""
    starts = (found.start() for found in re.finditer(rf"{re.escape(word)}\b", text))
    return [at for at in starts if not (at and f"_{text[at - 1]}".isidentifier())]
