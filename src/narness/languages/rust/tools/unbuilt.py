"""The Rust that a build which passed did not compile."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from narness.api import Job
from narness.languages.rust.cargo import Artifact, Cargo
from narness.languages.rust.project import RustProject

BY_FEATURE = (
    "name the features in `cargo-args` under [languages.rust], or add a `[[commands]]` entry that has them"
)
BY_TARGET = "add a `[[commands]]` entry that runs `cargo check` with that `--target`"


def report(cargo: Cargo, built: Sequence[Artifact]) -> None:
    job, project = cargo.job, cargo.job.project
    read = {*(each.path for each in built), *(job.path(file) for each in built for file in _sources(each))}
    features = {each.package: [f'feature="{name}"' for name in each.features] for each in built}
    platform = cache(lambda: _platform(job))
    for path in job.sources:
        package = project.package_of(path)
        edit = (job.change or {}).get(path)
        unmet = []
        if package.name in features and (path not in read or "cfg" in job.tree.text(path)):
            found = project.conditions_unmet(path, [*features[package.name], *platform()])
            unmet = [each for each, lines in found if not edit or not edit.lines.isdisjoint(lines)]
        if unmet:
            advice = BY_FEATURE if "feature" in unmet[0] else BY_TARGET
            job.pass_over([path], f"the code under `#[{unmet[0]}]` was not compiled; {advice}")
        elif path not in read:
            job.pass_over([path], _why_unread(project, path))


def _why_unread(project: RustProject, path: str) -> str:
    """Empty for a file among the tests, which may well compile it themselves."""
    parents = project.declarations(path)
    if needed := project.package_of(path).required_features(parents[-1][0] if parents else path):
        return f"its target needs {', '.join(needed)}; {BY_FEATURE}"
    if project.is_test(path):
        return ""
    return (
        "no target that cargo built includes it; declare it with `mod`, or name its features in `cargo-args`"
    )


def _sources(artifact: Artifact) -> Iterator[str]:
    """From the list that rustc writes beside its output."""
    for output in map(Path, artifact.outputs):
        for listing in output.parent.glob(f"{output.stem.removeprefix('lib')}.d" if output.suffix else "*.d"):
            for name in re.findall(r"^(.+\.rs):$", os.fsdecode(listing.read_bytes()), re.M):
                yield name.replace("\\ ", " ")


def _platform(job: Job[RustProject]) -> list[str]:
    arguments = " ".join(job.project.settings.cargo_args)
    target = [f"--target={name}" for name in re.findall(r"--target[= ](\S+)", arguments)[:1]]
    return job.run("rustc", "--print=cfg", *target).stdout.split()
