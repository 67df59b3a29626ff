"""How a project's scripts call a checker."""

import posixpath
import re
import shlex
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from narness.languages.typescript.package import TypeScriptPackage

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


def _arguments(script: str, program: str) -> Iterator[tuple[str, ...]]:
    for command in re.split(r"&&?|\|\|?|;|\s\d?>", script) if program in script else ():
        with suppress(ValueError):  # a quoted command, cut in two
            words = shlex.split(command)
            while words and (words[0] in LAUNCHERS or "=" in words[0]):
                del words[0]
            if words and posixpath.basename(words[0]) == program:
                yield tuple(word for word in words[1:] if "$" not in word)
