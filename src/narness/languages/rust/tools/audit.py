"""Rust's ecosystem, and cargo-audit."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from narness.api import (
    Advisory,
    Auditor,
    Dependency,
    Ecosystem,
    Job,
    OsvScanner,
    Project,
    Release,
    Tree,
    Unavailable,
    configured_folder,
    package_tables,
    stamp,
)
from narness.languages.rust.toolchain import cargo_home

DEFAULT_REGISTRY = re.compile(r"(registry|sparse)\+.*\bcrates\.io\b")
NO_DATABASE = re.compile(r"couldn't fetch advisory database.*|error loading advisory database: I/O.*")


def _read(tree: Tree, path: str) -> Iterator[Dependency]:
    for line, package in package_tables(tree, path, "package"):
        if source := package.get("source"):
            version = package.get("version") if DEFAULT_REGISTRY.match(source) else None
            yield Dependency(path, line, package["name"], version)


def _upgrade(path: str, release: Release, fixed: str) -> str:
    command = f"cargo update -p {release.name}@{release.version} --precise {fixed}"
    return f"run `{command}`; if cargo refuses, first raise the requirement that it names"


RUST = Ecosystem("rust", "crates.io", _read, _upgrade)


class CargoAudit(Auditor):
    tool = "cargo-audit"
    install = "cargo install --locked cargo-audit"
    settings = ("**/.cargo/audit.toml",)

    def inputs(self, job: Job[Project]) -> object:
        personal = stamp(cargo_home() / "audit.toml")
        if not job.options.offline:
            return personal
        return personal, [stamp(file) for file in sorted(_database(job).glob("crates/*/*.md"))]

    def advisories(
        self, job: Job[Project], releases: Sequence[Release]
    ) -> Iterator[tuple[Release, Advisory]]:
        wanted = set(releases)
        for path in self.lock_files(job):
            report = self._audit(job, path)
            warnings = [warning for kind in report["warnings"].values() for warning in kind]
            for entry in report["vulnerabilities"]["list"] + warnings:
                release = Release(entry["package"]["name"], entry["package"]["version"])
                if entry["advisory"] and release in wanted:  # a yanked release has no advisory
                    yield release, _advisory(entry)

    def _audit(self, job: Job[Project], path: str) -> Any:
        local = ("--no-fetch", "--stale", "--db", _database(job)) if job.options.offline else ()
        lock = job.tree.text(path).encode()
        output = job.run(job.tool, "audit", "--json", "--file", "-", *local, stdin=lock, ok=(0, 1))
        if not output.raw and (failure := NO_DATABASE.search(output.stderr)):
            raise Unavailable(failure[0])
        report = output.json()
        if not report["database"]["advisory-count"]:
            raise Unavailable("cargo-audit's database holds no advisory")
        return report


def _advisory(entry: dict[str, Any]) -> Advisory:
    advisory = entry["advisory"]
    floors = (re.match(r"(?:>=|[=^~])?\s*(\d[^\s,]*)", patched) for patched in entry["versions"]["patched"])
    return Advisory(
        advisory["id"],
        aliases=tuple(advisory["aliases"]),
        summary=advisory["title"],
        fixed=tuple(floor[1] for floor in floors if floor),
        informational=bool(advisory["informational"]),
    )


def _database(job: Job[Project]) -> Path:
    return configured_folder(job, job.options.rustsec_database or str(cargo_home() / "advisory-db"))


CHECKS = [OsvScanner(RUST), CargoAudit(RUST)]
