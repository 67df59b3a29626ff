"""What a push adds to a remote."""

from narness.gate.request import Scope
from narness.system.git import Repository


def scope(repository: Repository, commit: str, theirs: str | None, remote: str) -> Scope | None:
    """A commit against the newest ones that the remote has. None if it has this one too."""
    is_fetched = repository.ask("for-each-ref", "--count=1", f"refs/remotes/{remote}/")
    published = [f"--remotes={remote}" if is_fetched else "--remotes", *filter(None, [theirs])]
    if not (listed := repository.ask("rev-list", "--boundary", commit, "--not", *published).split()):
        return None
    if not (boundary := [each[1:] for each in listed if each.startswith("-")]):
        return Scope(commit=commit, everything=True)
    first, *others = repository.ask("merge-base", "--independent", *boundary).split()
    return Scope(commit=commit, since=first, also=tuple(others))
