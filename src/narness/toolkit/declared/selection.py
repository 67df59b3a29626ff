"""Which files a declared tool is for."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from narness.model import code
from narness.model.config import Command
from narness.model.project import Project, within
from narness.model.tree import Tree
from narness.system import globs


def takes(command: Command, tree: Tree, path: str) -> bool:
    if not (command.paths or command.shebangs) or _matches(command.paths, path):
        return True
    may_be_script = bool(command.shebangs) and not os.path.splitext(path)[1]
    return may_be_script and _interpreter(tree, path) in command.shebangs


def first_in(command: Command, project: Project, folder: str) -> str | None:
    """For a problem with a whole folder: the file in it that the earliest of `paths` matches."""
    inside = [path for path in project.files if within(path, folder)]
    return next((path for glob in command.paths for path in inside if _matches([glob], path)), None)


def _matches(patterns: Sequence[str], path: str) -> bool:
    """Most edits match no tool's globs, and should not wait for those to be compiled."""
    for pattern in patterns:
        if pattern.startswith("*.") and pattern[2:].isalnum() and not any("!" in each for each in patterns):
            if f"{pattern[1:]}/" in f"{path}/":
                return True
        elif max(re.split(r"\[.*\]|\{.*\}|\\.|[*?/! ]", pattern), key=len).strip(".") in path:
            return globs.matches(patterns, path)
    return False


def _interpreter(tree: Tree, path: str) -> str | None:
    with suppress(OSError), open(tree.root / path, "rb") as stream:
        start = os.fsdecode(stream.read(200))
        if (found := code.SHEBANG.match(start)) and code.OWN_SCRIPT not in start:
            return found[1]
    return None
