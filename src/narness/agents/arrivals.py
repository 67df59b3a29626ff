"""Telling the commits that a session made from those that came by a pull, a merge or a checkout."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from narness.agents.session import Footing
from narness.system import checkouts
from narness.system.errors import Error
from narness.system.git import Blob, Repository

RECENT_COMMITS = "--max-count=1000"
# The entries of a reflog that only move HEAD. Any other made a commit, as a rebase or a cherry-pick does.
MOVES = re.compile(
    r"$|(checkout|reset|clone|Branch|initial pull)\b"
    r"|(?!commit).*?(: [Ff]ast-forward$|\((start|finish|abort|reset)\):)"
)


def base(repository: Repository, footing: Footing, roots: Collection[str], objects: Path) -> str | None:
    """The newest commit that is not the session's, less anything in it that is. `roots` are the session's."""
    head = repository.resolve("HEAD")
    if not head or head == footing.head:
        return None
    with suppress(Error):
        span = [RECENT_COMMITS, head, "--not", *filter(None, [footing.head])]
        listed = [
            line.split()
            for line in repository.ask("rev-list", "--topo-order", "--timestamp", *span).splitlines()
        ]
        recent = {commit for made, commit in listed if int(made) >= int(footing.since)}
        own = recent & _made_by_session(repository, span, roots)
        if not (newest := next((commit for _, commit in listed if commit not in own), None)):
            return None if listed else head
        # The session may have pushed, and then pulled what somebody built on that.
        beneath = (
            repository.ask("rev-list", "--topo-order", "--no-merges", newest, *span[2:]).split()
            if own
            else []
        )
        if pushed := [commit for commit in beneath if commit in own]:
            return repository.writing_to(objects).compose(newest, _before(repository, pushed))
        return newest
    return None


def _made_by_session(repository: Repository, span: Sequence[str], roots: Collection[str]) -> set[str]:
    """Those made in its work trees, and unpublished ones that no other work tree claims."""
    here, elsewhere = _made_in(repository), set[str]()
    for root in checkouts.others(str(repository.root)):
        if other := Repository.find(Path(root)):
            (here if root in roots else elsewhere).update(_made_in(other))
    return here | (set(repository.ask("rev-list", *span, "--remotes").split()) - elsewhere)


def _made_in(repository: Repository) -> set[str]:
    log = repository.git("reflog", RECENT_COMMITS, "--no-show-signature", "--format=%H %gs", ok=None).stdout
    entries = (line.partition(" ") for line in log.splitlines())
    return {commit for commit, _, action in entries if not MOVES.match(action)}


def _before(repository: Repository, commits: Sequence[str]) -> dict[str, Blob | None]:
    """The files that these commits touch, as they were before the oldest, which is the last."""
    parents = {commit: repository.resolve(f"{commit}^") or repository.empty_tree() for commit in commits}
    differences = (repository.differences(parent, commit) for commit, parent in parents.items())
    return {path: old for each in differences for path, (old, _) in each.items()}
