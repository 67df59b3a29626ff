"""What a run of the tests says nothing about, though it passes."""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence

from narness.api import Job, TestCase, stamp
from narness.languages.python.project import PythonProject

NATIVE = (".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".pyx", ".pxd", ".pxi", ".rs", ".f90", ".zig")
DEFINES_A_TEST = re.compile(r"^\s*(async )?def test\w*\(", re.M)


def report(
    job: Job[PythonProject], cases: Sequence[TestCase], extensions: Mapping[str, str], why_uncollected: str
) -> None:
    if not job.tier:
        job.pass_over(_uncollected(job, cases), why_uncollected)
    for name, file in _own(job, extensions).items():
        built = stamp(file)[1:2]
        newer = (
            path for path in job.files if path.endswith(NATIVE) and stamp(job.tree.home / path)[1:2] > built
        )
        why = f"the tests ran on `{name}` as it was built before this change; rebuild it: pip install -e ."
        job.pass_over(newer if job.change else (), why)


def _uncollected(job: Job[PythonProject], cases: Sequence[TestCase]) -> list[str]:
    """Changed test files, and any `tests.py`, which is where Django keeps tests and pytest does not look."""
    project, ran = job.project, {case.path for case in cases}
    changed = filter(project.holds_tests, job.sources if job.change else ())
    unusual = (path for path in project.sources if posixpath.basename(path) == "tests.py")
    candidates = [*changed, *(path for path in unusual if not project.holds_tests(path))]
    return [
        path
        for path in candidates
        if path not in ran and not project.stands_alone(path) and DEFINES_A_TEST.search(job.tree.text(path))
    ]


def _own(job: Job[PythonProject], extensions: Mapping[str, str]) -> dict[str, str]:
    """Those built in a checkout, or installed under the project's name."""
    own_name = re.sub(r"\W", "_", job.project.name or "").lower()
    checkouts = tuple(f"{each}/" for each in (job.tree.root, *job.tree.checkouts))
    found = {}
    for name, file in extensions.items():
        if name.partition(".")[0].strip("_").lower() == own_name or (
            file.startswith(checkouts) and "-packages/" not in file
        ):
            found[name] = os.path.realpath(file)
    return found
