"""The shards' JSON reports, put together as the report of the whole run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

from narness.gate.report import Part, Report, Result, Waiver
from narness.reports import json
from narness.system.errors import Error

MISSING_NAMED = 10
RERUN = "run every shard on the same commit, with the same arguments and plugins"


def merge(paths: Sequence[Path], *, strict: bool = False) -> Report:
    """Whatever keeps the reports from being one whole run is an error in the result."""
    reports: list[tuple[Path, Report]] = []
    faults = [] if paths else ["there is no report to merge: see that each shard uploads its own"]
    for path in paths:
        try:
            reports.append((path, json.read(path)))
        except Error as error:
            faults.append(str(error))
    faults += _faults(reports)
    given = [report for _, report in reports]
    idle = {report.shard.idle_note for report in given if report.shard}
    return Report(
        base=next((report.base for report in given if report.shard), None),
        results=(
            *_in_order(given),
            *(Result("merge", "full", None, ".", None, "error", fault) for fault in faults),
        ),
        waivers=tuple(_waivers(given)),
        unchecked=tuple(sorted({gap for report in given for gap in report.unchecked})),
        strict=strict or any(report.strict for report in given),
        notes=tuple(dict.fromkeys(note for report in given for note in report.notes if note not in idle)),
        seconds=max((report.seconds for report in given), default=0),
    )


def _waivers(reports: Sequence[Report]) -> Iterator[Waiver]:
    """Each shard knows only what a waiver hides of its own checks."""
    hidden: dict[Waiver, set[str]] = {}
    for waiver in (each for report in reports for each in report.waivers):
        hidden.setdefault(replace(waiver, hides=()), set()).update(waiver.hides)
    return (replace(waiver, hides=tuple(sorted(hides))) for waiver, hides in hidden.items())


def _faults(reports: Sequence[tuple[Path, Report]]) -> Iterator[str]:
    first: tuple[Path, Mapping[str, object]] | None = None
    seen: dict[int, Path] = {}
    total = 0
    for path, report in reports:
        if not (part := report.shard):
            yield f"{path} is not a shard's report: its run had no --shard, or stopped before it had a plan"
            continue
        run = _run_of(report, part)
        first, total = first or (path, run), total or part.total
        other, expected = first
        if aspect := next((aspect for aspect in run if run[aspect] != expected[aspect]), None):
            yield f"{path} has the {aspect} {run[aspect]}, but {other} has {expected[aspect]}: {RERUN}"
        elif part.index in seen:
            yield f"shard {part.index}/{total} is given twice, as {seen[part.index]} and {path}"
        seen.setdefault(part.index, path)
    missing = (index for index in count(1) if index not in seen)
    for index in islice(missing, MISSING_NAMED):
        if index <= total:
            yield f"shard {index}/{total} is missing, so its checks are not known to pass: rerun its job"


def _run_of(report: Report, part: Part) -> dict[str, object]:
    """What all the shards of one run have in common."""
    return {
        "commit": part.commit or "none",
        "base": report.base or "none",
        "moment": part.moment,
        "number of shards": part.total,
        "plan": part.plan,
    }


def _in_order(reports: Sequence[Report]) -> list[Result]:
    """As in a run with no shards. What several shards report, such as a broken plugin, comes once."""
    placed = dict.fromkeys(
        pair
        for report in reports
        for pair in zip(report.shard.places if report.shard else count(), report.results, strict=False)
    )
    return [result for _, result in sorted(placed, key=lambda pair: pair[0])]
