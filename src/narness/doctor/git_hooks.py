"""Whether git would call narness at a commit and at a push."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

import yaml

from narness.doctor import settings
from narness.doctor.diagnosis import Diagnosis
from narness.doctor.entries import CALLS_NARNESS
from narness.setup import git_hooks, pre_commit, stamp
from narness.system.git import Repository

RULE = "git-hook"
OLD_STAGE_NAMES = {"commit": "pre-commit", "push": "pre-push"}
CALLS_PRE_COMMIT = re.compile(r"^[^#\n]*\b(pre.commit|prek) run\b", re.MULTILINE)


def examine(repository: Repository | None) -> Iterator[Diagnosis]:
    if not repository:
        yield Diagnosis("note", "git", RULE, "this is no git repository")
        return
    try:
        stages = set(_stages(repository.root))
    except yaml.YAMLError as error:
        why, fix = f"it is not valid YAML: {error}", "correct it, and try `pre-commit validate-config`"
        yield Diagnosis("problem", pre_commit.FILE, "settings", why, fix)
        return
    hooks = git_hooks.in_effect(repository).values()
    found = [each for file in hooks if (each := _hook(repository, file, staged=file.name in stages))]
    yield from found or [
        Diagnosis("warning", "git", "no-hooks", "no git hook calls narness", "run `narness init`")
    ]


def _hook(repository: Repository, file: Path, *, staged: bool) -> Diagnosis | None:
    """`staged`: pre-commit's configuration has a hook of narness for this stage."""
    where, usual = settings.shown(file, repository.root), repository.common_dir / "hooks" / file.name
    if _reaches_narness(file, staged):
        if os.access(file, os.X_OK) or (file.parent / "_/h").exists():  # husky gives its hooks to `sh`
            return Diagnosis("ok", where, RULE, "calls narness")
        why = "it is not executable, so git ignores it"
        return Diagnosis("problem", where, RULE, why, f"run `chmod +x {shlex.quote(where)}`")
    if _reaches_narness(usual, staged):
        why = f"`core.hooksPath` makes git run {where} in its place, which does not call narness"
        fix = "run `git config --show-origin core.hooksPath`, and unset it, or call this hook from there"
        may_hand_over = "hooks/" in git_hooks.content(file)
        where = settings.shown(usual, repository.root)
        return Diagnosis("warning" if may_hand_over else "problem", where, RULE, why, fix)
    if staged:
        why = f"it has a hook of narness for {file.name}, but pre-commit is not installed for that stage"
        return Diagnosis(
            "problem", pre_commit.FILE, RULE, why, f"run `pre-commit install --hook-type {file.name}`"
        )
    return None


def _reaches_narness(file: Path, staged: bool) -> bool:
    text = git_hooks.content(file)
    if git_hooks.is_pre_commits(file):  # it goes on running the hook that it displaced
        return staged or _reaches_narness(file.with_name(f"{file.name}.legacy"), staged)
    return stamp.MARK in text or bool(
        CALLS_NARNESS.search(text) or (staged and CALLS_PRE_COMMIT.search(text))
    )


def _stages(root: Path) -> Iterator[str]:
    """Those at which pre-commit's configuration asks for narness."""
    loaded = yaml.safe_load(git_hooks.content(root / pre_commit.FILE))
    for source in settings.items(loaded, "repos"):
        is_local = settings.at(source, "repo") == "local"  # the published hooks name their own stages
        usual = (is_local and settings.items(loaded, "default_stages")) or ["pre-commit"]
        for hook in settings.items(source, "hooks"):
            if any("narness" in str(settings.at(hook, key)) for key in ("id", "entry")):
                own = ["commit-msg"] if settings.at(hook, "id") == "narness-commit-msg" else usual
                for stage in settings.items(hook, "stages") or own:
                    yield OLD_STAGE_NAMES.get(str(stage), str(stage))
