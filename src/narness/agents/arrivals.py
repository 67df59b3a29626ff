"""Telling the commits that a session made from those that came by a pull, a merge or a checkout."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from narness.agents.session import SessionBase
from narness.system import checkouts, diff
from narness.system.errors import Error
from narness.system.git import Blob, Repository

RECENT_COMMITS = "--max-count=1000"
MOST_BASES = 8
MOST_UNDONE = 50
# The entries of a reflog that only move HEAD. Any other made a commit, as a rebase or a cherry-pick does.
MOVES = re.compile(
    r"$|(checkout|reset|clone|Branch|initial pull)\b"
    r"|(?!commit).*?(: [Ff]ast-forward$|\((start|finish|abort|reset)\):)"
)
REPLAYS = re.compile(r"cherry-pick:|[^:]*\(pick\):")


class Made(NamedTuple):
    """A commit that was made in a work tree."""

    id: str
    time: int
    is_copy: bool  # of somebody else's, or of one from before the session


def bases(repository: Repository, standing: SessionBase, roots: Collection[str], objects: Path) -> list[str]:
    """The newest commits that are not the session's, less anything in them that is. `roots` are its own."""
    head = repository.resolve("HEAD")
    if not head or head == standing.head:
        return []
    with suppress(Error):
        span = [RECENT_COMMITS, head, "--not", *filter(None, [standing.head])]
        lines = repository.ask("rev-list", "--topo-order", "--timestamp", "--parents", *span).splitlines()
        listed = {commit: (int(time), parents) for time, commit, *parents in map(str.split, lines)}
        here, elsewhere = _made(repository, standing, roots)
        claimed = {each.id for each in here} | (_from_this_clone(repository, span) - elsewhere)
        claimed -= {each.id for each in here if each.is_copy}
        own = {each for each, (time, _) in listed.items() if each in claimed and time >= int(standing.since)}
        foreign = [each for each in listed if each not in own]
        covered = {parent for each in foreign for parent in listed[each][1]}
        # A squash or a rebase elsewhere may have brought back what these did.
        left = [each.id for each in here if each.time >= int(standing.since) and not each.is_copy]
        left = [each for each in dict.fromkeys(left) if each not in listed and each != standing.head]
        writing, found = repository.writing_to(objects), []
        for tip in [each for each in foreign if each not in covered][:MOST_BASES]:
            # The session may have pushed, and then pulled what somebody built on that.
            beneath = repository.ask("rev-list", "--topo-order", "--no-merges", tip, *span[2:]) if own else ""
            found.append(_without(writing, tip, [each for each in beneath.split() if each in own], left))
        return found if listed else [head]
    return []


def _made(
    repository: Repository, standing: SessionBase, roots: Collection[str]
) -> tuple[list[Made], set[str]]:
    """In the session's work trees, and in the others."""
    here, elsewhere = list(_made_in(repository, standing)), list[Made]()
    for root in checkouts.others(str(repository.root)):
        if other := Repository.find(Path(root)):
            (here if root in roots else elsewhere).extend(_made_in(other, standing))
    return here, {each.id for each in elsewhere}


def _made_in(repository: Repository, standing: SessionBase) -> Iterator[Made]:
    for commit, time, written, author, committer, action in _reflog(repository, "%H %ct %at %ae %ce %gs"):
        if not MOVES.match(action):
            is_foreign = int(written) < int(standing.since) or author != committer
            yield Made(commit, int(time), is_foreign and bool(REPLAYS.match(action)))


def _from_this_clone(repository: Repository, span: Sequence[str]) -> set[str]:
    """Those that no fetch brought. A work tree's log goes when it is removed, so that alone cannot tell."""
    log = list(_reflog(repository, "%H %gs", "--remotes"))
    pushed = {commit for commit, action in log if action == "update by push"}
    fetched = {*(commit for commit, _ in log), *repository.ask("rev-parse", "--remotes").split()} - pushed
    excluded = "".join(f"^{commit}\n" for commit in fetched).encode()
    return set(repository.ask("rev-list", "--stdin", *span, stdin=excluded).split())


def _reflog(repository: Repository, fields: str, *refs: str) -> Iterator[list[str]]:
    form = f"--format={fields.replace(' ', '%x00')}"
    log = repository.git("log", "-g", RECENT_COMMITS, "--no-show-signature", form, *refs, ok=None).stdout
    return (line.split("\0") for line in log.split("\n") if line)


def _without(repository: Repository, tip: str, beneath: Sequence[str], others: Sequence[str]) -> str:
    """A commit's tree with these commits undone, newest first. Only those `beneath` are surely in it."""
    tree = tip
    for commit in [*beneath, *others[:MOST_UNDONE]]:
        parent = repository.resolve(f"{commit}^") or repository.empty_tree()
        since = repository.differences(commit, tree)
        undone: dict[str, Blob | None] = {}
        for path, (old, new) in repository.differences(parent, commit).items():
            now = since[path][1] if path in since else new
            if now == new:
                undone[path] = old
            elif now != old:
                merged = _merged(repository, path, now, new, old)
                undone[path] = merged or (old if commit in beneath else now)
        tree = repository.compose(tree, undone)
    return tree


def _merged(repository: Repository, path: str, *versions: Blob | None) -> Blob | None:
    """The first version, with the step from the second to the third. None if they conflict."""
    blobs = [each for each in versions if each and each.is_file]
    if len(blobs) < len(versions):
        return None
    merged = diff.merged(*(repository.read(blob, path) for blob in blobs))
    return None if merged is None else repository.store(merged, path, blobs[0].mode)
