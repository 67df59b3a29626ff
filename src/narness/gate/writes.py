"""Whether anybody wrote to the work tree or the index while they were being checked."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from narness.gate.worktree import WorkTree
from narness.system.errors import Error
from narness.system.files import stamp


class WriteDetector:
    """Make it before the checks start, and ask it after they have ended."""

    def __init__(self, work: WorkTree, paths: Iterable[str]) -> None:
        self._before = work
        self._key = work.key
        # These tell of a file that was written and then put back.
        self._stamps = {file: stamp(file) for file in (f"{work.root}/{path}" for path in paths)}

    @cached_property
    def _after(self) -> WorkTree:
        return WorkTree(self._before.repository, self._before.by_products)

    @property
    def index_is_unchanged(self) -> bool:
        return self._after.entries == self._before.entries

    def changed_ignored_files(self) -> set[str]:
        """Those that were written, made or removed."""
        before, after = self._before.input_stamps, self._after.input_stamps
        return {path for path in {*before, *after} if before.get(path) != after.get(path)}

    @cached_property
    def files_are_unchanged(self) -> bool:
        with suppress(Error, OSError):
            return self._after.key == self._key and all(stamp(f) == was for f, was in self._stamps.items())
        return False
