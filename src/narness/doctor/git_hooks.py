"""Whether git would call narness at a commit and at a push."""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

from narness.doctor import lefthook, settings
from narness.doctor.diagnosis import Diagnosis
from narness.setup import git_hooks, launcher, lefthook_config, pre_commit, simple_git_hooks, stamp
from narness.setup.document import Table
from narness.setup.git_hooks import CALLS_NARNESS, content
from narness.setup.lefthook import MOVED, is_lefthooks
from narness.setup.lefthook_config import Job
from narness.setup.receipt import Receipt
from narness.system.errors import Error
from narness.system.git import Repository

RULE = "git-hook"
OLD_STAGE_NAMES = {"commit": "pre-commit", "push": "pre-push"}
CALLS_PRE_COMMIT = re.compile(r"^[^#\n]*\b(pre.commit|prek) run\b", re.MULTILINE)
INIT = "run `narness init`"


def examine(repository: Repository | None) -> Iterator[Diagnosis]:
    if not repository:
        yield Diagnosis("note", "git", RULE, "this is no git repository")
        return
    try:
        stages = list(_stages(repository.root))
    except yaml.YAMLError as error:
        why, fix = f"it is not valid YAML: {error}", "correct it, and try `pre-commit validate-config`"
        yield Diagnosis("problem", pre_commit.FILE, "settings", why, fix)
        return
    hooks, lefthooks = git_hooks.in_effect(repository), {}
    try:
        lefthooks = lefthook_config.load(repository)
    except Error as error:
        if any(map(is_lefthooks, hooks.values())):
            yield Diagnosis(
                "problem", "lefthook", "settings", str(error), "correct it, and try `lefthook validate`"
            )
            return
    found = [
        each
        for name, file in hooks.items()
        if (
            each := Hook(repository, file, {id for stage, id in stages if stage == name}, lefthooks).examine()
        )
    ]
    yield from found or [Diagnosis("warning", "git", "no-hooks", "no git hook calls narness", INIT)]


@dataclass(frozen=True)
class Hook:
    repository: Repository
    file: Path  # which git runs, or husky for it
    ids: set[str]  # of narness's hooks for this stage in pre-commit's configuration
    lefthooks: Table  # lefthook's configuration

    @property
    def jobs(self) -> list[Job]:
        return [job for job in lefthook_config.jobs(self.lefthooks, self.file.name) if job.calls_narness]

    def examine(self) -> Diagnosis | None:
        if not self._reaches_narness(self.file):
            return self._displaced() or self._not_installed() or self._gone()
        obstacles = sorted(self._obstacles(), key=lambda each: each.status != "problem")
        return obstacles[0] if obstacles else Diagnosis("ok", self._shown(self.file), RULE, "calls narness")

    def _calls_narness(self, file: Path) -> bool:
        text = content(file)
        if git_hooks.is_pre_commits(file):  # it goes on running the hook that it displaced
            legacy = _beside(file, ".legacy")
            return os.access(legacy, os.X_OK) and self._reaches_narness(legacy)
        return stamp.MARK in text or bool(CALLS_NARNESS.search(text))

    def _reaches_narness(self, file: Path) -> bool:
        runs_pre_commit = git_hooks.is_pre_commits(file) or CALLS_PRE_COMMIT.search(content(file))
        return self._calls_narness(file) or bool(
            (self.ids and runs_pre_commit) or (self.jobs and is_lefthooks(file))
        )

    def _obstacles(self) -> Iterator[Diagnosis]:
        """Yields what would stop a hook that does lead to narness."""
        folder, where = git_hooks.hooks_folder(self.repository), self._shown(self.file)
        started = folder / self.file.name
        if git_hooks.is_huskys(folder) and not (started.exists() and (folder / "h").exists()):
            yield self._problem(
                started, "husky's own hook is missing, so git runs nothing", "run `npx husky`"
            )
        elif not os.access(started, os.X_OK):
            fix = f"run `chmod +x {shlex.quote(self._shown(started))}`"
            yield self._problem(started, "it is not executable, so git ignores it", fix)
        switches = {
            "HUSKY": git_hooks.is_huskys(folder) and os.environ.get("HUSKY") == "0",
            "SKIP_SIMPLE_GIT_HOOKS": simple_git_hooks.is_its(self.file)
            and os.environ.get("SKIP_SIMPLE_GIT_HOOKS") == "1",
            **{
                name: self.ids and self.ids <= set(os.environ.get(name, "").replace(" ", "").split(","))
                for name in ("SKIP", "PREK_SKIP")
            },
        }
        for name in filter(switches.get, switches):
            yield self._problem(self.file, f"the variable {name} turns it off", f"run `unset {name}`")
        if self._calls_narness(self.file):
            kept = _beside(self.file, git_hooks.KEPT)
            if stamp.MARK in content(self.file) and (
                "call_lefthook" in content(kept) or simple_git_hooks.is_its(kept)
            ):
                why = f"{_owner(kept)} will put its own hook in this one's place when it next installs itself"
                yield Diagnosis("warning", where, RULE, why, INIT)
        elif is_lefthooks(self.file):
            by_job = [
                list(lefthook.obstacles(self.repository.root, self.file, self.lefthooks, job))
                for job in self.jobs
            ]
            for status, why, fix in min(by_job, key=len, default=[]):
                yield Diagnosis(status, where, RULE, why, fix)

    def _displaced(self) -> Diagnosis | None:
        """Looks for narness's hook in the places where git no longer looks."""
        usual, where = self.repository.common_dir / "hooks" / self.file.name, self._shown(self.file)
        if self._reaches_narness(usual):
            why = f"`core.hooksPath` makes git run {where} in its place, which does not call narness"
            if git_hooks.is_huskys(self.file.parent / "_"):
                return self._problem(usual, f"husky's {why}", INIT)
            fix = "run `git config --show-origin core.hooksPath`, and unset it, or call this hook from there"
            may_hand_over = "hooks/" in content(self.file)
            return Diagnosis("warning" if may_hand_over else "problem", self._shown(usual), RULE, why, fix)
        if self._calls_narness(huskys := self.repository.root / ".husky" / self.file.name):
            return self._problem(
                huskys, "husky is not installed in this clone, so git does not run it", "run `npx husky`"
            )
        if stamp.MARK in content(moved := _beside(self.file, MOVED)):
            return self._problem(self.file, f"lefthook has moved narness's hook to {moved.name}", INIT)
        return None

    def _not_installed(self) -> Diagnosis | None:
        """Looks for a runner whose configuration asks for narness, and which git does not start."""
        name, root = self.file.name, self.repository.root
        if self.ids:
            why = f"it has a hook of narness for {name}, but pre-commit is not installed for that stage"
            fix = f"run `pre-commit install --hook-type {name} --allow-missing-config`"
            return self._problem(root / pre_commit.FILE, why, fix)
        if self.jobs and (file := lefthook_config.find(root)):
            why = f"it runs narness at {name}, but lefthook is not installed for that hook"
            return self._problem(file, why, "run `lefthook install`")
        file = simple_git_hooks.find(root)
        if file and f"narness {git_hooks.CALLS[name].split()[0]}" in simple_git_hooks.commands_text(file):
            why = f"it runs narness at {name}, but simple-git-hooks has not written that hook"
            return self._problem(file, why, "run `npx simple-git-hooks`")
        return None

    def _gone(self) -> Diagnosis | None:
        name, receipt = self.file.name, Receipt.load(self.repository.root)
        # An earlier version's receipt lists no hooks.
        was_chained = os.path.lexists(_beside(self.file, git_hooks.KEPT))
        if not (name in receipt.hooks or (was_chained and (self.repository.root / launcher.PATH).exists())):
            return None
        if not self.file.exists():
            cause = "the file is gone"
        elif owner := _owner(self.file):
            cause = f"it now belongs to {owner}, whose configuration has no entry of narness for {name}"
        else:
            cause = "something has written another in its place"
        if path := git_hooks.path_setting(self.repository).partition("\t")[2]:
            cause += f" (`core.hooksPath` is {path})"
        return self._problem(self.file, f"`narness init` installed this hook, but {cause}", INIT)

    def _problem(self, file: Path, why: str, fix: str) -> Diagnosis:
        return Diagnosis("problem", self._shown(file), RULE, why, fix)

    def _shown(self, file: Path) -> str:
        return settings.shown(file, self.repository.root)


def _beside(hook: Path, suffix: str) -> Path:
    return hook.with_name(hook.name + suffix)


def _owner(hook: Path) -> str | None:
    if found := re.search("File generated by (pre-commit|prek)", content(hook)):
        return found[1]
    return (
        "lefthook" if is_lefthooks(hook) else simple_git_hooks.NAME if simple_git_hooks.is_its(hook) else None
    )


def _stages(root: Path) -> Iterator[tuple[str, str]]:
    """Yields each stage at which pre-commit's configuration asks for narness, with the hook's id."""
    loaded = yaml.safe_load(git_hooks.content(root / pre_commit.FILE))
    for source in settings.items(loaded, "repos"):
        is_local = settings.at(source, "repo") == "local"  # the published hooks name their own stages
        usual = (is_local and settings.items(loaded, "default_stages")) or ["pre-commit"]
        for hook in settings.items(source, "hooks"):
            if any("narness" in str(settings.at(hook, key)) for key in ("id", "entry")):
                own = ["commit-msg"] if settings.at(hook, "id") == "narness-commit-msg" else usual
                for stage in settings.items(hook, "stages") or own:
                    yield OLD_STAGE_NAMES.get(str(stage), str(stage)), str(settings.at(hook, "id"))
