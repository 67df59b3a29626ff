"""A session's base in a work tree: what was there before the agent, and what it did not write."""

import os
import re
import time
from dataclasses import replace
from pathlib import Path

from narness.agents import arrivals
from narness.agents.session import Session, SessionBase, State
from narness.gate.request import Scope
from narness.gate.worktree import WorkTree
from narness.system import checkouts
from narness.system.by_products import ByProducts
from narness.system.files import stamp
from narness.system.git import Blob, Repository


def existing_folder(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if folder.is_dir())


def key(repository: Repository, standing: SessionBase) -> str:
    """A value that is equal while nothing changes. It loads no plugin, so that an idle stop stays cheap."""
    return WorkTree(repository, ByProducts(*map(frozenset, standing.by_products))).key


def as_it_stands(repository: Repository, session: Session) -> SessionBase:
    """The person's uncommitted work is part of it. Its objects are the session's, not the repository's."""
    work = WorkTree(repository.writing_to(session.objects_for(repository)), _by_products())
    base = work.write_tree(unstaged=True, untracked=True) if work.in_head or not work.head else work.head
    return SessionBase(base, work.head, time.time(), settled=work.key, by_products=_stored_by_products())


def at_head(repository: Repository | None) -> SessionBase:
    """For a work tree that narness first sees after the agent has been in it."""
    head = repository.resolve("HEAD") if repository else None
    return SessionBase(
        head or (repository.empty_tree() if repository else None),
        head,
        time.time(),
        by_products=_stored_by_products(),
    )


def heads_of_others(repository: Repository) -> dict[str, str]:
    """Where the repository's other work trees stand, by their roots."""
    if not checkouts.others(str(repository.root)):
        return {}
    listed = re.findall(
        r"^worktree (.*)\nHEAD (\w+)", repository.ask("worktree", "list", "--porcelain"), re.M
    )
    return {os.path.realpath(root): head for root, head in listed if head.strip("0")}


def enter(repository: Repository, session: Session, state: State) -> None:
    """Give the session a base in another work tree of its repository: that one as the session began."""
    root = str(repository.root)
    siblings = checkouts.others(root)
    began = [each for at, each in state.bases.items() if at in siblings and each.paths is None]
    if root in state.bases or not began:
        return
    since = min(each.since for each in began)
    # A work tree that was added since then starts where its log does.
    log = repository.git("reflog", "--format=%H", ok=None).stdout.split()
    head = state.heads.get(root) or next(reversed(log), None) or began[0].head
    writing = repository.writing_to(session.objects_for(repository))
    base = head or repository.empty_tree()
    older = {
        path: now for path, now in _changes(writing, base).items() if _written(repository.root / path) < since
    }
    state.bases[root] = SessionBase(
        writing.compose(base, older), head, since, by_products=began[0].by_products
    )


def without_others_work(
    repository: Repository, standing: SessionBase, session: Session
) -> SessionBase | None:
    """With what other sessions in the work tree wrote as part of the base. None if that is all there is."""
    root = str(repository.root)
    others = list(session.others_in(root, standing.since))
    if not (others and standing.base and session.lasting):
        return standing
    ran_commands = session.commands().get(root, 0) > max(standing.since, standing.settled_at)
    others_ran_commands = any(commanded > standing.since for commanded, _ in others)

    def is_theirs(path: str) -> bool:
        file = f"{root}/{path}"
        if any(edited.get(file) == list(stamp(file)) for _, edited in others):
            return file not in standing.edited
        return others_ran_commands and not ran_commands and file not in standing.edited

    writing = repository.writing_to(session.objects_for(repository))
    changes = _changes(writing, standing.base)
    theirs = {path: now for path, now in changes.items() if is_theirs(path)}
    return (
        None
        if theirs and theirs == changes
        else replace(standing, base=writing.compose(standing.base, theirs))
    )


def scope(
    repository: Repository | None, standing: SessionBase | None, session: Session, paths: tuple[Path, ...]
) -> Scope:
    if not (repository and standing and standing.base and session.lasting):
        return Scope(paths)
    objects = session.objects_for(repository)
    with session.state() as state:
        roots = list(state.bases)
    also = arrivals.bases(repository, standing, roots, objects)
    return Scope(paths, since=standing.base, also=tuple(also), objects=objects)


def _by_products() -> ByProducts:
    from narness.gate.registry import registry

    return registry().by_products


def _stored_by_products() -> list[list[str]]:
    return list(map(sorted, _by_products()))


def _changes(repository: Repository, base: str) -> dict[str, Blob | None]:
    """What each file that differs from a base holds now."""
    now = WorkTree(repository, _by_products()).write_tree(unstaged=True, untracked=True)
    return {path: blob for path, (_, blob) in repository.differences(base, now).items()}


def _written(file: Path) -> float:
    """When a file was last written or, at the latest, deleted."""
    return next(each for each in (file, *file.parents) if os.path.lexists(each)).lstat().st_ctime
