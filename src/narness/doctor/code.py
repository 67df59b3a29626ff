"""How much of the repository's code the gate can check."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from narness.doctor.diagnosis import Diagnosis
from narness.gate import overview
from narness.system.errors import Error


def rows(folder: Path) -> list[overview.Row]:
    with suppress(Error):  # a configuration that does not load has a diagnosis of its own
        return overview.of_moments(folder, "gate")[0]
    return []


def examine(found: Sequence[overview.Row]) -> Iterator[Diagnosis]:
    if overview.is_mostly_unchecked(found):
        unread = [each for each in found if each.unread and not each.is_accepted]
        number, total = sum(each.unread for each in unread), sum(each.files for each in found)
        languages = ", ".join(each.language for each in unread)
        why = f"no check reads {number:,} of the {total:,} files of code: {languages}"
        fix = "install the tools that cannot run" if all(each.failing for each in unread) else overview.ADVICE
        yield Diagnosis("warning", "the repository", "code-unchecked", why, fix)
