"""Python's ecosystem, and pip-audit."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any

from packaging.version import InvalidVersion, Version

from narness.api import (
    OSV_URL,
    Advisory,
    Auditor,
    Ecosystem,
    Error,
    Job,
    OsvScanner,
    Project,
    Release,
    Unavailable,
    expect_answer,
    rounds,
)
from narness.languages.python import locks

UPGRADES = {
    "uv.lock": "uv lock --upgrade-package",
    "poetry.lock": "poetry update --lock",
    "pdm.lock": "pdm update --no-sync",
    "Pipfile.lock": "pipenv upgrade",
}
# pip-audit reports most failures of its service by a traceback.
SERVICE_FAILURE = re.compile(r"^requests\.exceptions\.\w+: (.*)|(Could not connect to .*)", re.MULTILINE)


def _upgrade(path: str, release: Release, fixed: str) -> str:
    if command := UPGRADES.get(posixpath.basename(path)):
        return f"run `{command} {release.name}`"
    return f"pin `{release.name}=={fixed}` here, or in the file that this one is generated from"


def _order(version: str) -> Version:
    """A pre-release comes before its release."""
    try:
        return Version(version)
    except InvalidVersion:
        return Version("0")


PYTHON = Ecosystem("python", "PyPI", locks.read, _upgrade, order=_order)


class PipAudit(Auditor):
    tool = "pip-audit"
    packages = ("pip-audit",)

    def inputs(self, job: Job[Project]) -> object:
        return _url(job)

    def advisories(
        self, job: Job[Project], releases: Sequence[Release]
    ) -> Iterator[tuple[Release, Advisory]]:
        if job.options.offline:
            raise Unavailable("pip-audit has no local database: install osv-scanner to audit offline")
        expect_answer(_url(job))
        for versions in rounds(releases):
            audited = self._ask(job, versions)
            for name, version in versions.items():
                if name not in audited:
                    raise Error(f"pip-audit left {name} {version} out of its report")
                for flaw in audited[name]:
                    aliases, fixed = tuple(flaw["aliases"]), tuple(flaw["fix_versions"])
                    yield Release(name, version), Advisory(flaw["id"], aliases, flaw["description"], fixed)

    def _ask(self, job: Job[Project], versions: dict[str, str]) -> dict[str, Any]:
        pins = job.temp / "pins.txt"
        pins.write_text("".join(f"{name}=={version}\n" for name, version in versions.items()), "utf-8")
        output = job.run(
            job.tool,
            *(f"--requirement={pins}", "--no-deps", "--disable-pip"),  # so it installs and builds nothing
            *("--vulnerability-service=osv", f"--osv-url={_url(job)}", f"--cache-dir={job.scratch}"),
            *("--strict", "--format=json", "--desc=on", "--aliases=on", "--progress-spinner=off"),
            env={"PIP_AUDIT_OUTPUT": None},
            ok=(0, 1),
        )
        if not output.raw and (failure := SERVICE_FAILURE.search(output.stderr)):
            raise Unavailable(f"the OSV service failed: {failure[1] or failure[2]}")
        return {package["name"]: package["vulns"] for package in output.json()["dependencies"]}


def _url(job: Job[Project]) -> str:
    return job.options.pip_audit_url or os.environ.get("PIP_AUDIT_OSV_URL") or OSV_URL


CHECKS = [OsvScanner(PYTHON), PipAudit(PYTHON)]
