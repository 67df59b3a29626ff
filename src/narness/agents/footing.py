"""A session's base in a work tree: what was there before the agent, and what it did not write."""

import time
from contextlib import suppress
from pathlib import Path

from narness.agents.session import Footing, Session
from narness.gate.request import Scope
from narness.gate.worktree import WorkTree
from narness.system.errors import Error
from narness.system.git import Repository

RECENT_COMMITS = "--max-count=1000"


def existing_folder(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if folder.is_dir())


def key(repository: Repository) -> str:
    """Equal while nothing changes. It needs no plugin, so that an idle stop stays cheap."""
    return WorkTree(repository, litter=("__pycache__",)).key


def as_it_stands(repository: Repository, session: Session) -> Footing:
    """The person's uncommitted work is part of it. Its objects are the session's, not the repository's."""
    from narness.gate.registry import registry

    settled = key(repository)
    work = WorkTree(repository.writing_to(session.objects_for(repository)), registry().litter)
    base = work.write_tree(unstaged=True, untracked=True) if work.in_head or not work.head else work.head
    return Footing(base, work.head, time.time(), settled=settled)


def at_head(repository: Repository | None) -> Footing:
    """For a work tree that narness first sees after the agent has been in it."""
    head = repository.resolve("HEAD") if repository else None
    return Footing(head or (repository.empty_tree() if repository else None), head, time.time())


def scope(
    repository: Repository | None, footing: Footing | None, session: Session, paths: tuple[Path, ...]
) -> Scope:
    if not (repository and footing and footing.base and session.lasting):
        return Scope(paths)
    also = tuple(_brought_in(repository, footing))
    return Scope(paths, since=footing.base, also=also, objects=session.objects_for(repository))


def _brought_in(repository: Repository, footing: Footing) -> list[str]:
    """The newest commit that came by a pull, a merge or a checkout. What it holds is not the agent's work."""
    head = repository.resolve("HEAD")
    if not head or head == footing.head:
        return []
    with suppress(Error):
        span = [RECENT_COMMITS, head, "--not", *filter(None, [footing.head])]
        arrivals = repository.ask("rev-list", "--topo-order", "--timestamp", *span).splitlines()
        unpublished = repository.ask("rev-list", *span, "--remotes").split()
        log = repository.ask("reflog", RECENT_COMMITS, "--no-show-signature", "--format=%H %gs").splitlines()
        made_here = {
            *unpublished,
            *(entry.split()[0] for entry in log if entry.partition(" ")[2].startswith("commit")),
        }
        for made, commit in map(str.split, arrivals):
            if int(made) < int(footing.since) or commit not in made_here:
                return [commit]
        return [] if arrivals else [head]
    return []
