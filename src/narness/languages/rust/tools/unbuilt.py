"""The Rust that a build which passed did not compile."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from narness.api import Job
from narness.languages.rust.cargo import Artifact
from narness.languages.rust.conditions import governed_lines, is_unmet
from narness.languages.rust.project import RustProject

BY_FEATURE = (
    "name the features in `cargo-args` under [languages.rust], or add a `[[commands]]` entry that has them"
)
BY_TARGET = "add a `[[commands]]` entry that runs `cargo check` with that `--target`"


class Unbuilt:
    """The lines in scope that `cfg` or `required-features` kept out of every build so far."""

    def __init__(self, job: Job[RustProject], built: Sequence[Artifact]) -> None:
        self.job = job
        self.lines: dict[str, set[int]] = {}
        self.obstacles: dict[str, str] = {}  # by file, why a build that includes it failed
        self._read = set(self._read_by(built))
        self._features = {each.package: each.features for each in built}
        self._conditions: dict[str, list[tuple[str, range]]] = {}
        for path in job.sources:
            if path in self._read and "cfg" not in job.tree.text(path):
                continue
            if (name := job.project.package_of(path).name) in self._features or self._required(path):
                self._conditions[path] = self._conditions_in(path)
                if lines := self._left_out(path, self._features.get(name, ())):
                    edit = (job.change or {}).get(path)
                    self.lines[path] = lines & edit.lines if edit and edit.lines else lines

    def options(self, features: Iterable[str]) -> list[str]:
        return [*(f'feature="{name}"' for name in features), *self._platform]

    def needs(self, path: str) -> Iterator[tuple[str, ...]]:
        """Each set of conditions that governs a line which is still left out when its turn comes."""
        seen = set()
        for line in sorted(self.lines[path]):
            governing = tuple(each for each, lines in self._conditions[path] if line in lines)
            if line in self.lines[path] and governing not in seen:
                seen.add(governing)
                yield governing

    def compiled(self, package: str, features: Sequence[str], built: Sequence[Artifact]) -> None:
        self._read.update(self._read_by(built))
        implied = next((each.features for each in built if each.package == package), features)
        for path, lines in self.lines.items():
            if self.job.project.package_of(path).name == package:
                lines &= self._left_out(path, implied)

    def waiting(self) -> Iterator[tuple[str, str]]:
        """Each file that has such lines, with a condition that kept them out."""
        for path, lines in self.lines.items():
            options = self.options(self._features.get(self.job.project.package_of(path).name, ()))
            governing = (each for each, span in self._conditions[path] if not lines.isdisjoint(span))
            if unmet := next((each for each in governing if is_unmet(each, options)), None):
                yield path, unmet

    def report(self) -> None:
        """Name what was not compiled as unchecked."""
        job, waiting = self.job, dict(self.waiting())
        for path in job.sources:
            if path in waiting:
                advice = BY_FEATURE if "feature" in waiting[path] else BY_TARGET
                cause = f" ({self.obstacles[path]})" if path in self.obstacles else ""
                job.pass_over(
                    [path], f"the code under `#[{waiting[path]}]` was not compiled{cause}; {advice}"
                )
            elif path not in self._read and path not in self.lines:
                job.pass_over([path], _why_unread(job.project, path))

    def _read_by(self, built: Sequence[Artifact]) -> Iterator[str]:
        for each in built:
            yield from (each.path, *map(self.job.path, _sources(each)))

    def _left_out(self, path: str, features: Iterable[str]) -> set[int]:
        found = self._conditions[path]
        options = self.options(features) if found else []
        return {line for each, lines in found if is_unmet(each, options) for line in lines}

    def _conditions_in(self, path: str) -> list[tuple[str, range]]:
        project, text = self.job.project, self.job.tree.text(path)
        whole = range(1, text.count("\n") + 2)
        around = [*project.attributes(path), *(f'cfg(feature="{name}")' for name in self._required(path))]
        inside = governed_lines(project.parse(path)) if "cfg" in text else ()
        return [*((each, whole) for each in around if each.startswith("cfg(")), *inside]

    def _required(self, path: str) -> list[str]:
        project = self.job.project
        parents = project.declarations(path)
        return list(project.package_of(path).required_features(parents[-1][0] if parents else path))

    @cached_property
    def _platform(self) -> list[str]:
        arguments = " ".join(self.job.project.settings.cargo_args)
        target = [f"--target={name}" for name in re.findall(r"--target[= ](\S+)", arguments)[:1]]
        return self.job.run("rustc", "--print=cfg", *target).stdout.split()


def _why_unread(project: RustProject, path: str) -> str:
    """Empty for a file among the tests, which may well compile it themselves."""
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
