"""From a scope to the versions that it names."""

import os
import re

from narness.gate.request import Request, Scope
from narness.gate.worktree import WorkTree
from narness.system.errors import Error
from narness.system.git import Repository


def subject(work: WorkTree, request: Request) -> str | None:
    """The tree to judge, or None if the work tree is that tree already."""
    scope = request.scope
    if scope.tree:
        return scope.tree
    if scope.commit:
        commit = _commit(work.repository, scope.commit)
        return commit if request.isolated or commit != work.head or work.in_head else None
    if scope.subject == "index" and (request.isolated or work.unstaged or work.untracked or work.conflicted):
        return work.write_tree(unstaged=False, untracked=False)
    if scope.subject == "tracked" and (request.isolated or work.untracked):
        return work.write_tree(unstaged=True, untracked=False)
    return None


def bases(work: WorkTree, scope: Scope) -> list[str]:
    """What to compare with. While a merge is under way, every parent is a base."""
    if scope.everything:
        return []
    repository = work.repository
    tip = _commit(repository, scope.commit) if scope.commit else work.head
    incoming = [] if scope.commit or scope.tree else _being_merged(repository)
    if scope.since:
        return [scope.since, *scope.also, *incoming]
    parents = [tip, *incoming] if tip else []
    if scope.base:
        return [_merge_base(repository, scope.base, parents)]
    return parents or [repository.empty_tree()]


def _being_merged(repository: Repository) -> list[str]:
    merging = repository.git_dir / "MERGE_HEAD"
    if merging.exists():
        return merging.read_text().split()
    if (squashing := repository.git_dir / "SQUASH_MSG").exists():  # it lists the commits, newest first
        tip = re.findall(r"^commit ([0-9a-f]+)", os.fsdecode(squashing.read_bytes()), re.M)[:1]
        return [each for each in tip if _is_published(repository, each)]
    # git runs `pre-merge-commit` before it writes that file, but has set a variable for each commit.
    named = (name.removeprefix("GITHEAD_") for name in sorted(os.environ) if name.startswith("GITHEAD_"))
    return list(filter(None, map(repository.resolve, named)))


def _is_published(repository: Repository, commit: str) -> bool:
    """A person who squashes a branch of their own answers for it."""
    return bool(repository.resolve(commit)) and not repository.ask(
        "rev-list", "-1", commit, "--not", "--remotes"
    )


def _commit(repository: Repository, ref: str) -> str:
    if commit := repository.resolve(ref):
        return commit
    raise Error(f"`{ref}` is not a commit in this clone{_how_to_fetch(repository, ref)}")


def _how_to_fetch(repository: Repository, ref: str) -> str:
    remotes = repository.ask("remote").split()
    if not remotes:
        return ""
    remote, _, branch = ref.partition("/")
    if re.fullmatch(r"[0-9a-f]{7,}|.*[~^@].*", ref):
        wanted = remotes[0]
    elif remote in remotes:
        wanted = f"{remote} {branch}:refs/remotes/{ref}"
    else:
        wanted = f"{remotes[0]} {ref}:{ref}"
    return f"; fetch it: git fetch {'--unshallow ' if repository.is_shallow else ''}{wanted}"


def _merge_base(repository: Repository, ref: str, tips: list[str]) -> str:
    commit = _commit(repository, ref)
    if tips and (found := repository.git("merge-base", commit, *tips, ok=(0, 1)).stdout.strip()):
        return found
    if repository.is_shallow:
        raise Error(f"this shallow clone lacks the merge base with `{ref}`; fetch it: git fetch --unshallow")
    raise Error(f"`{ref}` shares no history with HEAD; use --all to check everything")
