"""The commands that a project's own workflows and task files run."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from narness.model.project import Project, folders_above, join
from narness.system import parsed
from narness.toolkit.invocations import recipes, workflows
from narness.toolkit.invocations.script import Invocation

Reader = Callable[[str, str], Iterable[Invocation]]
READERS: dict[str, Reader] = {
    r"\.github/workflows/[^/]+\.ya?ml": workflows.github,
    r"\.gitlab-ci\.yml": workflows.gitlab,
    r"(.*/)?(GNUm|M|m)akefile": recipes.makefile,
    r"(.*/)?\.?[Jj]ustfile": recipes.justfile,
    r"(.*/)?Taskfile\.ya?ml": workflows.taskfile,
    r"(.*/)?((run[-_]?)?tests?\.sh|scripts?/(tests?|lint|check)(\.sh)?)": recipes.shell_script,
}


def invocations(project: Project, mentioning: str = "") -> Iterator[Invocation]:
    """The commands of the repository's workflows, and then of the task files in or above a project.

    Only files in which the regex `mentioning` is found are read, since parsing them takes time.
    """
    for path in task_files(project):
        if (text := project.tree.text(path)) and re.search(mentioning, text):
            yield from invocations_in(path, text)


def task_files(project: Project) -> list[str]:
    """The repository's workflows, and then the task files in or above a project."""
    if task_files not in project.kept:
        above = folders_above(project.path("_"))
        folders = [join(each, name) for each in above for name in (".", "scripts", "script")]
        paths = (
            join(folder, name)
            for folder in (".github/workflows", *folders)
            for name in _names(f"{project.tree.root}/{folder}")
        )
        project.kept[task_files] = list(filter(is_task_file, paths))
    return list(project.kept[task_files])


def _names(folder: str) -> list[str]:
    with suppress(OSError):
        return sorted(os.listdir(folder))
    return []


def invocations_in(path: str, text: str) -> list[Invocation]:
    """The commands of one version of a file. There are none if it is no workflow or task file."""
    return list(_parsed(path, text))


@lru_cache(maxsize=64)  # each tool asks, and a warm process asks at each edit
def _parsed(path: str, text: str) -> list[Invocation]:
    return [Invocation(**each) for each in parsed.once(_read, path, text)] if is_task_file(path) else []


def _read(path: str, text: str) -> list[dict[str, Any]]:
    readers = (reader for pattern, reader in READERS.items() if re.fullmatch(pattern, path))
    return [vars(each) for reader in readers for each in reader(path, text)]


@lru_cache(maxsize=1024)
def is_task_file(path: str) -> bool:
    return any(re.fullmatch(pattern, path) for pattern in READERS)
