"""What a check says of the base."""

import posixpath
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property

from narness.gate.asking import Answer, ask
from narness.gate.cache import Cache
from narness.gate.context import Base, Context
from narness.gate.jobs import Jobs
from narness.gate.plan import Step
from narness.gate.report import Result
from narness.model.check import AnyCheck, BuiltIn
from narness.model.config import Form
from narness.model.finding import Finding
from narness.model.project import Project, within
from narness.model.suite import Meter, Runner
from narness.model.tree import Tree
from narness.system.errors import Skip, Unavailable
from narness.system.git import REGULAR

Overlay = Mapping[str, bytes | None]


class LastCheck(BuiltIn[Project]):
    """A check of the gate's own that runs after the others, and may use their results."""

    additional = True
    lifetime = 0
    by_step: Mapping[Step, Result]
    """The results of the steps that ran before it."""
    results: Sequence[Result]
    """The same, and then the plan's results that needed no step."""

    def at_base(self, base: Base, current: Sequence[Finding]) -> Sequence[Finding]:
        """What it finds in a base. Only a check that has findings about the code is asked."""
        raise NotImplementedError

    def condensed(self, result: Result) -> Result:
        """The result as it is reported, once its findings have been compared with the base's."""
        return result


class Baseline:
    def __init__(self, context: Context, base: Base, checks: Sequence[AnyCheck], cache: Cache) -> None:
        self.context = context
        self.base = base
        self._checks = checks
        self._cache = cache
        self._slots: dict[str, SharedSlot] = {}

    def findings(self, step: Step, current: Sequence[Finding]) -> Sequence[Finding]:
        """The base's findings, as far as they could excuse the current ones."""
        check = step.check
        if isinstance(check, LastCheck):
            return check.at_base(self.base, current)
        runs_tests = isinstance(check, Runner | Meter)
        paths = self._old_paths(step, current, runs_tests=runs_tests)
        if not paths:
            return ()
        overlay = self._new_settings if check.settings and not runs_tests else {}
        key = self._cache.key(step, self.base.id, sorted(overlay.items()), check.whole_project or paths)
        if answer := self._cache.get(key, check.lifetime):
            return answer.findings
        # Tests are slow, and an edit's check should not queue behind them.
        kind = "tests" if runs_tests else "settings" if overlay else "base"
        slot = f"{kind}-{self.context.bases.index(self.base)}"
        with self._slots.setdefault(slot, SharedSlot(self.context, slot)).holding(
            self._with(overlay)
        ) as tree:
            answer = self._ask(step, tree, slot, paths)
        self._cache.put(key, answer)
        return answer.findings

    def _old_paths(self, step: Step, current: Sequence[Finding], *, runs_tests: bool) -> list[str]:
        """Where the findings were, and where their code may have come from."""
        edits = self.base.edits
        sources = [] if runs_tests else [*step.job.files, *(step.job.change or ())]
        paths = [*(finding.path for finding in current), *sources]
        if self.context.paths and not (runs_tests or step.check.whole_project):
            paths += self._moved_from(step, current)
        old = (edits[path].old_path if path in edits else path for path in paths)
        return [path for path in dict.fromkeys(old) if path and not path.startswith(("/", "../"))]

    def _moved_from(self, step: Step, current: Sequence[Finding]) -> Iterator[str]:
        """Edited files outside the named paths that lost a line at which there is now a finding."""
        project, edits = step.job.project, self.base.edits
        others = [path for path in edits if not self.context.named(path) and project.speaks(path)]
        lines = {
            path: edits[path].after.split("\n") for path in {each.path for each in current} & edits.keys()
        }
        written = (
            each for each in current if others and each.path in edits and each.line in edits[each.path].lines
        )
        code = {lines[each.path][each.line - 1].strip() for each in written}
        for path in others:
            if any(edits[path].before.count(line) > edits[path].after.count(line) for line in code if line):
                yield path

    def _ask(self, step: Step, tree: Tree, slot: str, paths: Sequence[str]) -> Answer:
        language = type(step.job.project)
        roots = Counter(language.root_of(tree, posixpath.dirname(path) or ".") for path in paths)
        root = step.job.project.root if step.job.project.root in roots else roots.most_common(1)[0][0]
        if root is None:
            return Answer()
        with ExitStack() as held:
            jobs = Jobs(self.context, tree, slot, held)
            project = jobs.project(language, root)
            present = sorted(
                path for path in paths if within(path, root) and tree.exists(path) and project.owns(path)
            )
            form: Form = "full" if step.check.whole_project else step.job.form
            if step.check.whole_project:
                present = list(project.files)
            job = jobs.job(step.choice, project, form, present, None, step.job.supervisor)
            jobs.suites.enlist(step.check, job)
            try:
                step.check.plan(job)
                return jobs.suites.with_reads(job, ask(step.check, job))
            except Unavailable:
                raise
            except Skip:
                return Answer()

    @cached_property
    def _new_settings(self) -> Overlay:
        overlay: dict[str, bytes | None] = {}
        for path, (old_blob, new_blob) in self.base.differences.items():
            adopters = [check for check in self._checks if posixpath.basename(path) in check.settings]
            if adopters and all(blob is None or blob.is_file for blob in (old_blob, new_blob)):
                old = self.context.repository.read(old_blob, path) if old_blob else None
                new = self.context.tree.read(path) if new_blob else None
                for adopted in (check.adopt(path, old, new) for check in adopters):
                    if adopted != old:
                        overlay[path] = adopted
        return overlay

    def _with(self, overlay: Overlay) -> str:
        repository, blobs = self.context.repository, {}
        for path, content in overlay.items():
            _, new = self.base.differences[path]
            blobs[path] = (
                None if content is None else repository.store(content, path, new.mode if new else REGULAR)
            )
        return repository.compose(self.base.id, blobs)


class SharedSlot:
    """A snapshot that this run's checks share, and that other runs can have while none of them needs it."""

    def __init__(self, context: Context, slot: str) -> None:
        self._context = context
        self._slot = slot
        self._lock = threading.Lock()
        self._held = ExitStack()
        self._users = 0

    @contextmanager
    def holding(self, tree_id: str) -> Iterator[Tree]:
        with self._lock:
            if not self._users:
                self._tree = self._held.enter_context(self._context.snapshot(tree_id, self._slot))
            self._users += 1
        try:
            yield self._tree
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._held.close()
