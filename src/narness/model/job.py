from __future__ import annotations

import os
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from narness.model.change import Change
from narness.model.config import Form, Tier
from narness.model.kept import Kept
from narness.model.moves import Moves
from narness.model.outcomes import TestCase, Trial
from narness.model.project import Project, join
from narness.model.tree import Tree
from narness.system import process
from narness.system.child import Child
from narness.system.process import Argument, Environment, Output, Supervisor

P = TypeVar("P", bound=Project, covariant=True)
W = TypeVar("W")


class Services(NamedTuple):
    """What the gate does on a job's behalf. Job's members of the same names say what each is for."""

    folder: Callable[..., Path]
    suite: Callable[[Job[Any]], Sequence[TestCase]]
    trial: Callable[..., AbstractContextManager[Trial[Any]]]
    record_reads: Callable[[Mapping[str, Sequence[int]]], None]
    kept: Callable[[Any, Job[Any]], Kept | None]
    warm: Callable[[Job[Any], Callable[[], Any], object], Any]
    keep_child: Callable[[Job[Any], Child], None]
    whole_change: Change
    copy: Callable[[str], AbstractContextManager[Tree]]


@dataclass(eq=False)
class Job(Generic[P]):
    """One check's work on one project: what to look at, and the means to run its tool."""

    name: str  # checkpoint and tool, as in "lint-ruff"
    project: P
    form: Form
    files: tuple[str, ...]
    """The project's files in scope, of any type. All exist."""
    change: Change | None
    """The project's edits in scope, deletions too. None when there is no base."""
    options: Any
    """The checkpoint's table of the configuration."""
    program: Path | None
    """What `Check.locate` found."""
    services: Services
    supervisor: Supervisor
    engine: Any = None
    """The checkpoint's `Engine`."""
    tier: Tier | None = None
    mid_edit: bool = False
    """An agent has just made one edit, and may be about to make the next."""
    moment: str = "gate"
    links: tuple[str, ...] = ()
    """The submodules and symbolic links that changed, where the project may use them."""
    runs_tests: bool = False
    """Its programs get the person's variables, colours included, and leave no process behind."""
    is_repeat: bool = False
    """Its tests run once more, to check on an outcome."""
    notes: list[str] = field(default_factory=list)
    """Append what a person should know about the result, such as "42 tests"."""
    gaps: dict[str, str] = field(default_factory=dict)
    """What `pass_over` was told."""
    handed: set[str] = field(default_factory=set)
    """The paths that `argument` was asked for."""

    @property
    def tree(self) -> Tree:
        return self.project.tree

    @property
    def leash(self) -> Supervisor:
        """The first release's name for `supervisor`."""
        return self.supervisor

    @property
    def tool(self) -> Path:
        assert self.program, "this check located no program"
        return self.program

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """Those of `files` that are in the project's language."""
        return tuple(filter(self.project.speaks, self.files))

    @cached_property
    def touched(self) -> tuple[str, ...]:
        """`files`, `links`, and the paths that the change deleted or renamed away."""
        edits = (self.change or {}).values()
        return tuple(sorted({*self.files, *self.links, *(edit.old_path for edit in edits if edit.old_path)}))

    @cached_property
    def temp(self) -> Path:
        """An empty folder that is removed after the run."""
        return self.services.folder(self, lasting=False)

    @cached_property
    def scratch(self) -> Path:
        """A folder outside the tree for the tool's own cache. It may vanish between runs."""
        return self.services.folder(self, lasting=True)

    def suite(self) -> Sequence[TestCase]:
        """Run the project's tests. Every job that asks shares the one run."""
        return self.services.suite(self)

    @property
    def whole_change(self) -> Change:
        """Every edit since the base: other projects' too, and those out of scope."""
        return self.services.whole_change

    def pass_over(self, paths: Iterable[str], reason: str = "") -> None:
        """Say that the tool did not read these files, so that they are unchecked unless another check did.

        With a reason they are unchecked in any case. It should say how to get them checked.
        """
        self.gaps |= dict.fromkeys(paths, reason)

    def moved_lines(self, path: str) -> set[int]:
        """Those of a source file's changed lines that only came from elsewhere in the repository."""
        return self._moves.into(path)

    @cached_property
    def _moves(self) -> Moves:
        return Moves(edit for edit in self.whole_change.values() if self.project.speaks(edit.path))

    def record_reads(self, stamps: Mapping[str, Sequence[int]]) -> None:
        """Say which files the tests read, by absolute path, each with its `stamp` at that time.

        Their result is not reused once one of these has changed.
        """
        self.services.record_reads(stamps)

    def kept(self, check: object) -> Kept | None:
        """What a check saved in an earlier run. None for a base, a trial, a tier or a repeat."""
        return self.services.kept(check, self)

    def trial(
        self, files: Mapping[str, bytes | None], *, may_hang: bool = False
    ) -> AbstractContextManager[Trial[P]]:
        """A copy of the tree to run tests in, with these files replaced, or for None deleted.

        A project's trials share one folder, so end each before starting the next. With `may_hang`, a run
        that takes several times as long as the job's earlier trials is ended, and raises Error.
        """
        return self.services.trial(self, files, may_hang=may_hang)

    def copy(self) -> AbstractContextManager[Tree]:
        """A copy of the changed version that a tool may write to. It is made afresh each time."""
        return self.services.copy(f"copy-{self.name}".replace("/", "-"))

    def run(
        self,
        *args: Argument,
        env: Environment | None = None,
        stdin: bytes = b"",
        ok: Container[int] | None = (0,),
        merge: bool = False,
        cwd: Path | None = None,
    ) -> Output:
        """Run a program in the project's folder and environment, within the checkpoint's timeout.

        An exit code outside `ok` raises Error; None accepts all. `merge` folds stderr into stdout.
        """
        folder = cwd or self.project.folder
        return process.run(
            args,
            folder,
            env={"PWD": str(folder), **self._environment(env)},
            stdin=stdin,
            ok=ok,
            merge=merge,
            supervisor=self.supervisor,
            runs_tests=self.runs_tests,
        )

    def run_on(
        self,
        paths: Iterable[str],
        *args: Argument,
        env: Environment | None = None,
        ok: Container[int] | None = (0,),
    ) -> Iterator[Output]:
        """Run a program with files as its last arguments, as many times as it takes to fit them."""
        for batch in process.batches(map(self.argument, paths)):
            yield self.run(*args, *batch, env=env, ok=ok)

    def warm(self, start: Callable[[], W], key: object = ()) -> W | None:
        """What `start` returned in an earlier run, or else in this one. None where nothing can be kept.

        It is started afresh when `key`, the tool or its environment changes. Noticing edited files is its
        own task: see `Watch`. If `run` raises after this, it is called again and gets None.
        """
        kept: W | None = self.services.warm(self, start, key)
        return kept

    def start(self, *args: Argument, env: Environment | None = None, cwd: Path | None = None) -> Child:
        """Within the `start` of `warm`: a program that runs for as long as that checker is kept."""
        child = Child(args, cwd or self.project.folder, self._environment(env), self.supervisor)
        self.services.keep_child(self, child)
        return child

    def _environment(self, own: Environment | None) -> Environment:
        plain: Environment = {} if self.runs_tests else {"NO_COLOR": "1", "FORCE_COLOR": None}
        return {**plain, **self.project.environment(), **(own or {})}

    def argument(self, path: str) -> str:
        """A path as a tool in the project's folder takes it, never mistaken for an option."""
        self.handed.add(path)
        root = self.project.root
        relative = path if root == "." else os.path.relpath(f"/{path}", f"/{root}")
        return f"./{relative}" if relative.startswith(("-", "@", "+")) else relative

    def path(self, reported: str) -> str:
        """A path that a tool reported, from the repository's root. One outside it stays absolute."""
        path = join(self.project.root, reported)
        return path.removeprefix(f"{self.tree.root}/")

    def read_report(self, file: Path, output: Output) -> bytes:
        """A file that the tool was told to write. Without it, nothing was checked."""
        try:
            return file.read_bytes()
        except FileNotFoundError:
            raise output.failure(f"exited {output.code} and wrote no report") from None
