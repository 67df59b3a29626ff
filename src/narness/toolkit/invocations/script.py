"""The commands of a piece of shell code in a project's file."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from narness.model.project import join
from narness.system import shell

UNKNOWN = "${UNKNOWN}"  # stands for what only a run could tell
ROOT = "${NARNESS_ROOT}"  # stands for the root of whichever tree is judged
EXPANSION = re.compile(r"\$\{(\w+)(?::?-([^}]*))?\}|\$(\w+)|\$\(pwd\)|`pwd`")


@dataclass(frozen=True)
class Invocation:
    """One command. A wrapper such as `uv run` is one, and what it runs is another."""

    ROOT: ClassVar[str] = ROOT
    UNKNOWN: ClassVar[str] = UNKNOWN

    source: str  # the file that holds it
    words: tuple[str, ...]  # one with a `$` in it could not be worked out
    variables: Mapping[str, str] = field(default_factory=dict)  # those that could be worked out
    folder: str = "."  # where it runs, from the repository's root
    has_services: bool = False  # its job starts a database or the like, which its variables may name

    @property
    def program(self) -> str:
        return posixpath.basename(self.words[0])

    def variables_in(self, root: Path) -> dict[str, str]:
        """Its variables, with paths that lead into the tree at `root`."""
        return {name: value.replace(ROOT, str(root)) for name, value in self.variables.items()}


def read_script(
    source: str, script: str, variables: Mapping[str, str], folder: str, *, has_services: bool = False
) -> Iterator[Invocation]:
    """The commands of a script that starts in `folder` with these variables."""
    folder = "." if "$" in folder else folder
    for call in shell.calls(script):
        known = {"GITHUB_WORKSPACE": ROOT, "CI_PROJECT_DIR": ROOT, "PWD": join(ROOT, folder)}
        own: dict[str, str] = {}
        for name, value in [*variables.items(), *call.environment.items()]:
            # A search path that extends itself is known as far as it matters.
            own[name] = _expanded(value, {name: "", **known, **own}).strip(":")
        words = [_expanded(word, known | own) for word in (call.written, *call.arguments)]
        words = [word.replace(f"{ROOT}/{folder}/", "").replace(f"{ROOT}/", "") for word in words]
        if call.program == "cd" and call.arguments and "$" not in words[-1]:
            folder = join(folder, words[-1])
        settled = {name: value for name, value in own.items() if "$" not in value.replace(ROOT, "")}
        yield Invocation(source, tuple(words), settled, folder, has_services)


def _expanded(word: str, variables: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        name = found[1] or found[3] or "PWD"
        return variables.get(name, found[0] if found[2] is None else found[2])

    return EXPANSION.sub(value, word)
