"""npm's ecosystem, and npm audit."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any

from narness.api import Advisory, Auditor, Ecosystem, Job, OsvScanner, Project, Release, Unavailable, rounds
from narness.languages.typescript import locks

UPGRADES = {
    "pnpm-lock.yaml": "`pnpm update --recursive {0}`",
    "yarn.lock": "`yarn up -R {0}` (in Yarn 1, `yarn upgrade {0}`)",
    "bun.lock": "`bun update {0}`",
}
FLAGS = (
    "--offline=false",  # offline, npm finds every package clean
    "--package-lock-only",
    "--package-lock=true",
    "--fetch-retries=0",
    "--fetch-timeout=30000",
    "--update-notifier=false",
)


def _upgrade(path: str, release: Release, fixed: str) -> str:
    command = UPGRADES.get(posixpath.basename(path), "`npm update {0}`").format(release.name)
    return f"run {command}; if it stays, raise or override the range that holds it back"


NPM = Ecosystem("typescript", "npm", locks.read, _upgrade)


class NpmAudit(Auditor):
    tool = "npm"
    install = "it comes with Node.js"
    settings = (".npmrc",)

    def advisories(
        self, job: Job[Project], releases: Sequence[Release]
    ) -> Iterator[tuple[Release, Advisory]]:
        if job.options.offline:
            raise Unavailable("npm audit has no local database: install osv-scanner to audit offline")
        for path in job.project.nearest(self.settings)[:1]:  # it may name the registry
            (job.temp / ".npmrc").symlink_to(job.tree.root / path)
        for versions in rounds(releases):
            for name, entry in self._ask(job, versions).items():
                for flaw in entry["via"]:
                    yield Release(name, versions[name]), _advisory(flaw, entry["fixAvailable"])

    def _ask(self, job: Job[Project], versions: dict[str, str]) -> Any:
        """About a project that has just these releases, so that any manager's lock file can be audited."""
        root = {"dependencies": versions}
        packages = {f"node_modules/{name}": {"version": version} for name, version in versions.items()}
        lock = {"lockfileVersion": 3, "packages": {"": root, **packages}}
        (job.temp / "package.json").write_text(json.dumps(root))
        (job.temp / "package-lock.json").write_text(json.dumps(lock))
        output = job.run(job.tool, "audit", "--json", *FLAGS, f"--prefix={job.temp}", cwd=job.temp, ok=(0, 1))
        report = output.json()
        if "vulnerabilities" in report:
            return report["vulnerabilities"]
        if "message" in report:
            raise Unavailable(f"the registry's audit service failed: {report['message']}")
        raise output.failure()


def _advisory(flaw: dict[str, Any], remedy: object) -> Advisory:
    """npm gives the affected range. If that has no first safe version, it may know a later one."""
    fixed = re.findall(r"<\s*(\d\S*)", flaw["range"])
    if not fixed and isinstance(remedy, dict):
        fixed = [remedy["version"]]
    named = re.search(r"GHSA(-\w{4}){3}", flaw.get("url") or "")
    return Advisory(named[0] if named else f"NPM-{flaw['source']}", (), flaw["title"], tuple(fixed))


CHECKS = [OsvScanner(NPM), NpmAudit(NPM)]
