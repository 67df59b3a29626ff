"""A declared tool that runs only where the project asks for it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from narness.model.config import Command
from narness.model.finding import Finding
from narness.model.job import Job
from narness.model.project import Project
from narness.system import parsed, schema
from narness.system.files import decode
from narness.toolkit.commands import CommandCheck
from narness.toolkit.declared import selection
from narness.toolkit.declared.fixer import Fixer
from narness.toolkit.declared.use import Languages, Use, calling_of, commands_in, use_of
from narness.toolkit.invocations import is_task_file
from narness.toolkit.pre_commit import PRE_COMMIT_CONFIG, pre_commit_hooks
from narness.toolkit.usage import calls_in


class Tool(CommandCheck):
    """A simple tool, declared with the keys of `[[commands]]`."""

    incidental = True
    is_required = False
    """narness's configuration turns it on."""

    def __new__(cls, **keys: Any) -> "Tool":
        return object.__new__(FixingTool if cls is Tool and keys.get("rewrites") else cls)

    def __init__(self, *, languages: Languages = dict, **keys: Any) -> None:
        super().__init__(Command(**keys))
        self._languages = languages

    def use_in(self, project: Project) -> Use:
        return use_of(self.command, project, self._languages)

    def concerns(self, project: Project, paths: Sequence[str]) -> bool:
        return any(selection.takes(self.command, project.tree, path) for path in paths) or any(
            posixpath.basename(path) in self.settings for path in paths
        )

    def applies_to(self, project: Project) -> bool:
        return bool(self.named(project))

    def named(self, project: Project) -> str | None:
        return project.tree.configuration_file if self.is_required else self.use_in(project).source

    def may_be_missing(self, project: Project) -> bool:
        return not self.is_required

    def locate(self, project: Project) -> Path | None:
        return super().locate(project) if "/" in self.program else self.use_in(project).program

    def install_hint(self, project: Project) -> str:
        hooks = pre_commit_hooks(project.tree, self.hooks)
        is_hosted = any(hook.repo != "local" and not hook.id.endswith("-system") for hook in hooks)
        return "pre-commit install-hooks" if is_hosted else super().install_hint(project)

    def searched(self, project: Project) -> str:
        return f"the project's environment{', its hooks' if self.hooks else ''} and PATH"

    def version(self, job: Job[Project]) -> str:
        output = job.run(job.tool, "--version", ok=None, merge=True)
        return job.run(job.tool, "version").stdout if output.code else output.stdout

    def run(self, job: Job[Project]) -> Iterator[Finding]:
        """Another version than the project's has other rules, so it only warns."""
        pin = self.use_in(job.project).pinned_version
        if not pin or re.search(rf"(?<![\d.]){re.escape('.'.join(pin.split('.')[:2]))}\b", self.version(job)):
            return iter(super().run(job))
        lack = f"{PRE_COMMIT_CONFIG} asks for {self.program} {pin}, and PATH has another version"
        job.pass_over([PRE_COMMIT_CONFIG], f"{lack}; run `pre-commit install-hooks`")
        found = (
            [] if self.command.rewrites else [replace(each, severity="warning") for each in super().run(job)]
        )
        job.pass_over(path for path in self.reads(job) if path != PRE_COMMIT_CONFIG)
        return iter(found)

    def inputs(self, job: Job[Project]) -> object:
        return super().inputs(job), self.use_in(job.project).pinned_version

    def taken(self, job: Job[Project], paths: Sequence[str]) -> list[str]:
        found = super().taken(job, paths)
        return [path for path in found if not (job.tree.exists(path) and job.tree.is_binary(path))]

    def keeps_settings_in(self, path: str) -> bool:
        return _holds_calls(path) or super().keeps_settings_in(path)

    def restore(self, path: str, old: bytes | None, new: bytes | None) -> bytes | None:
        """A task file counts as settings only for its calls of the tool."""
        calling, texts = calling_of(self.command), [decode(each or b"") for each in (old, new)]
        names = (calling.program, *calling.hooks)
        if _holds_calls(path) and any(name in text for name in names for text in texts):
            before, after = (calls_in(calling, path, text, commands_in(path, text)) for text in texts)
            if before != after:
                return old
        is_shared = posixpath.basename(path) in self.shared_settings
        if is_shared and not any(self.tool in text for text in texts):
            return new
        return super().restore(path, old, new)


class FixingTool(Tool, Fixer):
    pass


def read_tool(declaration: str, languages: Languages = dict) -> Tool:
    """From the TOML of one `[[commands]]` entry, without that heading.

    With `languages`, a tool of no language is also found among the tasks and dependencies of theirs.
    """
    return Tool(languages=languages, **vars(schema.load(Command, parsed.once(_table, declaration))))


def _table(declaration: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(declaration)


def _holds_calls(path: str) -> bool:
    return path == PRE_COMMIT_CONFIG or posixpath.basename(path) == "package.json" or is_task_file(path)
