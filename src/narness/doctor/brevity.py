"""Compressions that were hardly worth it, and evals that have aged."""

from collections.abc import Iterator
from pathlib import Path

from narness.brevity.compress.backups import Backups
from narness.brevity.evals import snapshot
from narness.doctor.diagnosis import Diagnosis

WORTHWHILE = 0.1
FRESH_DAYS = 30


def examine(root: Path) -> Iterator[Diagnosis]:
    for file, saving in Backups(root).savings():
        if saving < WORTHWHILE and file.is_relative_to(root):
            name = file.relative_to(root)
            why = (
                f"compressing saved {saving:.1%}; `narness compress --restore {name}` brings back its backup"
            )
            yield Diagnosis("note", str(name), "small-saving", why)
    for file in snapshot.in_project(root):
        if (days := snapshot.read(file).days_old) > FRESH_DAYS:
            why = f"this snapshot is {days} days old; `narness evals run` collects a new one"
            yield Diagnosis("note", str(file.relative_to(root)), "old-snapshot", why)
