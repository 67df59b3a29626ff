"""Running the go command on a job's behalf."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from narness.api import Argument, Environment, Error, Finding, Job, Output, Selection, count, join
from narness.languages.go import diagnostics
from narness.languages.go.project import GoProject
from narness.languages.go.usage import Usage

RECORD_START = re.compile(r"^\{", re.M)
LISTED = "Dir,ImportPath,Name,GoFiles,CgoFiles,InvalidGoFiles,TestGoFiles,XTestGoFiles"


@dataclass(frozen=True)
class GoPackage:
    """A package as it is built on this machine."""

    folder: str
    import_path: str
    is_program: bool
    sources: list[str]
    tests: list[str]


class Go:
    """The go command, aimed at some of a module's packages."""

    def __init__(
        self, job: Job[GoProject], selected: Selection, tags: Sequence[str] = (), usage: Usage | None = None
    ) -> None:
        self.job = job
        self.selected = selected
        usage = usage or job.project.usage_for("test")
        self.tags = list(dict.fromkeys([*usage.tags, *tags]))
        self.variables = dict(usage.variables)
        if "-race" in job.project.settings.test_args:  # which needs cgo
            self.variables.pop("CGO_ENABLED", None)
        self.built_elsewhere: set[str] = set()  # excluded files that were compiled for another target
        self.obstacles: dict[str, str] = {}  # why others could not be

    @property
    def module_mode(self) -> str:
        """Never `mod`, which GOFLAGS may ask for, and which rewrites go.mod."""
        project = self.job.project
        top = posixpath.dirname(project.workspace) if project.workspace else project.root
        return "vendor" if project.tree.exists(join(top, "vendor/modules.txt")) else "readonly"

    @property
    def tag_flags(self) -> list[str]:
        return [f"-tags={','.join(self.tags)}"] if self.tags else []

    def run(self, command: str, *args: Argument, env: Environment | None = None) -> Output:
        """The caller judges the exit code."""
        if not (program := self.job.project.find_tool("go")):
            raise Error(f"go is not in {self.job.project.searched()}")
        flags = [f"-mod={self.module_mode}", "-buildvcs=false", *self.tag_flags]
        output = self.job.run(program, command, *flags, *args, env={**self.variables, **(env or {})}, ok=None)
        if output.code and "GOTOOLCHAIN=local" in output.stderr:
            raise output.failure("is too old for this module, and narness downloads none: install a newer Go")
        return output

    def argument(self, folder: str) -> str:
        return f"./{self.job.argument(folder)}".removesuffix("/.")

    @property
    def arguments(self) -> list[str]:
        return [self.argument(package.folder) for package in self.packages]

    @cached_property
    def packages(self) -> list[GoPackage]:
        """Those of the selection in which build constraints leave a file."""
        if self._listing.code:
            raise self._listing.failure()
        project = self.job.project
        chosen = {
            project.package_of(each) if project.speaks(each) else each for each, _ in self.selected.chosen
        }
        listed = (self._package(record) for record in self.records(self._listing.stdout) if "Dir" in record)
        return [each for each in listed if self.selected.everything or each.folder in chosen]

    def module_faults(self) -> list[Finding]:
        """What is wrong with go.mod or go.work, if it keeps go from finding the packages."""
        return self.faults(self._listing) if self._listing.code else []

    def faults(self, failed: Output) -> list[Finding]:
        """Raise Error if the command failed for a cause that is not in the project."""
        if not (found := diagnostics.of_module(self.job, failed.stderr)):
            raise failed.failure()
        return found

    @staticmethod
    def expect_fetched(said: str) -> None:
        """A module that cannot be downloaded is no fault of the code that imports it."""
        if diagnostics.NETWORK.search(said):
            raise Error(f"go could not fetch a module: {said.strip()[:1500]}")

    def located(self, said: str) -> list[Finding]:
        """The compiler's messages in a text."""
        return list(diagnostics.located(self.job, said))

    @property
    def excluded(self) -> list[str]:
        """The files in scope that build constraints exclude."""
        project = self.job.project
        return [path for path in self.job.sources if path not in self._built and not project.is_hidden(path)]

    def left_out(self) -> list[str]:
        """The excluded files that were not compiled for another target either, which it also notes."""
        paths = [path for path in self.excluded if path not in self.built_elsewhere]
        self.job.pass_over(set(self.job.sources) - self._built - self.built_elsewhere)
        if paths:
            names = ", ".join([*paths[:3], *(["..."] if paths[3:] else [])])
            self.job.notes.append(f"{count(len(paths), 'file')} excluded by build constraints: {names}")
        return paths

    def tests_left_out(self) -> list[str]:
        """The test files of the selected packages that wait for a build tag."""
        project, chosen = self.job.project, dict(self.selected.chosen)
        return [
            path
            for path in project.built_sources
            if path.endswith("_test.go") and path not in self._built
            if self.selected.everything or project.package_of(path) in chosen or path in chosen
            if path in self.job.sources or project.custom_tags(path)
        ]

    def how_to_build(self, path: str) -> str:
        """For a file that build constraints exclude."""
        if path in self.obstacles:
            return f"{self.obstacles[path]}; add a `[[commands]]` entry that builds it"
        if "C" in self.job.project.imports(path) and not self.job.project.custom_tags(path):
            return "it uses cgo, which is off here or on its platform; add a `[[commands]]` entry for it"
        if "ignore" in self.job.project.required_tags(path):
            return "`//go:build ignore` keeps it out of every build; add a `[[commands]]` entry for it"
        if tags := sorted(self.job.project.custom_tags(path) - set(self.tags)):
            return f"it needs the build tag {', '.join(tags)}; add that to `tags` under [languages.go]"
        return "it is built for another platform; add a `[[commands]]` entry for `go vet` with its GOOS"

    @cached_property
    def _built(self) -> set[str]:
        return {path for record in self.records(self._listing.stdout) for path in self._paths(record)}

    def compile(self, *flags: str, strict: bool = False) -> list[Finding]:
        """The faults of the packages and their tests. Nothing is linked, written to the tree or run.

        With `strict`, a dependency that does not build raises Error, and its importer is not blamed.
        """
        options = ["-e", "-export", "-test", "-deps", "-json=Dir,ImportPath,Error", *flags]
        output = self.run("list", *options, *self.arguments)
        if output.code:
            return self.faults(output)
        if not (records := list(self.records(output.stdout))):
            raise output.failure("reported on no package")
        failed = [record for record in records if "Error" in record]
        # Not at first: other flags than the person's share no cache.
        if not flags and any("too many errors" in record["Error"]["Err"] for record in failed):
            return self.compile("-gcflags=-e", strict=strict)
        for record in failed if strict else ():
            if "Dir" in record and not Path(record["Dir"]).is_relative_to(self.job.tree.root):
                raise Error(f"{record['ImportPath']} does not build there")
        found = [each for record in failed for each in self._explain(record)]
        return list({(each.path, each.line, each.column, each.rule): each for each in found}.values())

    @staticmethod
    def records(text: str) -> Iterator[Any]:
        """The JSON values that go prints one after another."""
        for start in RECORD_START.finditer(text):
            try:
                yield json.JSONDecoder().raw_decode(text, start.start())[0]
            except ValueError as error:
                raise Error(f"go's report is unreadable or cut short: {error}") from None

    @cached_property
    def _listing(self) -> Output:
        return self.run("list", "-e", "-find", f"-json={LISTED}", "./...")

    def _paths(self, record: dict[str, Any]) -> list[str]:
        names = {name for key, names in record.items() if key.endswith("GoFiles") for name in names}
        names.update(record.get("CgoFiles", ()))
        return [self.job.path(f"{record['Dir']}/{name}") for name in sorted(names)]

    def _package(self, record: dict[str, Any]) -> GoPackage:
        paths = self._paths(record)
        tests = [path for path in paths if path.endswith("_test.go")]
        sources = [path for path in paths if path not in tests]
        return GoPackage(
            self._folder(record), record["ImportPath"], record.get("Name") == "main", sources, tests
        )

    def _folder(self, record: dict[str, Any]) -> str:
        return posixpath.dirname(self.job.path(f"{record.get('Dir', '.')}/_")) or "."

    def _explain(self, record: dict[str, Any]) -> list[Finding]:
        job, error = self.job, record["Error"]
        said = f"{error['Pos']}: {error['Err']}" if error.get("Pos") else error["Err"]
        self.expect_fetched(said)
        if found := self.located(said):
            return found
        # No place in the repository, as for an import cycle: blame an import, or else the package.
        stack = [name.partition(" ")[0] for name in (*error.get("ImportStack", ()), record["ImportPath"])]
        for importer, name in reversed(list(pairwise(stack))):
            for path in job.project.files_in(job.project.package_named(importer) or self._folder(record)):
                if name in job.project.imports(path):
                    line = job.tree.text(path).partition(f'"{name}"')[0].count("\n") + 1
                    return [diagnostics.finding(job, path, line, f"{said} ({' imports '.join(stack[:-1])})")]
        own = job.project.files_in(job.project.package_named(stack[-1].removesuffix(".test")) or "/")
        if not own:
            raise Error(f"go cannot build {record['ImportPath']}: {said[-1500:]}")
        return [diagnostics.finding(job, next((each for each in own if each in job.files), own[0]), 1, said)]
