"""The commit moment as one of lefthook's jobs: it judges the commit that lefthook is about to make."""

import os
import time
from contextlib import suppress
from pathlib import Path

import psutil

from narness.cli import check
from narness.setup import git_hooks, lefthook_config
from narness.setup.document import Table
from narness.system.errors import Error
from narness.system.git import Repository

POLL_SECONDS = 0.05
QUIET_POLLS = 4  # between two jobs of a group, lefthook has no child for a moment


def main(argv: list[str]) -> int:
    if not (repository := Repository.find(Path.cwd())):
        raise Error(
            "this runs as a job of lefthook's pre-commit hook; elsewhere use `narness check --staged`"
        )
    arguments = [*git_hooks.CALLS["pre-commit"].split()[1:], *argv]
    parents = psutil.Process().parents()
    if not (lefthook := next((each for each in parents if _is_lefthook(each)), None)):
        return check.main(arguments)  # nothing has hidden the unstaged changes, or will stage anything
    settings = lefthook_config.load(repository)
    if lefthook_config.table(settings.get("pre-commit")).get("parallel"):
        _wait_for_other_jobs(lefthook, {psutil.Process(), *parents})
    if not (fixed := _still_to_be_staged(repository, settings)):
        return check.main(arguments)
    with repository.draft() as draft:
        draft.git("update-index", "--remove", "--", *fixed)
        os.environ["GIT_INDEX_FILE"] = str(draft.index)
        return check.main(arguments)


def _is_lefthook(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.name().startswith("lefthook")
    return False


def _wait_for_other_jobs(lefthook: psutil.Process, own: set[psutil.Process]) -> None:
    """Under `parallel`, lefthook has no way to run one job after the others."""
    quiet = 0
    with suppress(psutil.NoSuchProcess):
        while quiet < QUIET_POLLS:
            time.sleep(POLL_SECONDS)
            quiet = 0 if any(map(_is_working, set(lefthook.children()) - own)) else quiet + 1


def _is_working(job: psutil.Process) -> bool:
    """A second job like this one would wait for this one in turn."""
    with suppress(psutil.Error):
        return "narness lefthook" not in " ".join(job.cmdline())
    return False


def _still_to_be_staged(repository: Repository, settings: Table) -> list[str]:
    """lefthook stages what `stage_fixed` jobs have changed only after the last job.

    Until then it hides the unstaged part of each staged file, so what differs there is a job's work.
    """
    fixers = [job for job in lefthook_config.jobs(settings, "pre-commit") if job.own.get("stage_fixed")]
    if not fixers:
        return []
    listing = ("diff", "--name-only", "-z", "--no-renames", "--ignore-submodules")
    changed = set(repository.fields(*listing, "--cached")) & set(repository.fields(*listing))
    return [path for path in sorted(changed) if any(job.selects(path, settings) for job in fixers)]
