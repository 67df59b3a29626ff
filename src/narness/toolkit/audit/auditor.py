"""What every audit tool's check has in common."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from narness.model.check import EngineCheck
from narness.model.job import Job
from narness.model.project import Project
from narness.system.errors import Skip
from narness.system.globs import matches
from narness.toolkit.audit.advisory import Advisory
from narness.toolkit.audit.locks import Ecosystem, Release


class Auditor(EngineCheck[Project]):
    """narness reads the lock files, and asks the tool only about their exact releases.

    Given the files, the tools guess a version for a range, pass over what they cannot parse, and
    take the project's own packages for published ones of the same name.
    """

    checkpoint = "audit"
    default = True
    lifetime = 3600

    def __init__(self, ecosystem: Ecosystem) -> None:
        self.ecosystem = ecosystem
        self.language = ecosystem.language

    def advisories(
        self, job: Job[Project], releases: Sequence[Release]
    ) -> Iterable[tuple[Release, Advisory]]:
        """Raise Unavailable if there is no database or service to ask."""
        raise NotImplementedError

    def lock_files(self, job: Job[Project]) -> list[str]:
        fast, names = job.form == "fast", self.ecosystem.files or job.project.lock_files
        paths = [path for path in (job.files if fast else job.project.files) if matches(names, path)]
        if not paths:
            raise Skip("no lock file changed" if fast else "the project has no lock file")
        return paths


def configured_folder(job: Job[Project], path: str) -> Path:
    """From the work tree, since a snapshot lacks what git ignores."""
    return job.tree.home / os.path.expanduser(path)
