"""`narness pre-commit`: `narness check`, on what pre-commit or prek was asked to look at."""

import os
from dataclasses import replace
from pathlib import Path

from narness.cli import checking
from narness.cli.pre_commit import filters
from narness.cli.pre_commit.runner import Runner
from narness.gate import pushing
from narness.gate.request import Scope
from narness.system.errors import Error
from narness.system.git import Repository


def main(argv: list[str]) -> int:
    parser = checking.parser()
    parser.prog = "narness pre-commit"
    parser.add_argument("--hook", metavar="ID", help="the hook whose `files` and `exclude` apply")
    args = parser.parse_args(argv)
    request = checking.request_from(args)
    repository = Repository.find(Path.cwd())
    if not repository:
        raise Error(f"{Path.cwd()} is not in a git repository: use `narness check`")
    runner = Runner.find(repository.root)
    keep = filters.read(runner, args.hook, argv)
    scope = replace(_scope(request.scope, runner, repository), keep=keep)
    return checking.exit_code(checking.execute(replace(request, scope=scope), args))


def _scope(own: Scope, runner: Runner, repository: Repository) -> Scope:
    """In the runner's own order of precedence. A scope flag among the hook's `args` still holds."""
    base = os.environ.get("PRE_COMMIT_FROM_REF")
    commit = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH")
    remote = os.environ.get("PRE_COMMIT_REMOTE_NAME")
    if remote and commit and not (own.base or own.everything) and (pushed := repository.resolve(commit)):
        # After a rebase, the runner's base is the branch's old tip, which lacks what came from upstream.
        added = pushing.scope(repository, pushed, repository.resolve(base) if base else None, remote)
        return replace(added or Scope(commit=pushed, since=pushed), paths=own.paths)
    if commit:
        base = own.base or base
        return replace(own, base=base, commit=commit, everything=own.everything or not base)
    if runner.paths:
        return replace(own, paths=runner.paths)
    if runner.all_files:
        return replace(own, subject="tracked", everything=not own.base)
    return replace(own, subject="index")
