"""Whether what a test asked about went out of the source in the same change."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Generic

from narness.api import Job, P, Pair

DEFINITION = re.compile(
    r"\b(?:def|class|fn|func(?: \(.*?\))?|function|struct|enum|trait|type|interface|mod|macro_rules!) (\w+)"
    r"|\bself\.(\w+) *[:=][^=]|^[ \t]*(?:pub |export |const |static )*(\w+)\??(?::| =) "
    r"|['\"](\w[\w-]{3,})['\"]",
    re.M,
)
# What a test calls, reads from an object, passes by keyword or spells out. Its own variables do not count.
USE = re.compile(r"(\w+) ?!? ?[({]|[.:] ?(\w+)|[(,] ?(\w+) ?=(?! ?=)|\b([A-Z]\w+)|['\"] ?([\w-]+) ?['\"]")


class Subjects(Generic[P]):
    def __init__(self, job: Job[P]) -> None:
        self._job = job

    def went_with(self, pair: Pair) -> bool:
        """Whether the code that a test lost uses a name that the change removed from the source."""
        return not self._vanished.isdisjoint(_groups(USE, lost_code(pair)))

    @cached_property
    def _vanished(self) -> set[str]:
        project, defined, left = self._job.project, set[str](), set[str]()
        for edit in self._job.whole_change.values():
            if project.speaks(edit.path) and not project.is_test(edit.old_path or edit.path):
                defined.update(_groups(DEFINITION, edit.before.partition("#[cfg(test)]")[0]))
            if project.speaks(edit.path):
                left.update(re.findall(r"\w+", edit.after), re.findall(r"[\w-]+", edit.after))
        return defined - left


def lost_code(pair: Pair) -> str:
    """Returns all of a test that is gone, or else the assertion or the case that it lost."""
    return " ".join((*pair.old.body, *pair.old.cases)) if pair.verdict == "gone" else pair.was


def _groups(pattern: re.Pattern[str], text: str) -> Iterator[str]:
    return (found[found.lastindex or 0] for found in pattern.finditer(text))
