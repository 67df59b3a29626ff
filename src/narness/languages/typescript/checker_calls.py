"""How a project's scripts call a checker."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from narness.api import join, matches, within
from narness.languages.typescript.package import TypeScriptPackage
from narness.languages.typescript.script import commands_in

LAUNCHERS = frozenset({"npx", "bunx", "pnpm", "yarn", "bun", "npm", "exec", "run", "x", "cross-env", "--"})
# Scripts that a person runs while working, and CI does not.
INTERACTIVE = re.compile(r"fix|watch|staged|dev\b")


class Call(NamedTuple):
    manifest: str
    words: tuple[str, ...]  # those after the program's name

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.manifest) or "."

    def split(self, valued: Collection[str]) -> tuple[list[tuple[str, ...]], list[str]]:
        """Its options, each with its value if it has one, and its other words."""
        options: list[tuple[str, ...]] = []
        others, words = [], iter(self.words)
        for word in words:
            name, equals, value = word.partition("=")
            if not word.startswith("-"):
                others.append(word)
            elif name in valued:
                options.append((name, value if equals else next(words, "")))
            else:
                options.append((word,))
        return options, others

    def reaches(self, path: str, targets: Sequence[str]) -> bool:
        """Whether a file is among the folders and globs that it was given."""
        named = [join(self.folder, target) for target in targets or ["."]]
        return any(within(path, each) or matches([f"/{each}"], path) for each in named)


def calls_of(project: TypeScriptPackage, program: str) -> list[Call]:
    """Those in the nearest package.json that has any, without the interactive ones if there are others."""
    for manifest in project.nearest(project.manifests):
        scripts = project.json(manifest).get("scripts")
        found = [
            (bool(INTERACTIVE.search(name)), Call(manifest, words))
            for name, script in (scripts.items() if isinstance(scripts, dict) else ())
            for words in _arguments(str(script), program)
        ]
        if found:
            return [call for interactive, call in found if not interactive] or [call for _, call in found]
    return []


def in_reach(
    project: TypeScriptPackage, program: str, valued: Collection[str], paths: Iterable[str]
) -> list[str]:
    """Those of the files that a script gives to a program. All of them, where no script calls it."""
    calls = [(call, call.split(valued)[1]) for call in calls_of(project, program)]
    return [path for path in paths if not calls or any(call.reaches(path, given) for call, given in calls)]


def settings_given(project: TypeScriptPackage, program: str, valued: Collection[str]) -> dict[Call, str]:
    """The calls that name a settings file with `--config`, each with that file."""
    named = (
        (call, join(call.folder, option[1]))
        for call in calls_of(project, program)
        for option in call.split(valued)[0]
        if option[0] in ("-c", "--config") and len(option) == 2
    )
    return {call: path for call, path in named if project.tree.exists(path)}


def by_settings(
    project: TypeScriptPackage, program: str, valued: Collection[str], paths: Iterable[str]
) -> dict[tuple[str, str | None], list[str]]:
    """The files, grouped by the folder to run in and the `--config` of the first call that reaches them."""
    given = settings_given(project, program, valued)
    calls = [(call, call.split(valued)[1]) for call in calls_of(project, program)] if given else []
    groups: dict[tuple[str, str | None], list[str]] = {}
    for path in paths:
        call = next((call for call, targets in calls if call.reaches(path, targets)), None)
        key = (call.folder, given[call]) if call and call in given else (project.root, None)
        groups.setdefault(key, []).append(path)
    return groups


def is_given(project: TypeScriptPackage, program: str, option: str) -> bool:
    """Whether a script or a workflow gives a program an option, which is a regex."""
    in_script = any(re.search(option, " ".join(call.words)) for call in calls_of(project, program))
    return in_script or is_given_by_workflow(project, program, option)


def is_given_by_workflow(project: TypeScriptPackage, program: str, option: str) -> bool:
    tree, folder = project.tree, ".github/workflows"
    call = re.compile(rf"^[^#\n]*\b({program}|run lint)\b.*({option})", re.MULTILINE)
    return any(
        call.search(tree.text(join(folder, each.name))) for each in (tree.root / folder).glob("*.y*ml")
    )


def _arguments(script: str, program: str) -> Iterator[tuple[str, ...]]:
    for command in commands_in(script) if program in script else ():
        words = list(dropwhile(lambda word: word in LAUNCHERS or "=" in word, command))
        if words and posixpath.basename(words[0]) == program:
            yield tuple(word for word in words[1:] if "$" not in word)
