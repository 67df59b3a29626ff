"""The options and paths that a project's workflows, hooks and tasks give to a checker."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from narness.api import (
    PRE_COMMIT_CONFIG,
    Invocation,
    PreCommitHook,
    Project,
    join,
    matches,
    pre_commit_hooks,
    read_pre_commit_hooks,
    within,
)
from narness.languages.python import tasks

# The value of one of these is a path, and not one to check.
TAKES_PATH = re.compile(r"-c|--[\w-]*(config(-file)?|exclude|dir|file|report|project|python|path|xml)")
DOES_NOT_JUDGE = frozenset({"--exit-zero", "--version", "--help", "--add-noqa", "--fix-only"})


@dataclass(frozen=True)
class Calling:
    """How a checker is called. Its options are regexes, and only those that change what it objects to."""

    command: str
    hooks: tuple[str, ...] = ()
    switches: str = "(?!)"
    valued: str = "(?!)"


class Call(NamedTuple):
    source: str
    options: tuple[str, ...]
    targets: tuple[str, ...]  # folders, files and globs from the repository's root. Empty for all
    hook: PreCommitHook | None = None

    def reaches(self, path: str) -> bool:
        if self.hook:
            return self.hook.takes(path)
        return not self.targets or any(
            within(path, each) or matches([f"/{each}"], path) for each in self.targets
        )


class Usage:
    def __init__(self, project: Project, calling: Calling) -> None:
        self._project = project
        self._calling = calling

    @property
    def source(self) -> str | None:
        """The file that calls the checker, if one does."""
        return self._calls[0].source if self._calls else None

    @cached_property
    def options(self) -> tuple[str, ...]:
        """Those of CI's call, or else of the hook or a task. A plain call in that file outweighs others."""
        calling = self._calling
        # Most projects give none, and an edit should not wait for their files to be parsed.
        hint = rf"(?s)\A(?=.*{calling.command.split()[0]}).*[\s\"']({calling.switches}|{calling.valued})\b"
        if not (any(hook.args for hook in self._hooks) or tasks.commands(self._project, hint)):
            return ()
        given = [each.options for each in self._calls if each.source == self.source]
        return given[0] if given and all(given) else ()

    def reaches(self, path: str) -> bool:
        """Whether the project has the checker read a file."""
        return not self._calls or any(each.reaches(path) for each in self._calls)

    @cached_property
    def _hooks(self) -> list[PreCommitHook]:
        return pre_commit_hooks(self._project.tree, self._calling.hooks)

    @cached_property
    def _calls(self) -> list[Call]:
        project, calling = self._project, self._calling
        own = tasks.commands(project, calling.command.split()[0])
        found = _calls(calling, (each for each in own if project.owns(join(each.folder, "_"))), self._hooks)
        present = [each._replace(targets=self._present(each.targets)) for each in found]
        return sorted(present, key=lambda each: (not each.source.startswith(".git"), not each.hook))

    def _present(self, targets: Sequence[str]) -> tuple[str, ...]:
        """A word that names nothing was an option's value. One with a variable may be anything."""
        root, source = self._project.tree.root, self._project.path("src")
        if any("$" in each or each.startswith(("/", "..")) for each in targets):
            return ()
        places = (place for each in targets for place in (each, join(source, each.rpartition("/")[2])))
        return tuple(each for each in places if "*" in each or (root / each).exists())


def calls_in(calling: Calling, path: str, text: str) -> list[Call]:
    """Those of one version of a file."""
    hooks = read_pre_commit_hooks(text) if path == PRE_COMMIT_CONFIG else []
    calls = _calls(
        calling, tasks.commands_in(path, text), (each for each in hooks if each.id in calling.hooks)
    )
    return [e._replace(hook=None, targets=(*e.hook.files, *e.hook.exclude)) if e.hook else e for e in calls]


def _calls(
    calling: Calling, invocations: Iterable[Invocation], hooks: Iterable[PreCommitHook]
) -> Iterator[Call]:
    command = calling.command.split()
    for each in invocations:
        words = list(each.words[2:] if each.words[1:2] == ("-m",) else (each.program, *each.words[1:]))
        if words[: len(command)] == command and _judges(words):
            options, targets = _split(calling, words[len(command) :])
            yield Call(each.source, options, tuple(join(each.folder, target) for target in targets))
    for hook in hooks:
        if _judges(hook.args or ()):
            yield Call(PRE_COMMIT_CONFIG, _split(calling, hook.args or ())[0], (), hook)


def _judges(words: Sequence[str]) -> bool:
    """A call that fixes only some rules, such as the order of imports, does a formatter's work."""
    fixes_some = "--fix" in words and any(word.startswith("--select") for word in words)
    return DOES_NOT_JUDGE.isdisjoint(words) and not fixes_some


def _split(calling: Calling, arguments: Sequence[str]) -> tuple[tuple[str, ...], list[str]]:
    options: list[str] = []
    targets = []
    words = iter(arguments)
    for word in words:
        name, equals, value = word.partition("=")
        if re.fullmatch(calling.valued, name):
            value = value if equals else next(words, "")
            options += [name, value] if "$" not in value else []
        elif re.fullmatch(calling.switches, word):
            options.append(word)
        elif TAKES_PATH.fullmatch(word):
            next(words, "")
        elif not word.startswith("-") and word not in ("$@", ""):
            targets.append(word)
    return tuple(options), targets
