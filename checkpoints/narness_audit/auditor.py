"""What every audit tool's check has in common."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from narness.api import Check, Finding, Job, Project, Skip, count, matches
from narness_audit.advisory import Advisory, distinct
from narness_audit.locks import Dependency, Ecosystem, Release


class Auditor(Check[Project]):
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

    def plan(self, job: Job[Project]) -> str:
        return ", ".join(self.lock_files(job))

    def run(self, job: Job[Project]) -> Iterator[Finding]:
        pins = self._pins(job)
        found: dict[Release, list[Advisory]] = defaultdict(list)
        for release, advisory in self.advisories(job, sorted(pins)):
            found[release].append(advisory)
        job.notes.insert(0, f"{count(len(pins), 'package')} audited")
        for release, advisories in found.items():
            for advisory in distinct(advisories):
                for dependency in pins[release].values():
                    yield self._finding(dependency, release, advisory)

    def lock_files(self, job: Job[Project]) -> list[str]:
        fast, names = job.form == "fast", self.ecosystem.files or job.project.lock_files
        paths = [path for path in (job.files if fast else job.project.files) if matches(names, path)]
        if not paths:
            raise Skip("no lock file changed" if fast else "the project has no lock file")
        return paths

    def _pins(self, job: Job[Project]) -> dict[Release, dict[str, Dependency]]:
        """Each exact release, with its first entry in each lock file."""
        paths = self.lock_files(job)
        pins: dict[Release, dict[str, Dependency]] = {}
        loose: dict[str, set[str]] = {}
        for entry in (entry for path in paths for entry in self.ecosystem.read(job.tree, path)):
            if entry.version:
                pins.setdefault(Release(entry.name, entry.version), {}).setdefault(entry.path, entry)
            else:
                loose.setdefault(entry.path, set()).add(entry.name)
        if not pins:
            raise Skip(f"no exact release of a published package in {', '.join(paths)}")
        for path, names in loose.items():
            listed = ", ".join(sorted(names)[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
            job.notes.append(f"not audited, since {path} pins no published release: {listed}")
        return pins

    def _finding(self, entry: Dependency, release: Release, advisory: Advisory) -> Finding:
        aliases = f" (also {', '.join(advisory.aliases)})" if advisory.aliases else ""
        if fixed := advisory.fix_after(release.version):
            how = self.ecosystem.upgrade(entry.path, release, fixed)
            fix = f"upgrade {release.name} to {fixed} or later: {how}"
        else:
            fix = (
                f"no later version has a fix: replace {release.name}, or waive {advisory.id} under [[allow]]"
            )
        return Finding(
            entry.path,
            entry.line,
            advisory.id,
            why=f"{release.name} {release.version}: {advisory.headline}{aliases}",
            fix=fix,
            severity="warning" if advisory.informational else "error",
            identity=release.name,  # a move between two affected versions brings nothing new
        )


def configured_folder(job: Job[Project], path: str) -> Path:
    """From the work tree, since a snapshot lacks what git ignores."""
    return job.tree.home / os.path.expanduser(path)
