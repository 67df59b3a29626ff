"""mypy trusts its cache for a file of the same size, written in the same second. An agent is that fast."""

import json
import shutil
from pathlib import Path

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
    if mistakable:
        shutil.rmtree(cache, ignore_errors=True)
    if ledger != seen:
        record.write_text(json.dumps(ledger))
    return cache


def _read(record: Path) -> Ledger | None:
    try:
        return dict(json.loads(record.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def _size(stamped: list[int]) -> int:
    return stamped[0]


def _second(stamped: list[int]) -> int:
    return stamped[1] // 10**9
