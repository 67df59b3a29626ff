"""Running cargo on a job's behalf."""

import re
import shutil
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from narness.api import Argument, Environment, Error, Job, Output, Selection, Unavailable
from narness.languages.rust import diagnostics, toolchain
from narness.languages.rust.diagnostics import Diagnostic
from narness.languages.rust.project import RustProject

NEEDS_NIGHTLY = "E0554"
MISSING_COMPONENT = re.compile(r"'[\w-]+' is not installed for the toolchain.*")

_mutexes: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)


@dataclass(frozen=True)
class Artifact:
    """One target of the workspace, as it was built."""

    package: str
    kind: str  # "lib", "bin", "test", "bench" or "example"
    name: str
    path: str  # its root file
    executable: str | None
    is_test: bool
    has_doctests: bool
    features: tuple[str, ...]
    outputs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Build:
    diagnostics: list[Diagnostic]
    artifacts: list[Artifact]


class Cargo:
    """Cargo, aimed at some of a project's packages."""

    def __init__(
        self,
        job: Job[RustProject],
        selected: Selection,
        env: Environment | None = None,
        purpose: str = "test",
    ) -> None:
        self.job = job
        self.env = {**job.project.usages.of(purpose).variables, **(env or {})}
        self.arguments = job.project.cargo_args(purpose)
        self.lock = job.project.folder / "Cargo.lock"
        names = dict(selected.chosen)
        members = job.project.packages.values()
        self.packages = [package for package in members if selected.everything or package.name in names]

    def flags(self) -> list[str]:
        project = self.job.project
        locked = self.lock.exists() and project.tracks_lock
        return [*self._scope(), *(["--locked"] if locked else []), *self.arguments]

    def run(self, *args: Argument, merge: bool = False) -> Output:
        """The caller judges the exit code."""
        program = self.job.project.find_tool("cargo")
        if not program:
            raise Error(f"cargo is not in {self.job.project.searched()}")
        with self._lock_file():
            self._seed(program)
            output = self.job.run(program, *args, env=self.env, ok=None, merge=merge)
        expect_component(output)
        return output

    def build(self, command: str, *args: str) -> Build:
        """Raise Error if it fails for a cause that is not in the project."""
        output = self.run(command, "--message-format=json", *self.flags(), *args)
        if output.code and "--keep-going" in args and "--keep-going" in output.stderr:  # before cargo 1.74
            return self.build(command, *(arg for arg in args if arg != "--keep-going"))
        records = [each for each in output.json_lines() if self._is_own(each)]
        messages = [each for each in records if each["reason"] == "compiler-message"]
        nightly = {each["target"]["src_path"] for each in messages if _is_nightly_bench(each)}
        if nightly:
            self.job.notes.append("benchmarks that need a nightly compiler were not checked")
        stable = [each for each in messages if each["target"]["src_path"] not in nightly]
        found = list(dict.fromkeys(filter(None, (diagnostics.from_rustc(self.job, each) for each in stable))))
        if output.code and not any(each.stops_build for each in found):
            if fault := diagnostics.from_cargo(self.job, output.stderr):
                found.append(Diagnostic(fault, is_lint=False, stops_build=True))
            elif not nightly or re.search(r"could not compile `[^`]*` \((?!bench)", output.stderr):
                raise output.failure()
        built = [self._artifact(each) for each in records if each["reason"] == "compiler-artifact"]
        return Build(found, built)

    def _scope(self) -> list[str]:
        project = self.job.project
        # Cargo takes `--exclude` only beside `--workspace`.
        if project.settings.excludes_packages or len(self.packages) == len(project.packages):
            others = (each for each in project.packages.values() if each not in self.packages)
            return ["--workspace", *(f"--exclude={each.name}" for each in others)]
        # A bare name is ambiguous when a dependency has it too.
        return [
            f"--package={(project.tree.root / each.folder).as_uri()}#{each.name}" for each in self.packages
        ]

    def _seed(self, program: Path) -> None:
        project, tree = self.job.project, self.job.tree
        ours = self.env.get("CARGO_TARGET_DIR") or project.environment().get("CARGO_TARGET_DIR")
        if not (ours or tree.main):
            return
        from narness.languages.rust import seeding

        workspaces = [each / project.root for each in (tree.home, tree.main) if each]
        if ours:
            seeding.seed(Path(ours), program, workspaces, self.job.supervisor)
        elif not toolchain.target_folder(project.folder):
            seeding.seed_linked(project.folder / "target", program, workspaces[-1], self.job.supervisor)

    def _is_own(self, record: dict[str, Any]) -> bool:
        return self.job.tree.root in Path(record.get("manifest_path", "")).parents

    def _artifact(self, record: dict[str, Any]) -> Artifact:
        target = record["target"]
        kind = target["kind"][0]
        return Artifact(
            package=self.job.project.package_of(self.job.path(record["manifest_path"])).name,
            kind="lib" if kind.endswith(("lib", "proc-macro")) else kind,
            name=target["name"],
            path=self.job.path(target["src_path"]),
            executable=record["executable"],
            is_test=record["profile"]["test"],
            has_doctests=target["doctest"],
            features=tuple(record["features"]),
            outputs=tuple(record["filenames"]),
        )

    @contextmanager
    def _lock_file(self) -> Iterator[None]:
        """Where a project has no Cargo.lock and git would show one, keep cargo's outside between runs."""
        with _mutexes[self.lock]:  # cargo would make them take turns anyway
            if self.lock.exists() or self.job.project.ignores_lock:
                yield
                return
            kept = self.job.scratch / self.lock.name
            with suppress(FileNotFoundError):
                shutil.copy(kept, self.lock)
            try:
                yield
            finally:
                with suppress(FileNotFoundError):
                    shutil.move(self.lock, kept)


def expect_component(output: Output) -> None:
    """rustup puts a program on PATH for every component, installed or not."""
    if output.code and (missing := MISSING_COMPONENT.search(output.stderr)):
        component = "clippy" if "clippy" in missing[0] else "rustfmt"
        raise Unavailable(f"{missing[0].rstrip('.')}; install it with: rustup component add {component}")


def _is_nightly_bench(record: dict[str, Any]) -> bool:
    return (
        record["target"]["kind"] == ["bench"]
        and (record["message"]["code"] or {}).get("code") == NEEDS_NIGHTLY
    )
