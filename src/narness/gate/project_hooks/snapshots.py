"""Running hooks in a snapshot, and seeing what they wrote there."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from narness.gate.context import Context
from narness.gate.jobs import Jobs
from narness.gate.project_hooks import INSIDE
from narness.model.tree import Tree
from narness.system import files
from narness.system.git import WITHOUT_LFS, Repository
from narness.system.process import Environment, Supervisor
from narness.toolkit.hook_running import runners
from narness.toolkit.hook_running.entries import Entry
from narness.toolkit.hook_running.runners import Failure, HookRunner

SLOT = "hooks"


class Rewrite(NamedTuple):
    before: bytes
    after: bytes


@dataclass(frozen=True)
class HookRun:
    failures: dict[int, Failure]  # by the hook's place among those that ran
    rewrites: dict[str, Rewrite]
    root: str  # of the snapshot
    files: frozenset[str]  # those that the snapshot holds, if a hook failed

    @property
    def was_given_up(self) -> bool:
        return any(each.is_the_runners for each in self.failures.values())


class HookSnapshots:
    def __init__(self, context: Context, hooks: Sequence[Entry], supervisor: Supervisor) -> None:
        self._context = context
        self._hooks = hooks
        self._supervisor = supervisor

    @cached_property
    def runner(self) -> HookRunner | None:
        """The one that has more of the hooks installed, and otherwise the one that git's hook calls."""
        hook = self._context.repository.common_dir / "hooks/pre-commit"
        usual = "prek" if hook.is_file() and b"prek" in files.read_bytes(hook) else "pre-commit"
        return max(
            runners.installed(str(self._environment(self._context.tree)["PATH"])),
            key=lambda each: (sum(each.is_ready(each.completed(h)) for h in self._hooks), each.name == usual),
            default=None,
        )

    @property
    def command(self) -> str:
        """The runner, as it is typed at the repository's root."""
        assert self.runner
        program, root = self.runner.program, self._context.work.root
        if shutil.which(self.runner.name):
            return self.runner.name
        return str(program.relative_to(root) if program.is_relative_to(root) else program)

    def run(self, tree_id: str, hooks: Sequence[Entry], paths: Sequence[str]) -> HookRun:
        """Each run starts from a fresh copy of the tree, staged on top of the person's HEAD."""
        assert self.runner
        with self._context.snapshot(tree_id, SLOT, keep_marks=True) as tree:  # a hook may object to one
            assert tree.aside
            present = [path for path in paths if os.path.lexists(tree.root / path)]
            env = {**self._environment(tree), INSIDE: "1"}
            failures = self.runner.failures(
                hooks, present, tree.root, tree.aside / "hooks.yaml", env, self._supervisor
            )
            listed = frozenset(tree.files if failures else ())
            return HookRun(failures, dict(self._rewrites(tree_id, tree)), str(tree.root), listed)

    def _rewrites(self, tree_id: str, tree: Tree) -> Iterator[tuple[str, Rewrite]]:
        """Against the tree and not the index, since some hooks stage what they write."""
        copy = Repository(tree.root, tree.root / ".git", tree.root / ".git/index")
        for path in copy.fields(
            "diff", "--name-only", "-z", "--no-renames", "--diff-filter=M", tree_id, "--"
        ):
            if tree.exists(path) and not (tree.root / path).is_symlink():
                before = copy.git(*WITHOUT_LFS, "cat-file", "--filters", f"{tree_id}:{path}").raw
                if before != (after := tree.read(path)):
                    yield path, Rewrite(before, after)

    def _environment(self, tree: Tree) -> Environment:
        """That of the projects at the root, where a `system` hook finds its program."""
        variables: dict[str, str | None] = {}
        folders: list[str] = []
        usual = os.get_exec_path()
        with ExitStack() as held:
            jobs = Jobs(self._context, tree, SLOT, held)
            for language in self._context.registry.languages.values():
                if any(map(tree.exists, language.manifests)):
                    project = jobs.project(language, ".")
                    variables |= project.environment()
                    folders += (variables.pop("PATH", None) or "").split(os.pathsep)
        return {**variables, "PATH": os.pathsep.join(dict.fromkeys(filter(None, [*folders, *usual])))}
