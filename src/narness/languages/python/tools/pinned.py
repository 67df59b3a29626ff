"""A check whose tool must have the version that the project asks for."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from narness.api import (
    PRE_COMMIT_CONFIG,
    SYNTAX,
    Calling,
    Check,
    Error,
    Finding,
    Skip,
    Unavailable,
    calls_in,
    decode,
)
from narness.languages.python import tasks
from narness.languages.python.project import PythonJob, PythonProject


class PinnedCheck(Check[PythonProject]):
    """Without that version it only warns, and names the files as unchecked."""

    language = "python"
    calling: Calling

    def findings(self, job: PythonJob) -> Iterable[Finding]:
        """What the tool says."""
        raise NotImplementedError

    def findings_of_other_version(self, job: PythonJob) -> Iterable[Finding]:
        """What another version of the tool says, as far as the right one is likely to agree."""
        return self.findings(job)

    def fallback(self) -> "PinnedCheck | None":
        """The bundled tool that serves while no version of this one is installed."""
        return None

    def named(self, project: PythonProject) -> str | None:
        found = project.find_settings(self.tool, self.settings)
        return found.path if found else None

    def hinted(self, project: PythonProject) -> str | None:
        return project.declares(self.tool) or project.usage_of(self.calling).source

    def is_chosen(self, job: PythonJob) -> bool:
        """False for a default, in a project that never asked for it."""
        is_configured = job.options.tools.get(self.language) == self.tool
        return bool(is_configured or not self.default or self.named(job.project) or self.hinted(job.project))

    def given(self, project: PythonProject) -> tuple[str, ...]:
        """The options that the project's own call gives the tool."""
        return project.usage_of(self.calling).options

    def keeps_settings_in(self, path: str) -> bool:
        return path == PRE_COMMIT_CONFIG or tasks.holds_commands(path) or super().keeps_settings_in(path)

    def restore(self, path: str, old: bytes | None, new: bytes | None) -> bytes | None:
        """A task file counts as settings only for its calls of the tool."""
        texts = [decode(each or b"") for each in (old, new)]
        before, after = (calls_in(self.calling, path, text, tasks.commands_in(path, text)) for text in texts)
        if before != after:
            return old
        return super().restore(path, old, new) if super().keeps_settings_in(path) else new

    def may_be_missing(self, project: PythonProject) -> bool:
        return project.leaves_to_tasks(self.tool)

    def locate(self, project: PythonProject) -> Path | None:
        copy = project.copy_of(self.tool)
        # A tool that only a hook installs is missing from every new clone, which must not be an error.
        return copy.program or (Path(sys.executable) if copy.pin and copy.pin.hook else None)

    def install_hint(self, project: PythonProject) -> str:
        return project.copy_of(self.tool).remedy or project.install_command([self.tool])

    def version(self, job: PythonJob) -> str:
        if lack := self._lack(job):
            raise Unavailable(lack)
        return super().version(job)

    def inputs(self, job: PythonJob) -> object:
        return repr(job.project.copy_of(self.tool))

    def run(self, job: PythonJob) -> Iterator[Finding]:
        if not (lack := self._lack(job)):
            yield from self._within_reach(job, self.findings(job))
            return
        copy = job.project.copy_of(self.tool)
        found: list[Finding] = []
        try:
            if copy.program:
                found = [replace(each, severity="warning") for each in self.findings_of_other_version(job)]
            elif (other := self.fallback()) and (program := other.locate(job.project)):
                found = list(other.findings(replace(job, name=f"{job.name}-{other.tool}", program=program)))
        except (Error, Skip):
            pass  # it may well reject settings that were written for the right one
        job.pass_over(self.reads(job), f"{lack}; run `{copy.remedy}`")
        yield from found

    def _within_reach(self, job: PythonJob, findings: Iterable[Finding]) -> Iterator[Finding]:
        """In a file that the project never has the tool read, only a syntax error blocks."""
        for each in findings:
            if each.rule == SYNTAX or job.project.usage_of(self.calling).reaches(each.path):
                yield each
            elif self.checkpoint != "format":
                yield replace(each, severity="warning", minor=True)

    def _lack(self, job: PythonJob) -> str:
        lack = job.project.copy_of(self.tool).lack
        return lack if lack and self.is_chosen(job) else ""
