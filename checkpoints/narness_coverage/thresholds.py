"""From a tool's measurement to findings."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

from narness.api import (
    Finding,
    Job,
    LineMeter,
    Lines,
    Measurement,
    Options,
    Project,
    Skip,
    count,
)
from narness_coverage.amending import uncovered_before
from narness_coverage.restyling import restyled_lines


@dataclass(frozen=True)
class CoverageOptions(Options):
    changed: float | None = None
    total: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, percent in (("changed", self.changed), ("total", self.total)):
            if percent is not None and not 0 <= percent <= 100:
                raise ValueError(f"`{name}` is a percentage, from 0 to 100, not {percent}")

    def weakenings(self, before: Self) -> Iterator[tuple[str, str]]:
        yield from super().weakenings(before)
        for key, old, new in (("changed", before.changed, self.changed), ("total", before.total, self.total)):
            if (new or 0) < (old or 0):
                yield key, f"lowers `{key}` from {old:g} to {new or 0:g}"


class Thresholds:
    """The checkpoint's engine: it holds any LineMeter's measurement to the options."""

    def plan(self, check: LineMeter[Project], job: Job[Project]) -> str:
        if job.form == "full":
            return "changed lines and the total, from the whole suite"
        if not _changed_sources(check, job):
            raise Skip("no source line changed")
        return "changed lines, from the affected tests"

    def run(self, check: LineMeter[Project], job: Job[Project]) -> Iterator[Finding]:
        sources = _changed_sources(check, job)
        measurement = _measurement(check, job, sources)
        changed, existing = {}, 0
        for path, written in sources.items():
            lines = measurement.files.get(path) or Lines((), check.executable_lines(job, path))
            if missed := written.intersection(lines.missed):
                missed -= set(check.exempt_lines(job, path))
                old = missed & uncovered_before((job.change or {})[path], lines)
                missed, existing = missed - old, existing + len(old)
            changed[path] = Lines(written.intersection(lines.covered), missed)
        yield from _judge_changed(job, changed, measurement)
        if existing:
            job.notes.append(f"{count(existing, 'changed line')} had no test before either")
        if job.form == "full":
            yield from _judge_total(job, measurement)


def _measurement(
    meter: LineMeter[Project], job: Job[Project], sources: Mapping[str, Collection[int]]
) -> Measurement:
    """Raise Skip if no test ran, since that says nothing of which lines have one."""
    try:
        has_run = meter.run_tests(job)
    except Skip as skip:
        changed = [path for path, written in sources.items() if written]
        if job.options.total and not changed and any(map(job.project.needs_tests, job.project.sources)):
            changed = [_manifest(job)]
        if job.options.changed or job.options.total or job.project.has_tests():
            job.pass_over(changed, f"coverage is measured only when a test runs, and none did: {skip}")
        raise
    return _with_recorded(meter, job, sources) if has_run else Measurement({}, 0)


def _with_recorded(meter: LineMeter[Project], job: Job[Project], paths: Collection[str]) -> Measurement:
    """The record of the tests knows changed lines too, even for a test that did not have to run again."""
    cases = meter.measured_tests(job)
    measured = Measurement({}, 0) if cases and all(case.reused for case in cases) else meter.measure(job)
    known = [each for case in cases for each in (case.lines, case.imported_lines) if each]
    files = dict(measured.files)
    for path in paths if known and job.form == "fast" else ():
        lines = files.get(path) or Lines((), meter.executable_lines(job, path))
        ran = set().union(*(each.get(path, ()) for each in known)).intersection(lines.missed)
        files[path] = Lines({*lines.covered, *ran}, set(lines.missed) - ran)
    return replace(measured, files=files)


def _manifest(job: Job[Project]) -> str:
    return next(iter(job.project.nearest(job.project.manifests)), job.project.root)


def _changed_sources(meter: LineMeter[Project], job: Job[Project]) -> dict[str, frozenset[int]]:
    """The lines written in each file that needs tests. To restyle or to move code writes none."""
    project = job.project
    return {
        path: edit.lines - restyled_lines(project, edit) - job.moved_lines(path)
        for path, edit in (job.change or {}).items()
        if not edit.deleted
        and project.owns(path)  # a file that moved to another project is measured there
        and meter.counts(job, path)
        and project.behaviour(path, edit.before) != project.behaviour(path, edit.after)
    }


def _judge_changed(
    job: Job[Project], changed: Mapping[str, Lines], measurement: Measurement
) -> Iterator[Finding]:
    covered = sum(len(lines.covered) for lines in changed.values())
    counted = covered + sum(len(lines.missed) for lines in changed.values())
    if not counted:
        return
    percent, needed = 100 * covered / counted, job.options.changed
    failing = needed is not None and percent < needed
    share = f"{_shown(percent)} of changed lines covered"
    job.notes.append(share)
    for path, lines in changed.items():
        known = measurement.files.get(path)
        for first, last in _ranges(lines.missed, apart=known.covered if known else ()):
            span = f"line {first}" if first == last else f"lines {first}-{last}"
            yield Finding(
                path,
                first,
                "uncovered-lines",
                why=f"no test runs {span}" + (f"; {share}, {needed:g}% needed" if failing else ""),
                fix=f"add a test that reaches {span} and asserts on the result",
                end_line=last,
                severity="error" if failing else "warning",
                about="change",
                identity="\n".join(job.tree.text(path).split("\n")[first - 1 : last]),
                advisory=not failing,
            )


def _judge_total(job: Job[Project], measurement: Measurement) -> Iterator[Finding]:
    if not measurement.files and not any(map(job.project.needs_tests, job.project.sources)):
        return  # such as the top of a workspace: there is nothing to cover
    job.notes.append(f"{_shown(measurement.total)} in total")
    needed = measurement.own_threshold if job.options.total is None else job.options.total
    if needed is not None and measurement.total < needed:
        worst = max(measurement.files, key=lambda path: len(measurement.files[path].missed), default=None)
        yield Finding(
            _manifest(job),
            1,
            "total-coverage",
            why=f"the tests cover {_shown(measurement.total)} of the project, and {needed:g}% is needed",
            fix=f"add tests, first for {worst}, which has the most uncovered lines" if worst else "add tests",
            identity="total",
        )


def _ranges(lines: Collection[int], apart: Collection[int]) -> list[tuple[int, int]]:
    """Runs of lines. Blank lines and comments do not end a run; a line in `apart` does."""
    runs: list[tuple[int, int]] = []
    for line in sorted(lines):
        if runs and line - runs[-1][1] <= 3 and not any(n in apart for n in range(runs[-1][1], line)):
            runs[-1] = (runs[-1][0], line)
        else:
            runs.append((line, line))
    return runs


def _shown(percent: float) -> str:
    """Rounded down, so that a miss never reads as the threshold itself."""
    return f"{int(percent * 10) / 10:g}%"
