"""Which commands a project's task runners run."""

import re

from narness.api import Project
from narness.languages.python.pre_commit import NEUTRAL

# pyproject.toml holds the tasks of poe, hatch, pdm and taskipy.
FILES = ("pyproject.toml", "tox.ini", "Makefile", "justfile", "Justfile", "Taskfile.yml")


def running(project: Project, command: str) -> str | None:
    """The nearest file that runs a command with no settings of its own, which narness would not apply."""
    call = re.compile(rf"""^[^#\n]*?\b{re.escape(command)}\b([^\n"'#;&|]*)""", re.MULTILINE)
    for path in project.nearest(FILES):
        calls = [arguments.split() for arguments in call.findall(project.tree.text(path))]
        if calls and all(word in NEUTRAL for words in calls for word in words if word.startswith("-")):
            return path
    return None
