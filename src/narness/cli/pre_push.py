"""`narness pre-push`: the gate, on the commits that git is about to push."""

import sys
from dataclasses import replace
from pathlib import Path

from narness.cli import checking
from narness.gate import pushing
from narness.system.errors import Error
from narness.system.git import Repository


def main(argv: list[str]) -> int:
    parser = checking.parser()
    parser.prog = "narness pre-push"
    parser.description = "As git's pre-push hook: PATH stands for git's two arguments, and stdin is git's."
    args = parser.parse_args(argv)
    repository = Repository.find(Path.cwd())
    if not (repository and args.paths) or sys.stdin.isatty():
        raise Error("`narness pre-push` runs as git's hook; elsewhere use `narness check --base REF`")
    remote, args.paths = args.paths[0], []
    request = checking.request_from(args)
    updates = [line.split() for line in sys.stdin if line.strip()]
    # A deletion, or a tag on something that is no commit, resolves to nothing.
    pushed = {repository.resolve(words[-3]): repository.resolve(words[-1]) for words in updates}
    scopes = [
        pushing.scope(repository, commit, theirs, remote) for commit, theirs in pushed.items() if commit
    ]
    reports = [checking.execute(replace(request, scope=scope), args) for scope in scopes if scope]
    return max(map(checking.exit_code, reports), default=0)
