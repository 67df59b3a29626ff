"""Linked work trees."""

from support import Repo

PLACES = [".claude/worktrees/x", "../beside"]


def add_worktree(repo, place=PLACES[0], *start):
    repo.git("worktree", "add", "-q", "-b", place.rpartition("/")[2], place, *start)
    return Repo((repo.root / place).resolve())


def rerun(repo, finding, **options):
    """Run the command that a test's finding gives, as a person would."""
    return repo.run("sh", "-c", finding["fix"].rpartition("rerun it with: ")[2], **options)
