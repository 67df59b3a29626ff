import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import MappingProxyType
from typing import Any, Generic, Protocol, TypeVar

from narness import __version__
from narness.model.config import Form, Options
from narness.model.finding import SYNTAX, Finding
from narness.model.job import Job
from narness.model.project import Project
from narness.system.display import count
from narness.system.errors import Skip
from narness.system.files import decode
from narness.system.splicing import splice

P = TypeVar("P", bound=Project)


class Engine(Protocol):
    """What a checkpoint does alike for every tool, such as holding a measurement to a threshold."""

    def plan(self, check: Any, job: Job[Project]) -> str: ...

    def run(self, check: Any, job: Job[Project]) -> Iterable[Finding]: ...


@dataclass(frozen=True)
class Checkpoint:
    """One yes/no question about a change."""

    name: str
    question: str
    options: type[Options] = Options
    moments: Mapping[str, Form] = field(default_factory=lambda: {"commit": "full", "gate": "full"})
    order: int = 100  # its place in reports
    engine: Engine | None = None


class Check(Generic[P]):
    """One tool's answer to a checkpoint, in one language."""

    checkpoint: str
    tool: str
    language: str | None = None
    """None runs once, on the whole repository."""
    install: str = ""
    """The command that installs the tool, where `packages` does not say it."""
    packages: tuple[str, ...] = ()
    """The packages that provide the tool, for the project's own package manager to install."""
    hooks: tuple[str, ...] = ()
    """The ids of the pre-commit hooks that it stands for. Once it has run, they are not run as well."""
    default = False
    """Serves a project that names no tool for this checkpoint."""
    additional = False
    """Runs beside the checkpoint's chosen tool, in place of competing to be it."""
    incidental = False
    """Concerns few changes, and is left out of the report when `plan` finds nothing to do."""
    per_file = False
    """A file's findings depend on no other source file."""
    whole_project = False
    """Its tool reads the whole project in either form, so one look at the base serves every edit."""
    self_contained = False
    """It reads the repository's files and its settings, and no dependency, so its results outlast those."""
    needs_build = False
    """Pointless while the project has a new syntax or build failure."""
    settings: tuple[str, ...] = ()
    """The names of the tool's settings files. The base is checked with the change's copy of them."""
    shared_settings: Mapping[str, tuple[str, ...]] = MappingProxyType({})
    """For a settings file of several tools: this one's dotted keys, or the starts of its sections."""
    lifetime: float = float("inf")
    """For how many seconds a result holds while its inputs stay the same. 0: never reuse one."""

    def applies_to(self, project: P) -> bool:
        """False leaves it out of a project's plan, of its shards and of `narness doctor`."""
        return True

    def concerns(self, project: P, paths: Sequence[str]) -> bool:
        """False leaves it out of a run about these files, before its tool is looked for."""
        return True

    def named(self, project: P) -> str | None:
        """Where the project asks for this tool, if it does. Lacking a named tool is an error."""
        return None

    def hinted(self, project: P) -> str | None:
        """A weaker sign that the project uses this tool, which counts only if the tool is there."""
        return None

    def may_be_missing(self, project: P) -> bool:
        """Whether the project names the tool but does not install it. Lacking it is then no error."""
        return False

    def locate(self, project: P) -> Path | None:
        """The program to run, or None if it is not installed."""
        return project.find_tool(self.tool)

    def searched(self, project: P) -> str:
        """Where `locate` looked, in words."""
        return project.searched()

    def install_hint(self, project: P) -> str:
        """The command that installs the tool for this project. Empty if none is known."""
        return (project.install_command(self.packages) if self.packages else "") or self.install

    def version(self, job: Job[P]) -> str:
        """What the tool says of its version, for `narness doctor`. Raise Error if it does not run."""
        return job.run(job.tool, "--version").stdout

    def why_cold(self, job: Job[P]) -> str | None:
        """Why the warm process cannot keep this tool, though it keeps it elsewhere. For `narness doctor`."""
        return None

    def inputs(self, job: Job[P]) -> object:
        """Plain data for whatever else, outside the tree and the project's environment, shapes the result."""
        return ()

    def adopt(self, path: str, old: bytes | None, new: bytes | None) -> bytes | None:
        """What the base gets for a changed settings file. Override where one holds more than settings."""
        return new

    def keeps_settings_in(self, path: str) -> bool:
        name = posixpath.basename(path)
        return name in self.settings or name in self.shared_settings

    def restore(self, path: str, old: bytes | None, new: bytes | None) -> bytes | None:
        """A changed file with this tool's settings as the base had them, to see what the new ones hide."""
        if keys := self.shared_settings.get(posixpath.basename(path)):
            return splice(path, decode(new or b""), decode(old or b""), keys).encode()
        return self.adopt(path, new, old)

    def needs_setting(self, finding: Finding) -> bool:
        """Whether a finding may only mean that the tool was not set up for the code, as for an import.

        A setting that clears such a finding does not weaken the gate.
        """
        return finding.rule == SYNTAX

    def reads(self, job: Job[P]) -> Iterable[str]:
        """The files in scope that `run` answers for. A file of code that no check reads is unchecked."""
        return job.sources if self.language else job.handed

    def plan(self, job: Job[P]) -> str:
        """Say what `run` would look at, for `--plan`. Raise Skip, here, if there is nothing."""
        if not job.sources:
            raise Skip(f"no {self.language} file in scope")
        return count(len(job.sources), "file")

    def explain(self, job: Job[P]) -> str:
        """What `--plan` shows in place of `plan`, where the whole answer is too slow for every run."""
        return ""

    def run(self, job: Job[P]) -> Iterable[Finding]:
        """Raise Error if the question could not be answered."""
        raise NotImplementedError


class BuiltIn(Check[P]):
    """A check that needs no program."""

    tool = "narness"
    default = True

    def locate(self, project: P) -> Path | None:
        return Path(__file__)

    def version(self, job: Job[P]) -> str:
        return __version__


class EngineCheck(Check[P]):
    """A check that only gathers facts, for its checkpoint's `Engine` to judge."""

    def plan(self, job: Job[P]) -> str:
        return str(job.engine.plan(self, job))

    def run(self, job: Job[P]) -> Iterable[Finding]:
        return list(job.engine.run(self, job))


class Formatter(Check[P]):
    """A check that can mend what it finds."""

    checkpoint = "format"
    per_file = True

    def needs_setting(self, finding: Finding) -> bool:
        return True  # another style is no weaker

    def reformat(self, job: Job[P], path: str, content: bytes) -> bytes:
        """The content as the tool would write it at that path. Raise Error if it does not parse."""
        raise NotImplementedError


AnyCheck = Check[Any]
Wanted = Callable[[str], Sequence[str]]


def checks_in(package: str, languages: Iterable[str]) -> list[AnyCheck]:
    """The `CHECKS` of those of a package's modules that exist. They may go by language or by checkpoint."""
    modules = (f"{package}.{name}" for name in languages)
    return [check for name in modules if find_spec(name) for check in import_module(name).CHECKS]
