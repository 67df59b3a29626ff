"""Which statements ran, from the data that V8 writes to the folder NODE_V8_COVERAGE."""

from __future__ import annotations

import json
import string
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from narness.api import Error, Job, Lines, Measurement, Unavailable, first_line, last_line
from narness.languages.typescript.project import TypeScriptProject

if TYPE_CHECKING:
    from ast_grep_py import SgNode

STATEMENTS = ("expression_statement", "return_statement", "throw_statement", "if_statement")
DECLARATIONS = ("lexical_declaration", "variable_declaration")
DIGITS = {
    digit: at for at, digit in enumerate(f"{string.ascii_uppercase}{string.ascii_lowercase}0123456789+/")
}

Position = tuple[int, int]  # a line and a column from 0, in UTF-16 units as V8 counts them


def statements(project: TypeScriptProject, path: str) -> list[SgNode]:
    found = project.parse(path).find_all(any=[{"kind": kind} for kind in STATEMENTS + DECLARATIONS])
    return [each for each in found if each.ancestors()[0].kind() != "ambient_declaration"]


class Source:
    """A file of the project, and which of its statements have run in any process."""

    def __init__(self, project: TypeScriptProject, path: str) -> None:
        text = project.tree.text(path)
        self.nodes = statements(project, path)
        self.ran: dict[int, bool] = {}  # by the index of a statement that has code
        self._units = [0, *accumulate(1 + (character > "\uffff") for character in text)]
        self._line_starts = [0, *(self._units[at + 1] for at, each in enumerate(text) if each == "\n")]
        self.length = self._units[-1]
        self.starts = [self._units[node.range().start.index] for node in self.nodes]

    def mapped(self, offsets: dict[Position, int]) -> list[int | None]:
        """Where each statement starts in compiled code, given that code's offset for places in this file."""
        lines = self._line_starts
        known = sorted((lines[row] + column, at) for (row, column), at in offsets.items() if row < len(lines))
        found: list[int | None] = []
        for node, start in zip(self.nodes, self.starts, strict=True):
            at = bisect_left(known, (start, 0))
            is_inside = at < len(known) and known[at][0] < self._units[node.range().end.index]
            found.append(known[at][1] if is_inside else None)
        return found

    def record(self, offsets: Sequence[int | None], ranges: Sequence[Any]) -> None:
        placed = sorted((offset, index) for index, offset in enumerate(offsets) if offset is not None)
        counts = [0] * len(placed)
        for each in ranges:  # the outer ones first, so that the innermost decides
            # A function that is never called may start where its statement does, as in compiled code.
            first = (bisect_right if each.get("own") else bisect_left)(
                placed, each["startOffset"], key=lambda pair: pair[0]
            )
            last = bisect_left(placed, each["endOffset"], key=lambda pair: pair[0])
            counts[first:last] = [each["count"]] * max(last - first, 0)
        for (_, index), count in zip(placed, counts, strict=True):
            self.ran[index] = self.ran.get(index, False) or count > 0

    def lines(self) -> Lines:
        """A statement that never ran is missed on all its lines, since a change may write any of them."""
        covered = {first_line(self.nodes[index]) for index, ran in self.ran.items() if ran}
        unrun = (self.nodes[index] for index, ran in self.ran.items() if not ran)
        missed = {line for node in unrun for line in range(first_line(node), last_line(node) + 1)}
        return Lines(covered, missed - covered)


def measure(job: Job[TypeScriptProject], folder: Path) -> Measurement:
    project, sources, altered = job.project, {}, set()
    own = set(project.sources)

    @cache
    def source(url: str) -> Source | None:
        path = job.path(unquote(urlsplit(url).path))
        if path in own and path not in sources and project.needs_tests(path):
            sources[path] = Source(project, path)
        return sources.get(path)

    if not (records := sorted(folder.glob("*.json"))):
        raise Error("the tests recorded no coverage")
    for record in records:
        try:
            data = json.loads(record.read_bytes())
        except ValueError:
            continue  # a test ended this process while it wrote
        for script in data["result"]:
            url = script["url"]
            if not url.startswith(("file:", "/")) or "/node_modules/" in url:
                continue
            ranges, compiled = _ranges(script), data.get("source-map-cache", {}).get(url)
            if compiled and compiled.get("data") and compiled.get("lineLengths"):
                for original, offsets in _mappings(compiled).items():
                    if found := source(original):
                        found.record(found.mapped(offsets), ranges)
                if not (found := source(url)) or found.ran:
                    continue
            if found := source(url):
                # Node blanks types out where they stand, and adds the file's name.
                added = ranges[0]["endOffset"] - found.length
                if added in (0, *(len(f"\n\n//# sourceURL={url}{end}") for end in ("", ";"))):
                    found.record(found.starts, ranges)
                elif found.nodes:
                    altered.add(found)
    if unread := sorted(path for path, each in sources.items() if each in altered and not each.ran):
        raise Unavailable(
            f"coverage was not measured, since a loader compiles {unread[0]} without a source map;"
            " have it write one, or wrap the runner in nyc in the test script"
        )
    return Measurement.of({path: each.lines() for path, each in sources.items()})


def _ranges(script: Any) -> list[Any]:
    """Each function's own range and those of its blocks, the outer ones first."""
    ranges = [
        {**each, "own": number > 0 and at == 0 and each["count"] == 0}
        for number, function in enumerate(script["functions"])
        for at, each in enumerate(function["ranges"])
    ]
    return sorted(ranges, key=lambda each: (each["startOffset"], -each["endOffset"]))


def _mappings(compiled: Any) -> dict[str, dict[Position, int]]:
    """For each original file, the offset in the compiled code of each place that the source map names."""
    data, found = compiled["data"], defaultdict[str, dict[Position, int]](dict)
    starts = accumulate((length + 1 for length in compiled["lineLengths"]), initial=0)
    file = row = column = 0
    for offset, line in zip(starts, data.get("mappings", "").split(";"), strict=False):
        for segment in filter(None, line.split(",")):
            step, *rest = _numbers(segment)
            offset += step
            if rest:
                file, row, column = file + rest[0], row + rest[1], column + rest[2]
                found[data["sources"][file]].setdefault((row, column), offset)
    return found


def _numbers(segment: str) -> Iterator[int]:
    """Base64 VLQ: five bits to a digit, a sixth that says more follow, and the sign in the lowest."""
    value = shift = 0
    for digit in map(DIGITS.__getitem__, segment):
        value |= (digit & 31) << shift
        shift += 5
        if digit < 32:
            yield -(value >> 1) if value & 1 else value >> 1
            value = shift = 0
