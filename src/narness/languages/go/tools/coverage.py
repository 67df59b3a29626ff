"""Go records blocks of statements. A line counts where a statement starts."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from narness.api import Error, Instrument, Job, LineMeter, Lines, Measurement, Selection, decode
from narness.languages.go.checks import GoCheck
from narness.languages.go.command import Go
from narness.languages.go.project import GoProject

PROFILE = "cover.out"
MOST_PATTERNS = 100
RECORD = re.compile(r"^(.+):(\d+)\.(\d+),(\d+)\.(\d+) \d+ (\d+)$", re.M)
STATEMENT = "(_statement|_declaration)$"
HOLDERS = (
    "statement_list",
    "block",
    "expression_case",
    "type_case",
    "default_case",
    "communication_case",
    "labeled_statement",
)
# Go counts neither a label nor the send or receive that heads a case of `select`.
UNCOUNTED = ("empty_statement", "labeled_statement")

Position = tuple[int, int]  # line, and column in bytes


class Block(NamedTuple):
    start: Position
    end: Position


class GoCover(GoCheck, LineMeter[GoProject]):
    tool = "go-cover"

    def instrument(self, job: Job[GoProject]) -> Instrument:
        return Instrument(args=(f"-coverprofile={job.temp / PROFILE}", f"-coverpkg={_measured(job)}"))

    def measure(self, job: Job[GoProject]) -> Measurement:
        recorded = _recorded(job)
        wanted = _built(job) if job.form == "full" else _built(job).intersection(job.sources)
        paths = sorted(filter(job.project.needs_tests, wanted))
        return Measurement.of({path: _lines(_statements(job, path), recorded.get(path)) for path in paths})

    def executable_lines(self, job: Job[GoProject], path: str) -> set[int]:
        return {line for line, _ in _statements(job, path)} if path in _built(job) else set()


def _measured(job: Job[GoProject]) -> str:
    """In the fast form only the changed packages, so that the others come from go's cache as they are."""
    project = job.project
    folders = {job.argument(project.package_of(path)) for path in filter(project.needs_tests, job.sources)}
    if job.form == "full" or not 0 < len(folders) <= MOST_PATTERNS or "," in "".join(folders):
        return "./..."
    return ",".join(f"./{folder}".removesuffix("/.") for folder in sorted(folders))


@lru_cache(maxsize=16)
def _built(job: Job[GoProject]) -> set[str]:
    """No test here can reach a file that build constraints exclude."""
    go = Go(job, Selection(everything="a test may reach any"), [job.tier] if job.tier else [])
    go.left_out()
    return {path for package in go.packages for path in package.sources}


def _recorded(job: Job[GoProject]) -> dict[str, set[Block]]:
    """The blocks that ran. Each package's tests report on every file that they link."""
    profile = job.temp / PROFILE
    if not profile.exists():
        raise Error("the tests recorded no coverage")
    ran = defaultdict(set)
    for name, *numbers in RECORD.findall(decode(profile.read_bytes())):
        line, column, end_line, end_column, hits = map(int, numbers)
        if hits and (path := job.project.package_named(name)):  # a file is named as a package is
            ran[path].add(Block((line, column), (end_line, end_column)))
    return ran


def _statements(job: Job[GoProject], path: str) -> list[Position]:
    holders = job.project.parse(path).find_all(any=[{"kind": kind} for kind in HOLDERS])
    heads = {head.range() for each in holders if (head := each.field("communication"))}
    nodes = (child for each in holders for child in each.children() if re.search(STATEMENT, child.kind()))
    lines = job.tree.text(path).split("\n")
    starts = (
        node.range().start for node in nodes if node.kind() not in UNCOUNTED and node.range() not in heads
    )
    return [(at.line + 1, len(lines[at.line][: at.column].encode()) + 1) for at in starts]


def _lines(statements: list[Position], ran: set[Block] | None) -> Lines:
    spans = defaultdict(list)
    for block in ran or ():
        for line in range(block.start[0], block.end[0] + 1):
            spans[line].append(block)
    covered = {at[0] for at in statements if any(each.start <= at <= each.end for each in spans[at[0]])}
    return Lines(covered, {line for line, _ in statements} - covered)


CHECKS = [GoCover()]
