"""The commit that a GitHub event's change is compared with, fetched if the checkout lacks it."""

from collections.abc import Mapping
from typing import Any

from narness.system.errors import Error
from narness.system.git import Repository

Event = Mapping[str, Any]


class Unreachable(Error):
    """A base that is neither in the checkout nor to be had from its remote."""


def of_event(repository: Repository, name: str, event: Event) -> str | None:
    """None where the event is no change, or has nothing before it."""
    if name == "push":
        return _of_push(repository, event)
    if name == "merge_group":
        return merge_base(repository, event["merge_group"]["base_sha"])
    if "pull_request" in event:
        return _of_pull_request(repository, name, event["pull_request"])
    return None


def merge_base(repository: Repository, ref: str) -> str:
    """Where HEAD left a ref. A shallow clone is deepened only as far as it takes."""
    commit = _commit(repository, ref)
    for deeper in ("--deepen=1", "--deepen=100", "--unshallow", None):
        if found := repository.git("merge-base", commit, "HEAD", ok=(0, 1)).stdout.strip():
            return found
        if not (deeper and repository.is_shallow):
            break
        _fetch(repository, [deeper], [commit, repository.ask("rev-parse", "HEAD")])
    raise Unreachable(f"`{ref}` shares no history with the checkout")


def _of_pull_request(repository: Repository, name: str, request: Event) -> str:
    head = request["head"]["sha"]
    # The commit object names its parents even where a shallow clone hides them.
    header = repository.ask("cat-file", "commit", "HEAD").partition("\n\n")[0]
    parents = [line.split()[1] for line in header.split("\n") if line.startswith("parent ")]
    if parents[1:] == [head]:
        # GitHub's trial merge. The event's `base.sha` can be older than what it merged into.
        return _commit(repository, parents[0])
    if name == "pull_request_target" and repository.resolve("HEAD") != head:
        raise Error("this checkout is not the pull request's code: run narness on `pull_request`")
    return merge_base(repository, request["base"]["sha"])


def _of_push(repository: Repository, event: Event) -> str | None:
    if event["ref"].startswith("refs/tags/"):
        return None
    before, default = event["before"], event["repository"]["default_branch"]
    created = not before.strip("0")
    if not (created or event.get("forced")):
        return merge_base(repository, before)
    # After a rebase, what the branch took from the default branch is not its own change.
    on_default = event["ref"] == f"refs/heads/{default}"
    if on_default and created:
        return None
    try:
        return merge_base(repository, before if on_default else default)
    except Unreachable:
        return None  # history was replaced: checking everything is the safe side


def _commit(repository: Repository, ref: str) -> str:
    if commit := repository.resolve(ref) or repository.resolve(f"origin/{ref}"):
        return commit
    _fetch(repository, ["--depth=1"] if repository.is_shallow else [], [ref.removeprefix("origin/")])
    return repository.ask("rev-parse", "FETCH_HEAD^{commit}")


def _fetch(repository: Repository, options: list[str], refs: list[str]) -> None:
    # Objects only: no ref moves, and nothing asks for a password.
    quiet = ["--no-tags", "--refmap=", "--no-recurse-submodules", "--no-auto-gc"]
    command = ["fetch", *quiet, *options, "--end-of-options", "origin", *refs]
    output = repository.git(*command, ok=None, env={"GIT_TERMINAL_PROMPT": "0"})
    if output.code:
        advice = "give actions/checkout `fetch-depth: 0`"
        raise Unreachable(f"cannot fetch the base `{refs[0]}`; {advice}\n{output.failure()}")
