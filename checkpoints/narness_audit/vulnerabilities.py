"""From lock files and a tool's advisories to findings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from narness.api import Advisory, Auditor, Dependency, Ecosystem, Finding, Job, Project, Release, Skip, count


class Vulnerabilities:
    """The checkpoint's engine."""

    def plan(self, check: Auditor, job: Job[Project]) -> str:
        return ", ".join(check.lock_files(job))

    def run(self, check: Auditor, job: Job[Project]) -> Iterator[Finding]:
        pins = self._pins(check, job)
        found: dict[Release, list[Advisory]] = defaultdict(list)
        for release, advisory in check.advisories(job, sorted(pins)):
            found[release].append(advisory)
        job.notes.insert(0, f"{count(len(pins), 'package')} audited")
        for release, advisories in found.items():
            for advisory in _distinct(advisories):
                for dependency in pins[release].values():
                    yield self._finding(check.ecosystem, dependency, release, advisory)

    def _pins(self, check: Auditor, job: Job[Project]) -> dict[Release, dict[str, Dependency]]:
        """Each exact release, with its first entry in each lock file."""
        paths = check.lock_files(job)
        pins: dict[Release, dict[str, Dependency]] = {}
        loose: dict[str, set[str]] = {}
        for entry in (entry for path in paths for entry in check.ecosystem.read(job.tree, path)):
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

    def _finding(
        self, ecosystem: Ecosystem, entry: Dependency, release: Release, advisory: Advisory
    ) -> Finding:
        aliases = f" (also {', '.join(advisory.aliases)})" if advisory.aliases else ""
        if fixed := _fix_after(advisory, release.version, ecosystem):
            how = ecosystem.upgrade(entry.path, release, fixed)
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


def _fix_after(advisory: Advisory, version: str, ecosystem: Ecosystem) -> str | None:
    """The nearest safe version. A fix in an older line of releases is no upgrade."""
    later = (
        fix for fix in advisory.fixed if fix != version and ecosystem.order(fix) >= ecosystem.order(version)
    )
    return min(later, key=ecosystem.order, default=None)


def _distinct(advisories: Iterable[Advisory]) -> list[Advisory]:
    """One advisory for each flaw, however many databases have named it."""
    groups: list[list[Advisory]] = []
    for advisory in advisories:
        same = [group for group in groups if any(advisory.names & other.names for other in group)]
        groups = [group for group in groups if group not in same]
        groups.append([advisory, *(other for group in same for other in group)])
    return sorted(map(_merge, groups), key=lambda advisory: advisory.id)


def _merge(group: list[Advisory]) -> Advisory:
    # The language's own database names it, so that a waiver holds under every tool.
    group = sorted(group, key=lambda advisory: (advisory.id.startswith(("GHSA-", "CVE-")), advisory.id))
    return Advisory(
        group[0].id,
        aliases=tuple(sorted({name for advisory in group for name in advisory.names} - {group[0].id})),
        summary=min((advisory.summary for advisory in group if advisory.summary), key=len, default=""),
        fixed=tuple(fix for advisory in group for fix in advisory.fixed),
        informational=all(advisory.informational for advisory in group),
    )
