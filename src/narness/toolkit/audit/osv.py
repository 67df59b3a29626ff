"""osv-scanner, for any ecosystem."""

import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from narness.model.job import Job
from narness.model.project import Project
from narness.system.errors import Error, Unavailable
from narness.system.files import stamp
from narness.toolkit.audit.advisory import Advisory
from narness.toolkit.audit.auditor import Auditor, configured_folder
from narness.toolkit.audit.locks import Release
from narness.toolkit.audit.service import OSV_URL, expect_answer

DATABASE_VARIABLE = "OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY"
# Exit 127 is any failure at all. 403 is how a firewall refuses.
SERVICE_FAILURE = re.compile(r'max retries exceeded.{0,200}|client error: status="(403|429)[^"]*"')


class OsvScanner(Auditor):
    tool = "osv-scanner"
    install = "conda install -c conda-forge osv-scanner"
    settings = ("osv-scanner.toml",)

    def inputs(self, job: Job[Project]) -> object:
        return stamp(self._archive(job)) if job.options.offline else ()

    def advisories(
        self, job: Job[Project], releases: Sequence[Release]
    ) -> Iterator[tuple[Release, Advisory]]:
        if job.options.offline:
            _expect_advisories(self._archive(job))
        else:
            expect_answer(OSV_URL)
        for source in self._scan(job, releases)["results"]:
            for entry in source["packages"]:
                release = Release(entry["package"]["name"], entry["package"]["version"])
                for record in entry.get("vulnerabilities", ()):
                    yield release, self._advisory(record, release.name)

    def _scan(self, job: Job[Project], releases: Sequence[Release]) -> Any:
        packages = [{"package": {**r._asdict(), "ecosystem": self.ecosystem.osv_name}} for r in releases]
        listing = job.temp / "releases.json"
        listing.write_text(json.dumps({"results": [{"packages": packages}]}))
        output = job.run(
            job.tool,
            *("scan", "source", "--format=json", "--verbosity=error", f"--lockfile=osv-scanner:{listing}"),
            *(f"--config={job.tree.root / path}" for path in job.project.nearest(self.settings)[:1]),
            *(["--offline"] if job.options.offline else []),
            env={DATABASE_VARIABLE: str(_cache(job))},
            ok=None,
        )
        if output.code not in (0, 1):  # it prints an empty report even then
            if failure := SERVICE_FAILURE.search(output.stderr):
                raise Unavailable(f"the OSV service failed: {failure[0]}")
            raise output.failure()
        return output.json()

    def _advisory(self, record: dict[str, Any], name: str) -> Advisory:
        package = (self.ecosystem.osv_name, _loosely(name))
        affected = [
            entry
            for entry in record.get("affected", ())
            if "package" in entry
            and (entry["package"]["ecosystem"], _loosely(entry["package"]["name"])) == package
        ]
        ranges = [span for entry in affected for span in entry.get("ranges", ()) if span["type"] != "GIT"]
        return Advisory(
            record["id"],
            aliases=tuple(record.get("aliases", ())),
            summary=record.get("summary") or record.get("details", ""),
            fixed=tuple(event["fixed"] for span in ranges for event in span["events"] if "fixed" in event),
            informational=any(entry.get("database_specific", {}).get("informational") for entry in affected),
        )

    def _archive(self, job: Job[Project]) -> Path:
        return _cache(job) / "osv-scanner" / self.ecosystem.osv_name / "all.zip"


def _expect_advisories(archive: Path) -> None:
    """osv-scanner finds every package clean in an empty database."""
    from zipfile import BadZipFile, ZipFile

    advice = "get one with osv-scanner's --download-offline-databases"
    try:
        with ZipFile(archive) as records:
            if not records.namelist():
                raise Unavailable(f"the local database {archive} holds no advisory: {advice}")
    except FileNotFoundError:
        raise Unavailable(f"no local database at {archive}: {advice}") from None
    except (OSError, BadZipFile) as error:
        raise Error(f"cannot read the local database {archive} ({error}): {advice}") from None


def _cache(job: Job[Project]) -> Path:
    """The configured folder, or else the one that osv-scanner would choose."""
    usual = "~/Library/Caches" if sys.platform == "darwin" else os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return configured_folder(job, job.options.osv_database or os.environ.get(DATABASE_VARIABLE) or usual)


def _loosely(name: str) -> str:
    return name.lower().replace("_", "-").replace(".", "-")
