"""The trials for one project, each with what the project's own commands say. narness has no part in this."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

import edits
from project import Command, Project

TRIES = 12  # behaviour faults in one file; each costs a run of the suite
NOT_SOURCE = re.compile(r"test|spec|bench|example|docs?/|dist/|config|setup\.py")


@dataclass(frozen=True)
class Trial:
    """A change: either `files` written over the newest commit, or `commit` against its first parent."""

    name: str
    files: dict[str, str] = field(default_factory=dict)
    commit: str = ""
    failing: tuple[Command, ...] = ()
    incomparable: tuple[Command, ...] = ()  # these fail on the parent too


def main_source(project: Project) -> str:
    """Choose the file of source that offers the most faults."""
    paths = project.git("ls-files", "-z").split("\0")
    sources = (path for path in paths if edits.language(path) and not NOT_SOURCE.search(path))
    return max(sources, key=lambda path: sum(1 for _ in edits.behaviour_faults(project.read(path))))


def _caught(project: Project, command: Command, sources: dict[str, str]) -> tuple[str, int, str] | None:
    """Find a behaviour fault that the command catches: its file, the index of its line, and the new text."""
    for path, text in sources.items():
        for index, changed in islice(edits.behaviour_faults(text), TRIES):
            if project.catches(command, {path: changed}):
                return path, index, changed
    return None


def _fault(project: Project, command: Command, sources: dict[str, str]) -> dict[str, str] | None:
    if command.kind == "test":
        caught = _caught(project, command, sources)
        return {caught[0]: caught[2]} if caught else None
    candidates = (
        {path: changed}
        for path, text in sources.items()
        for changed in edits.static_faults(path, text, command.kind)
    )
    return next((files for files in candidates if project.catches(command, files)), None)


def _failing(project: Project, commit: str, files: dict[str, str]) -> Iterator[Command]:
    return (command for command in project.commands if project.fails(command, commit, files))


def _harmless(project: Project, sources: dict[str, str]) -> Trial:
    """Rewrite a line on which a fault was caught, since that proves that the tests run it."""
    for command in project.commands:
        if command.kind == "test" and (caught := _caught(project, command, sources)):
            path, index, _ = caught
            for changed in edits.harmless_edits(path, sources[path], index):
                if not any(_failing(project, project.head, {path: changed})):
                    return Trial("harmless edit", {path: changed})
    raise SystemExit("found no tested line to rewrite: name another file with --source")


def _history(project: Project, number: int) -> Iterator[Trial]:
    listing = project.git("rev-list", "--first-parent", "--min-parents=1", f"-{number}", project.head)
    for commit in listing.split():
        parent = project.git("rev-parse", f"{commit}^")
        failing = list(_failing(project, commit, {}))
        old = tuple(command for command in failing if project.fails(command, parent, {}))
        new = tuple(command for command in failing if command not in old)
        yield Trial(f"commit {commit[:7]}", commit=commit, failing=new, incomparable=old)


def prepare(project: Project, paths: Iterable[str], commits: int) -> list[Trial]:
    """Return the harmless edit, a fault for each command that one is found for, and the last commits."""
    sources = {path: project.read(path) for path in paths}
    for command in _failing(project, project.head, {}):
        output = project.forget(command)["output"]
        raise SystemExit(f"`{command.line}` fails on the untouched project:\n{output}")
    trials = [_harmless(project, sources)]
    for number, command in enumerate(project.commands, 1):
        if files := _fault(project, command, sources):
            trials.append(Trial(f"fault {number} {command.kind}", files, failing=(command,)))
        else:
            print(f"  no trial: `{command.line}` catches none of the faults")
    return [*trials, *_history(project, commits)]
