"""mypy trusts its cache for a file of the same size, written in the same second. An agent is that fast."""

import json
import shutil
from pathlib import Path
from posixpath import basename

from narness.api import Job, PythonProject, stamp

Ledger = dict[str, list[list[int]]]  # for each file, every stamp that mypy may have seen in its latest second


def trustworthy(job: Job[PythonProject]) -> Path:
    """The folder for mypy's cache, emptied if mypy could mistake a file for an earlier version of it."""
    cache, record = job.scratch / "cache", job.scratch / "stamps.json"
    seen = _read(record)
    ledger: Ledger = {}
    mistakable = seen is None
    for path in job.project.sources:
        if now := list(stamp(job.tree.root / path)):
            rivals = [
                old for old in (seen or {}).get(path, []) if old != now and _second(old) == _second(now)
            ]
            twins = [old for old in rivals if _size(old) == _size(now)]
            mistakable = mistakable or bool(twins)
            ledger[path] = [now, *(old for old in rivals if old not in twins)]
    if mistakable or _moved(seen or {}, ledger):
        shutil.rmtree(cache, ignore_errors=True)
    if ledger != seen:
        record.write_text(json.dumps(ledger))
    return cache


def _moved(before: Ledger, after: Ledger) -> bool:
    """For a module that moved and kept its name, mypy would replay the errors under the old path."""
    gone = {basename(path) for path in before.keys() - after.keys()}
    return any(basename(path) in gone for path in after.keys() - before.keys())


def _read(record: Path) -> Ledger | None:
    try:
        return dict(json.loads(record.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def _size(stamped: list[int]) -> int:
    return stamped[0]


def _second(stamped: list[int]) -> int:
    return stamped[1] // 10**9
