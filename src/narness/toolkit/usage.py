"""The options and paths that a project's workflows, hooks and tasks give to a checker."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile
from typing import NamedTuple

from narness.model.project import Project, join, within
from narness.system.globs import matches
from narness.toolkit.invocations.script import Invocation
from narness.toolkit.pre_commit import (
    PRE_COMMIT_CONFIG,
    PreCommitHook,
    pre_commit_hooks,
    read_pre_commit_hooks,
)

# The value of one of these is a path, and not one to check.
TAKES_PATH = re.compile(r"-c|--[\w-]*(config(-file)?|exclude|dir|file|report|project|python|path|xml)")
DOES_NOT_JUDGE = frozenset({"--exit-zero", "--version", "--help", "--add-noqa", "--fix-only"})
# pre-commit's names for the kinds of file that one tool may read several of.
KINDS = {f".{name}": name for name in ("css", "json", "jsonc", "less", "markdown", "scss", "yaml")}
KINDS |= {".md": "markdown", ".yml": "yaml"}


@dataclass(frozen=True)
class Calling:
    """How a checker is called. Its options are regexes, and only those that change what it objects to."""

    command: str  # its first words, with `|` between synonyms, and any options that a call must have
    hooks: tuple[str, ...] = ()
    switches: str = "(?!)"
    valued: str = "(?!)"

    @property
    def program(self) -> str:
        return self.command.split()[0]


class Call(NamedTuple):
    source: str
    options: tuple[str, ...]
    targets: tuple[str, ...]  # folders, files and globs from the repository's root. Empty for all
    hook: PreCommitHook | None = None
    invocation: Invocation | None = None

    def reaches(self, path: str) -> bool:
        if self.hook:
            kind, types = KINDS.get(posixpath.splitext(path)[1]), {*self.hook.types} - {"file", "text"}
            return self.hook.takes(path) and not (kind and types and kind not in types)
        return not self.targets or any(within(path, each) or _expands_to(each, path) for each in self.targets)


class Usage:
    def __init__(
        self, project: Project, calling: Calling, commands: Callable[[str], Iterable[Invocation]]
    ) -> None:
        """`commands` gives those of the project's files in which a regex is found."""
        self._commands = commands
        self._project = project
        self._calling = calling

    @property
    def source(self) -> str | None:
        """The file that calls the checker, if one does."""
        return self._calls[0].source if self._calls else None

    @property
    def call(self) -> Call | None:
        """The one whose options count."""
        return self._calls[0] if self._calls else None

    @property
    def commands(self) -> list[Call]:
        """The calls that are no hooks."""
        return [each for each in self._calls if not each.hook]

    @cached_property
    def options(self) -> tuple[str, ...]:
        """Those of CI's call, or else of the hook or a task. A plain call in that file outweighs others."""
        calling = self._calling
        # Most projects give none, and an edit should not wait for their files to be parsed.
        hint = rf"(?s)\A(?=.*{calling.program}).*[\s\"']({calling.switches}|{calling.valued})\b"
        if not (any(hook.args or hook.entry for hook in self._hooks) or any(self._commands(hint))):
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
        own = self._commands(calling.program)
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


def calls_in(calling: Calling, path: str, text: str, commands: Iterable[Invocation]) -> list[Call]:
    """The calls in one version of a file, with only what matters for comparing it with another version."""
    hooks = read_pre_commit_hooks(text) if path == PRE_COMMIT_CONFIG else []
    calls = _calls(calling, commands, (each for each in hooks if each.id in calling.hooks))
    return [
        e._replace(hook=None, targets=(*e.hook.files, *e.hook.exclude))
        if e.hook
        else e._replace(invocation=None)
        for e in calls
    ]


def _calls(
    calling: Calling, invocations: Iterable[Invocation], hooks: Iterable[PreCommitHook]
) -> Iterator[Call]:
    command = [word for word in calling.command.split() if not word.startswith("-")]
    needed = {*calling.command.split()} - {*command}
    for each in invocations:
        words = list(each.words[2:] if each.words[1:2] == ("-m",) else (each.program, *each.words[1:]))
        if len(words) > 1 and words[0].startswith("python"):
            words = [posixpath.basename(words[1]), *words[2:]]
        starts_so = len(words) >= len(command) and all(
            w in c.split("|") for w, c in zip(words, command, strict=False)
        )
        if starts_so and needed <= {*words} and _judges(calling, words):
            options, targets = _split(calling, words[len(command) :])
            yield Call(each.source, options, tuple(_place(each.folder, t) for t in targets), None, each)
    for hook in hooks:
        after_program = dropwhile(lambda word: posixpath.basename(word) != command[0], hook.entry)
        words = [*(word.strip("\"'") for word in after_program), *(hook.args or ())]
        if _judges(calling, words):
            yield Call(PRE_COMMIT_CONFIG, _split(calling, words)[0], (), hook)


def _expands_to(glob: str, path: str) -> bool:
    """As in a shell, a wildcard does not stand for a hidden file or folder."""
    return matches([f"/{glob}"], path) and ("/." in f"/{glob}" or "/." not in f"/{path}")


def _place(folder: str, target: str) -> str:
    return join(folder, target.removesuffix("/..."))  # as Go names a folder with all below it


def _judges(calling: Calling, words: Sequence[str]) -> bool:
    """A call that fixes only some rules, such as the order of imports, does a formatter's work."""
    fixes_some = "--fix" in words and any(word.startswith("--select") for word in words)
    dropped = (word for word in words if not re.fullmatch(calling.switches, word))
    return DOES_NOT_JUDGE.isdisjoint(dropped) and not fixes_some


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
