"""mypy trusts its cache for a file of the same size, written in the same second. An agent is that fast."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from posixpath import basename

from narness.api import Error, Job, stamp
from narness.languages.python.project import PythonProject
from narness.languages.python.tools.compile import importable

Stamps = dict[str, list[list[int]]]  # for each file, every stamp that mypy may have seen in its latest second


def folder(job: Job[PythonProject]) -> Path:
    return job.scratch / "cache"


def mistakable(job: Job[PythonProject]) -> set[str]:
    """The files that mypy could take for earlier versions of them. Call it before mypy uses its cache."""
    record = job.scratch / "stamps.json"
    seen = _read(record)
    stamps: Stamps = {}
    for path in _modules(job):
        if now := list(stamp(job.tree.root / path)):
            earlier = (seen or {}).get(path, [])
            stamps[path] = [now, *(old for old in earlier if old != now and _second(old) == _second(now))]
    if seen is None or _moved(seen, stamps):
        shutil.rmtree(folder(job), ignore_errors=True)
    if stamps != seen:
        record.write_text(json.dumps(stamps))
    return {path for path, (now, *earlier) in stamps.items() if _size(now) in map(_size, earlier)}


def _modules(job: Job[PythonProject]) -> set[str]:
    """With those that git ignores, such as generated ones, unless there are too many to go through."""
    project, found = job.project, set(job.project.sources)
    with suppress(Error):
        files = importable.find([str(project.folder)], project.by_products).files
        found.update(map(job.path, filter(project.speaks, files)))
    return found


def _moved(before: Stamps, after: Stamps) -> bool:
    """For a module that moved and kept its name, mypy would replay the errors under the old path."""
    gone = {basename(path) for path in before.keys() - after.keys()}
    return any(basename(path) in gone for path in after.keys() - before.keys())


def _read(record: Path) -> Stamps | None:
    try:
        return dict(json.loads(record.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def _size(stamped: list[int]) -> int:
    return stamped[0]


def _second(stamped: list[int]) -> int:
    return stamped[1] // 10**9
