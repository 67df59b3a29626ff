"""A change taken apart into its tests and its source, so that either can be put back as the base had it."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Generic

from narness.api import Dialect, Edit, Job, P, Side, matches, tokens
from narness_test_discipline.replay.additions import only_adds
from narness_test_discipline.replay.dependencies import dependencies

Files = dict[str, bytes | None]

RAISES = re.compile(r"\b(raise|throw|Err|panic|assert\w*|bail)\b")


@dataclass(frozen=True)
class Part:
    """An edit, with the side of the project that it is on."""

    edit: Edit
    side: Side


@dataclass(frozen=True)
class Revision:
    """The lines that a piece of the tests lost and gained."""

    path: str
    lost: list[str]
    gained: list[str]


class Versions(Generic[P]):
    def __init__(self, job: Job[P], dialect: Dialect[P]) -> None:
        self._project = job.project
        self._dialect = dialect
        self._parts = [Part(edit, self._side(edit)) for edit in job.whole_change.values()]

    # What changed

    @cached_property
    def test_edits(self) -> list[Edit]:
        return [part.edit for part in self._parts if self._changes_tests(part)]

    @cached_property
    def source_edits(self) -> list[Edit]:
        """The edits to the source, beyond comments and layout. A file that is not code may be its data."""
        return [part.edit for part in self._parts if self._changes_source(part)]

    @cached_property
    def revisions(self) -> list[Revision]:
        """One for each of `test_edits`, without what the edit did to source in the same file."""
        parts = (part for part in self._parts if part.edit in self.test_edits)
        return [revision(part.edit.path, *self._test_texts(part)) for part in parts]

    @property
    def only_adds_tests(self) -> bool:
        """Whether the base's tests are all still there, and do what they did."""
        return all(self._only_adds(part) for part in self._parts if part.edit in self.test_edits)

    @property
    def dependencies_changed(self) -> bool:
        """Whether the base's source may no longer run, since its packages or builds are gone."""
        if any(self._dialect.is_prebuilt(self._project, edit.path) for edit in self.source_edits):
            return True
        patterns = (*self._project.manifests, *self._project.lock_files)
        edits = (edit for edit in self.source_edits if matches(patterns, edit.path))
        return any(
            dependencies(edit.path, edit.before) != dependencies(edit.path, edit.after) for edit in edits
        )

    def changes_only_types(self, edit: Edit) -> bool:
        if edit.deleted or edit.old_path not in (None, edit.path) or not self._project.speaks(edit.path):
            return False
        texts = (self._dialect.without_types(self._project, edit.path, t) for t in (edit.before, edit.after))
        before, after = (self._behaviour(edit, text) for text in texts)
        return before == after

    @cached_property
    def vanished(self) -> set[str]:
        """The names and strings that the source lost, other than its error messages."""
        before: set[str] = set()
        after: set[str] = set()
        for part in self._parts:
            edit = part.edit
            if part.side != "tests" and self._project.speaks(edit.path):
                error_lines = "\n".join(filter(RAISES.search, edit.before.split("\n")))
                words = self._words(part, edit.old_path, edit.before)
                before |= {word for word in words if word.isidentifier() or word not in error_lines}
                after |= self._words(part, None if edit.deleted else edit.path, edit.after)
        return {word.strip("\"'") for word in before} - {word.strip("\"'") for word in after}

    # The files that turn the changed tree into another

    def base_tests(self) -> Files:
        files: Files = {}
        for part in self._parts:
            edit = part.edit
            if part.side == "tests":
                files |= _undone(edit)
            elif edit in self.test_edits:
                files[edit.path] = self._splice(edit, edit.after, edit.before).encode() or None
        return files

    def base_source(self) -> Files:
        files: Files = {}
        for part in self._parts:
            edit = part.edit
            if part.side != "tests" and (edit in self.source_edits or edit.old_path != edit.path):
                files |= _undone(edit)
                if edit.old_path and edit in self.test_edits:
                    files[edit.old_path] = self._splice(edit, edit.before, edit.after).encode()
        return files

    def base(self) -> Files:
        return {path: content for part in self._parts for path, content in _undone(part.edit).items()}

    def _side(self, edit: Edit) -> Side:
        """A test that was moved out of the runner's sight is still a test."""
        paths = filter(self._project.owns, filter(None, (edit.path, edit.old_path)))
        sides = [self._dialect.side(self._project, edit, path) for path in paths]
        return "tests" if "tests" in sides else next(iter(sides), "source")

    def _changes_tests(self, part: Part) -> bool:
        edit = part.edit
        if part.side != "both":
            return part.side == "tests" and self._differs(edit)
        if edit.deleted and self._project.speaks(edit.path):
            return False  # its tests went with their subject
        before, after = self._test_texts(part)
        return before != after

    def _test_texts(self, part: Part) -> tuple[str, str]:
        """Returns a file before and after, with the same source in both if it holds source too."""
        edit = part.edit
        if part.side != "both":
            return edit.before, edit.after
        return self._splice(edit, edit.after, edit.before), self._splice(edit, edit.after, edit.after)

    def _only_adds(self, part: Part) -> bool:
        project, edit = self._project, part.edit
        if edit.deleted or edit.old_path not in (None, edit.path) or not project.speaks(edit.path):
            return False
        if not self._dialect.reader.read(project, edit.path, edit.after):
            return False  # a helper, which the runner may load for every test
        return only_adds(project, self._dialect, edit.path, *self._test_texts(part))

    def _changes_source(self, part: Part) -> bool:
        edit = part.edit
        if part.side != "both":
            return part.side == "source" and self._differs(edit)
        old, new = (self._splice(edit, text, edit.before) for text in (edit.before, edit.after))
        return self._behaviour(edit, old) != self._behaviour(edit, new)

    def _differs(self, edit: Edit) -> bool:
        if edit.deleted or edit.old_path != edit.path or not self._project.speaks(edit.path):
            return True
        return self._behaviour(edit, edit.before) != self._behaviour(edit, edit.after)

    def _behaviour(self, edit: Edit, text: str) -> object:
        return self._project.behaviour(edit.path, text) if self._project.speaks(edit.path) else text

    def _splice(self, edit: Edit, source: str, tests: str) -> str:
        return self._dialect.splice(self._project, edit.path, source, tests)

    def _words(self, part: Part, path: str | None, text: str) -> set[str]:
        if not path:
            return set()
        source = self._splice(part.edit, text, "") if part.side == "both" else text
        return {*re.findall(r"\w+", path), *tokens(self._project.parse(path, source))}


def revision(path: str, before: str, after: str) -> Revision:
    old, new = (Counter(filter(None, map(str.strip, text.split("\n")))) for text in (before, after))
    return Revision(path, list((old - new).elements()), list((new - old).elements()))


def _undone(edit: Edit) -> Files:
    return {edit.path: None, edit.old_path: edit.read_old()} if edit.old_path else {edit.path: None}
