"""One run's view of the record: which tests it can leave out, and what it adds."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Self

from narness.model.job import Job
from narness.model.kept import Kept
from narness.model.outcomes import TestCase
from narness.model.project import Project, Selection
from narness.model.suite import FULL, described
from narness.system.display import count
from narness.toolkit.records.invalidation import Invalidator
from narness.toolkit.records.outline import ANYTHING, Outliner
from narness.toolkit.records.stored import Observed, Passed, Stored

MOST_FALSE_FAILURES = 2  # after which nothing is recorded. One alone may come from a flaky test


class Record:
    """A runner runs `selected`, leaves out the tests in `reused`, and gives the outcomes to `complete`."""

    selected: Selection
    """The files to run, those that failed last time first. False if no test has to run."""
    reused: Sequence[TestCase]
    changed_lines: dict[str, Collection[int]]
    """Record the statements of each function that holds one of these, and those outside functions."""

    @classmethod
    def of(cls, runner: object, job: Job[Project], asked: Selection, outliner: Outliner) -> Self | None:
        """None where the tests must run as they are."""
        kept = job.kept(runner)
        stored = kept and Stored.unpacked(kept.data)
        if not (kept and stored) or stored.false_failures >= MOST_FALSE_FAILURES:
            return None
        return cls(job, asked, outliner, kept, stored)

    def __init__(
        self, job: Job[Project], asked: Selection, outliner: Outliner, kept: Kept, stored: Stored
    ) -> None:
        self._save = kept.save
        self._stored = stored
        self._asked = asked
        self.is_full = asked == FULL
        self.own: dict[str, Any] = stored.own
        """Plain data that the runner keeps with the record."""
        self._statements: dict[str, tuple[str, Collection[int]]] = {}  # by use: its file and its lines
        self.changed_lines = {
            path: edit.lines
            for path, edit in (job.change or {}).items()
            if not edit.deleted and job.project.speaks(path) and job.project.needs_tests(path)
        }
        if self.is_full:
            stored.tests.clear()
            stored.why_incomplete = FULL.everything or ""
        self._earlier = {path: {test.uses for test in tests.values()} for path, tests in stored.tests.items()}
        invalidator = Invalidator(stored, outliner)
        invalidator.edits(kept.changed)
        for path, lines in self.changed_lines.items():
            self._expect_statements(invalidator, outliner, path, job.tree.text(path), lines)
        for path in [path for path in {*stored.tests, *stored.due} if not job.tree.exists(path)]:
            stored.tests.pop(path, None)
            stored.due.pop(path, None)
        for path in stored.due if outliner.by_file else stored.ordered & stored.due.keys():
            stored.tests.pop(path, None)
        if not stored.tests:
            stored.shared = Observed()
        self._choose(asked)

    @property
    def failed(self) -> Collection[str]:
        """The files in which a test failed last time."""
        return self._stored.failed

    @property
    def settled(self) -> Collection[str]:
        """The files that have no test to run."""
        return self._stored.tests.keys() - self._stored.due.keys()

    def users(self, uses: Collection[str]) -> set[str]:
        """The files in which a test that need not run used one of these."""
        tests = self._stored.tests
        return {
            path for path in tests if any(not each.uses.isdisjoint(uses) for each in tests[path].values())
        }

    def users_before(self, use: str) -> set[str]:
        """The files in which a test used this when it last passed, whether or not it has to run now."""
        return {path for path, sets in self._earlier.items() if any(use in each for each in sets)}

    def require(self, files: Iterable[str], why: str) -> None:
        """Have these files run whole after all."""
        for path in files:
            self._stored.tests.pop(path, None)
            self._stored.due.setdefault(path, why)
        self._choose(self._asked)

    def explain(self) -> str:
        spared = f"{count(len(self.reused), 'test')} left out: nothing that they used has changed since"
        if not self.selected:
            return f"no test to run\n{spared}"
        return described(self.selected) + (f"\n{spared}" if self.reused else "")

    def complete(self, cases: Sequence[TestCase], observed: Observed) -> list[TestCase]:
        """Add a run of `selected` to the record. Its outcomes come back with those of the tests left out."""
        stored, shared = self._stored, self._stored.shared
        ran = {*dict(self.selected.chosen), *(case.path for case in cases)}
        for path in {*ran, *stored.due} if self.selected.everything else ran:
            stored.tests.setdefault(path, {})
            stored.due.pop(path, None)
            stored.failed.discard(path)
        if self.selected.everything:
            stored.why_incomplete = ""
        uses = {case.id: stored.tests[case.path][case.id].uses for case in self.reused}
        uses |= {case.id: frozenset(observed.tests.get(case.id, [ANYTHING])) for case in cases}
        for case in cases:
            if case.outcome in ("passed", "skipped"):
                stored.tests[case.path][case.id] = Passed(case.name, case.outcome, uses[case.id])
            else:
                stored.due[case.path] = "failed last time"
                stored.failed.add(case.path)
        for case in cases:
            if case.outcome == "failed" and not case.fails_unmeasured:  # it may take its neighbours to fail
                stored.tests[case.path] = {}
        shared.followed |= observed.followed
        for table, news in zip(_tables(shared), _tables(observed), strict=True):
            for key, each in news.items():
                table.setdefault(key, set()).update(each)
        self._save(stored.packed())
        lines = cache(self._lines)
        on_import = frozenset().union(*shared.imports.values())
        imported, early = lines(on_import), lines(frozenset(use for use in on_import if "::#" not in use))
        stored_lines = lines(frozenset().union(*shared.stores.values()))
        return [
            replace(
                case,
                lines=lines(uses[case.id]),
                imported_lines=imported,
                early_lines=early,
                stored_lines=stored_lines,
                may_run_more=ANYTHING in uses[case.id],
            )
            for case in {case.id: case for case in [*self.reused, *cases]}.values()
        ]

    def misled(self, paths: Iterable[str]) -> None:
        """Tests in these files failed, and passed once nothing was left out or recorded."""
        stored = self._stored
        partial = {case.path for case in self.reused}.intersection(paths)
        stored.ordered |= partial
        stored.false_failures += not partial
        self._save(stored.packed())

    def _expect_statements(
        self, invalidator: Invalidator, outliner: Outliner, path: str, text: str, changed: Collection[int]
    ) -> None:
        """A test can be left out only if the record tells which of the changed lines it ran."""
        stored, outline = self._stored, outliner.outline(path, text)
        if stored.tests and not (outline and path in stored.shared.followed):
            invalidator.file(path)
        functions = {
            f"{path}::{name}": function
            for name, function in (outline.functions if outline else {}).items()
            if function.statements and not (name and set(function.lines).isdisjoint(changed))
        }
        for use, function in functions.items():
            self._statements |= {f"{use}#{n}": (path, lines) for n, lines in enumerate(function.statements)}
        for file, tests in stored.tests.items():
            for id, test in list(tests.items()):
                if ANYTHING in test.uses or any(
                    f"{use}#0" not in test.uses for use in functions.keys() & test.uses
                ):
                    del tests[id]
                    stored.due.setdefault(file, f"has to show which lines of {path} it runs")
        imported = frozenset().union(*stored.shared.imports.values())
        unknown = (use for use in functions if use in imported or use.endswith("::"))
        if stored.tests and any(f"{use}#0" not in imported for use in unknown):
            invalidator.import_once(path)

    def _choose(self, asked: Selection) -> None:
        stored = self._stored
        files = dict(asked.chosen) or stored.tests.keys() | stored.due.keys()
        if asked.everything and stored.why_incomplete:
            is_new = stored.why_incomplete in (Stored.why_incomplete, asked.everything)
            self.selected = asked if is_new else Selection(everything=stored.why_incomplete)
        else:
            reasons = dict(asked.chosen) | stored.due
            due = sorted(set(files) - set(self.settled), key=lambda path: (path not in stored.failed, path))
            self.selected = Selection(chosen=tuple((path, reasons[path]) for path in due))
        self.reused = [
            TestCase(id, path, test.name, test.outcome, reused=True)
            for path in sorted(files)
            for id, test in stored.tests.get(path, {}).items()
        ]

    def _lines(self, uses: frozenset[str]) -> dict[str, set[int]]:
        found: dict[str, set[int]] = defaultdict(set)
        for use in uses & self._statements.keys():
            path, lines = self._statements[use]
            found[path].update(lines)
        return dict(found)


def _tables(observed: Observed) -> Sequence[dict[str, set[str]]]:
    return observed.imports, observed.stores, observed.names
