"""Whether lefthook, once git has started it, would run narness."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from narness.setup import launcher
from narness.setup.document import Table
from narness.setup.lefthook import can_start
from narness.setup.lefthook_config import Job

Obstacle = tuple[Literal["warning", "problem"], str, str]  # with why, and the fix


def obstacles(root: Path, hook: Path, settings: Table, job: Job) -> Iterator[Obstacle]:
    if not can_start(root, hook, settings):
        why = "lefthook is not installed, and without it its hook lets everything pass"
        yield "problem", why, "install the project's lefthook"
    if os.environ.get("LEFTHOOK") in ("0", "false"):
        yield "problem", "the variable LEFTHOOK turns lefthook off", "run `unset LEFTHOOK`"
    labels = {job.name, *(word for tags in job.gathered("tags") for word in re.split("[, ]", str(tags)))} - {
        ""
    }
    if labels & set(os.environ.get("LEFTHOOK_EXCLUDE", "").split(",")):
        yield (
            "problem",
            f"the variable LEFTHOOK_EXCLUDE leaves out `{job.name}`",
            "run `unset LEFTHOOK_EXCLUDE`",
        )
    fix = f"remove that from `{hook.name}` in lefthook's configuration, which `lefthook dump` shows"
    if labels & set(map(str, job.gathered("exclude_tags"))):
        yield "problem", f"`exclude_tags` makes lefthook leave out `{job.name}`", fix
    for level in job.levels:
        if level.get("skip") is True or level.get("only") is False:
            key = "skip: true" if level.get("skip") is True else "only: false"
            yield "problem", f"`{key}` makes lefthook leave out `{job.name}`", fix
    if launcher.PATH in str(job.own.get("files")) and not job.selects(launcher.PATH, settings):
        yield "problem", f"`glob`, `exclude` or `root` leaves `{job.name}` no file, so lefthook skips it", fix
    if hook.name == "pre-push" and "pre-push" in str(job.own.get("run")) and not job.own.get("use_stdin"):
        why = f"lefthook does not tell `{job.name}` what is pushed"
        yield "problem", why, "set `use_stdin: true` for it in lefthook's configuration"
    # Commits that a merge or a rebase makes are commonly left out.
    skips = [each for each in job.gathered("skip") if each not in ("merge", "merge-commit", "rebase")]
    if skips or any(each is not True for each in job.gathered("only")):
        yield "warning", f"`skip` or `only` makes lefthook leave out `{job.name}` at times", fix
