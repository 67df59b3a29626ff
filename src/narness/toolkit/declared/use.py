"""How a project uses a declared tool: what asks for it, with which options, and where it is installed."""

import os
import posixpath
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

from narness.model.config import Command
from narness.model.project import Project, join, within
from narness.system.errors import Error
from narness.system.jsonc import parse_jsonc
from narness.toolkit.invocations import invocations, invocations_in, task_files
from narness.toolkit.invocations.carrying import carried_variables
from narness.toolkit.invocations.script import Invocation, read_script
from narness.toolkit.pre_commit import PRE_COMMIT_CONFIG, hook_program_folders, pre_commit_hooks
from narness.toolkit.usage import Call, Calling, Usage

Languages = Callable[[], Mapping[str, type[Project]]]

# Beside workflows and task files, these may hold a call of a tool or a dependency on it.
MANIFESTS = re.compile(
    r"package\.json|(pyproject|tox|pixi)\.toml|tox\.ini|setup\.(cfg|py)|noxfile\.py|Pipfile|.*requirements.*\.(txt|in)"
)
# A tool's name in a comment, or in one of ruff's tables for that tool's rules, is no sign of its use.
NO_USE = re.compile(r"(?:^| )# .*|^\[tool\.ruff\..*", re.M)
ENVIRONMENTS = (".venv/bin", "venv/bin", "node_modules/.bin")


class Use:
    def __init__(self, command: Command, project: Project, languages: Languages) -> None:
        self._command = command
        self._project = project
        self._languages = languages
        self._usage = Usage(project, calling_of(command), self._commands)

    @cached_property
    def source(self) -> str | None:
        """The file that asks for the tool."""
        command, project = self._command, self._project
        if command.unless and any(command.unless in text for text in _texts(project)):
            return None
        if (call := self._call) and call.hook and call.hook.is_manual:  # the project chose not to enforce it
            return None
        if found := project.nearest(command.settings):
            return found[0]
        if not self._is_mentioned:
            return None
        declared = (each.declares(name) for name in command.packages for each in self._projects)
        with suppress(Error):  # a manifest that does not parse is reported where it is judged
            return self._table_file or self._usage.source or next(filter(None, declared), None)
        return None

    @property
    def settings_file(self) -> str:
        """For a tool that does not look for its settings. Empty where the project's own call decides."""
        project = self._project
        if self._call:
            return ""
        found = next(iter(project.nearest(self._command.settings)), None) or self._table_file
        return _relative(found, project) if found else ""

    @property
    def _call(self) -> Call | None:
        return self._usage.call if self._is_mentioned else None

    @property
    def _table_file(self) -> str | None:
        return next(filter(self._has_table, self._project.nearest(self._command.tables)), None)

    @cached_property
    def options(self) -> tuple[str, ...]:
        """Those of the project's own call, with paths as they lead from the project's folder."""
        if not (call := self._call):
            return ()
        folder, project = call.invocation.folder if call.invocation else ".", self._project
        if folder == project.root:
            return self._usage.options
        return tuple(
            _relative(join(folder, word), project) if project.tree.exists(join(folder, word)) else word
            for word in self._usage.options
        )

    def reaches(self, path: str) -> bool:
        return not self._is_mentioned or self._usage.reaches(path)

    def targets(self, files: Sequence[str]) -> Sequence[str]:
        """The arguments for these files in an excerpt. A hook names each file, and a task names folders."""
        if not (call := self._call):
            return ["."]
        folders = [_relative(each, self._project) for each in call.targets or [self._project.root]]
        tops = {
            next((top for top in folders if top == "." or file.startswith(f"{top}/")), file) for file in files
        }
        return files if call.hook else sorted(tops)

    def variables(self, program: Path | None) -> dict[str, str]:
        """Those of the project's own call. A copy that is not on PATH may need the programs beside it."""
        call = self._call if self._command.uses("{options}") else None
        found = (
            carried_variables(call.invocation, self._project.tree.root) if call and call.invocation else {}
        )
        if program and self._command.hooks and str(program.parent) not in os.get_exec_path():
            path = self._project.environment().get("PATH") or os.pathsep.join(os.get_exec_path())
            found["PATH"] = os.pathsep.join([str(program.parent), path])
        return found

    @cached_property
    def program(self) -> Path | None:
        """The copy in the project's environment, or else that of its hook, or else the one on PATH."""
        return self._own_program or self._project.find_tool(self._command.run[0])

    @property
    def pinned_version(self) -> str | None:
        """The one that its hook asks for, if only the copy on PATH is at hand."""
        hooks = pre_commit_hooks(self._project.tree, self._command.hooks)
        pins = (hook.version for hook in hooks if self._command.run[0] in hook.repo.lower())
        return None if self._own_program else next(pins, None)

    @cached_property
    def _own_program(self) -> Path | None:
        project, name = self._project, self._command.run[0]
        tree, usual = project.tree, project.find_tool(name)
        if usual and (usual.is_relative_to(tree.home) or str(usual) != shutil.which(name)):
            return usual

        def folders() -> Iterator[Path]:
            yield from (top / each for top in (tree.home, tree.main) if top for each in ENVIRONMENTS)
            for hook in pre_commit_hooks(tree, self._command.hooks):
                yield from hook_program_folders(hook)

        return next((each / name for each in folders() if shutil.which(each / name)), None)

    @cached_property
    def _is_mentioned(self) -> bool:
        """Most tools are named nowhere, which shows without parsing anything."""
        command = self._command
        names = (calling_of(command).program, *command.packages, *command.hooks)
        return any(name in text for text in _texts(self._project) for name in names)

    @cached_property
    def _projects(self) -> list[Project]:
        """A tool of no language may be installed or called by a project of any, in the repository's root."""
        project = self._project
        if project.language:
            return [project]
        kinds = (each for each in self._languages().values() if each.root_of(project.tree, ".") == ".")
        return [kind.loaded()(project.tree) for kind in kinds]

    def _commands(self, mentioning: str) -> Iterator[Invocation]:
        project, name = self._project, calling_of(self._command).program
        yield from (_as_own(each, project) for each in invocations(project, mentioning))
        for path in project.nearest(["package.json"]):
            yield from commands_in(path, project.tree.text(path))
        for source, words in (task for each in self._projects for task in each.own_tasks(name)):
            if not source.endswith("package.json"):
                yield Invocation(source, tuple(words), folder=posixpath.dirname(source) or ".")

    def _has_table(self, path: str) -> bool:
        text, keys = self._project.tree.text(path), self._command.tables[posixpath.basename(path)]
        if not path.endswith((".toml", ".json")):
            return any(line.startswith(keys) for line in text.split("\n"))
        top = self._project.tree.toml(path) if path.endswith(".toml") else _json(text)
        return any(_holds(top, key.split(".")) for key in keys)


def use_of(command: Command, project: Project, languages: Languages = dict) -> Use:
    known: dict[tuple[str, tuple[str, ...]], Use] = project.kept.setdefault(Use, {})
    key = (command.id, command.run)
    return known.get(key) or known.setdefault(key, Use(command, project, languages))


def calling_of(command: Command) -> Calling:
    start = command.called or posixpath.basename(command.run[0])
    return Calling(start, command.hooks, command.switches, command.valued)


def commands_in(path: str, text: str) -> list[Invocation]:
    """Those of one version of a workflow, a task file or a package.json."""
    if posixpath.basename(path) != "package.json":
        return invocations_in(path, text)
    scripts, folder = _json(text).get("scripts"), posixpath.dirname(path) or "."
    bodies = map(str, scripts.values()) if isinstance(scripts, dict) else ()
    return [each for body in bodies for each in read_script(path, body, {}, folder)]


def _as_own(call: Invocation, project: Project) -> Invocation:
    """A call from above that names a path in the project, as it would be written in the project's folder."""
    if within(call.folder, project.root) or not any(
        within(join(call.folder, w), project.root) for w in call.words
    ):
        return call

    def moved(word: str) -> str:
        name, equals, value = word.rpartition("=")
        path = join(call.folder, value)
        is_path = value and (within(path, project.root) or project.tree.exists(path))
        return name + equals + _relative(path, project) if is_path else word

    return replace(call, words=(call.words[0], *map(moved, call.words[1:])), folder=project.root)


def _relative(path: str, project: Project) -> str:
    return os.path.relpath(f"/{path}", f"/{project.root}")


def _texts(project: Project) -> list[str]:
    """Of each file that may mention a tool, without its comments."""
    if MANIFESTS not in project.kept:
        tree = project.tree
        names = filter(MANIFESTS.fullmatch, os.listdir(project.folder) if project.folder.is_dir() else ())
        lists = [project.path(f"requirements/{each.name}") for each in project.folder.glob("requirements/*")]
        shared = ["package.json", "pyproject.toml", "setup.cfg", "tox.ini", "noxfile.py", "Cargo.toml"]
        paths = {PRE_COMMIT_CONFIG, *task_files(project), *project.nearest({*names, *shared}), *lists}
        project.kept[MANIFESTS] = [_without_comments(tree.text(path)) for path in paths]
    texts: list[str] = project.kept[MANIFESTS]
    return texts


@lru_cache(maxsize=64)
def _without_comments(text: str) -> str:
    return NO_USE.sub("", text)


def _json(text: str) -> dict[str, object]:
    with suppress(ValueError, Error):
        if isinstance(found := parse_jsonc(text), dict):
            return found
    return {}


def _holds(table: object, key: Sequence[str]) -> bool:
    return not key or (isinstance(table, dict) and key[0] in table and _holds(table[key[0]], key[1:]))
