"""Keeping Python's compiled files out of the tree, and never trusting a stale one."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from narness.api import Job
from narness.languages.python.project import PythonProject

DOUBTFUL_SECONDS = 2


def private_bytecode(job: Job[PythonProject]) -> dict[str, str | None]:
    """The variables that make a run compile into the job's own cache."""
    cache = job.scratch / "bytecode"
    temporary = _mirror(cache, Path(tempfile.gettempdir()).resolve())
    for leftover in (*temporary.glob("narness-*"), *temporary.glob("pytest-of-*")):
        shutil.rmtree(leftover, ignore_errors=True)
    _drop_doubtful(cache)
    return {
        "PYTHONPYCACHEPREFIX": str(cache),
        "PYTHONDONTWRITEBYTECODE": None,
        "NARNESS_BYTECODE": str(cache),
    }


def _drop_doubtful(cache: Path) -> None:
    """Python goes by a source's size and time in whole seconds, so it can miss a quick rewrite."""
    for folder, _, names in os.walk(cache):
        sources = Path("/") / Path(folder).relative_to(cache)
        for name in names:
            compiled, source = Path(folder, name), sources / f"{name.partition('.')[0]}.py"
            with suppress(FileNotFoundError, NotADirectoryError):
                if source.stat().st_ctime + DOUBTFUL_SECONDS > compiled.stat().st_mtime:
                    compiled.unlink()


def _mirror(cache: Path, folder: Path) -> Path:
    return cache / folder.relative_to("/")
