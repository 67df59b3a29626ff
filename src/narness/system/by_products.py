"""The folders that tools make, which are no part of a change."""

import os
from pathlib import Path
from typing import NamedTuple


class ByProducts(NamedTuple):
    names: frozenset[str] = frozenset()  # globs
    environment_marks: frozenset[str] = frozenset()

    def is_environment(self, folder: Path) -> bool:
        return any(os.path.exists(folder / mark) for mark in self.environment_marks)
