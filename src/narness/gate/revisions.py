"""From a scope to the versions that it names."""

import re

from narness.gate.request import Scope
from narness.gate.worktree import WorkTree
from narness.system.errors import Error
from narness.system.git import Repository


def subject(work: WorkTree, scope: Scope) -> str | None:
    """The tree to judge, or None if the work tree is that tree already."""
    if scope.commit:
        commit = _commit(work.repository, scope.commit)
        return None if commit == work.head and not work.in_head else commit
    if scope.subject == "index" and (work.unstaged or work.untracked or work.conflicted):
        return work.write_tree(unstaged=False, untracked=False)
    if scope.subject == "tracked" and work.untracked:
        return work.write_tree(unstaged=True, untracked=False)
    return None


def bases(work: WorkTree, scope: Scope) -> list[str]:
    """What to compare with. While a merge is under way, every parent is a base."""
    if scope.everything:
        return []
    repository = work.repository
    tip = _commit(repository, scope.commit) if scope.commit else work.head
    merging = repository.git_dir / "MERGE_HEAD"
    incoming = merging.read_text().split() if merging.exists() and not scope.commit else []
    if scope.since:
        return [scope.since, *scope.also, *incoming]
    parents = [tip, *incoming] if tip else []
    if scope.base:
        return [_merge_base(repository, scope.base, parents)]
    return parents or [repository.empty_tree()]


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
