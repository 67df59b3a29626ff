"""Placing what a standard report says in the repository."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from narness.formats.records import Hits, TestResult
from narness.model.job import Job
from narness.model.outcomes import TestCase
from narness.model.project import Project
from narness.toolkit.coverage import Lines, Measurement
from narness.toolkit.messages import shortened

PLACE = re.compile(r"""([^\s"'(]+\.\w+)(?::|"?, line )(\d+)""")
FRAME = re.compile(r"\s+at |.*\(node:|\s*node:")


def located(job: Job[Project], reported: str) -> str | None:
    """The file that a tool means, if the repository has it."""
    is_path = 0 < len(reported) < 1000 and "\0" not in reported and max(map(len, reported.split("/"))) < 255
    path = job.path(reported.removeprefix("file://")) if is_path else "/"
    return path if not path.startswith(("/", "../")) and job.tree.exists(path) else None


def cases_of(job: Job[Project], results: Iterable[TestResult], rerun: str) -> Iterator[TestCase]:
    """A test's file is the one that the report gives, or one named like its class, or one in its failure."""
    by_stem: dict[str, list[str]] = {}
    for path in job.project.files:
        by_stem.setdefault(path.rpartition("/")[2].partition(".")[0], []).append(path)
    seen: Counter[str] = Counter()
    for each in results:
        places = [(name, int(line)) for name, line in PLACE.findall(each.message)]
        candidates = (
            located(job, each.path) or located(job, each.owner),
            _file_of(each.owner, by_stem),
            *(located(job, name) for name, _ in places),
        )
        path = next(filter(None, candidates), job.tree.configuration_file)
        lines = (
            line for name, line in places if f"/{path}".endswith(f"/{name}") or name.endswith(f"/{path}")
        )
        name = "::".join(filter(None, [each.owner, each.name]))
        seen[name] += 1
        said = (line for line in each.message.split("\n") if not FRAME.match(line))
        message = shortened("\n".join(said).replace(f"{job.tree.root}/", ""))
        id = name if seen[name] == 1 else f"{name} ({seen[name]})"
        yield TestCase(id, path, each.name, each.outcome, next(lines, each.line or 1), message, rerun)


def measurement_of(job: Job[Project], hits: Hits) -> Measurement:
    found = {path: lines for name, lines in hits.items() if (path := located(job, name))}
    return Measurement.of(
        {
            path: Lines({n for n in lines if lines[n]}, {n for n in lines if not lines[n]})
            for path, lines in found.items()
        }
    )


def _file_of(owner: str, by_stem: dict[str, list[str]]) -> str | None:
    """`shop.PriceTest` may be shop/PriceTest.java, or a class in shop.py."""
    parts = owner.partition("$")[0].split(".")
    for end in range(len(parts), 0, -1):
        tail = f"/{'/'.join(parts[:end])}."
        if found := next((path for path in by_stem.get(parts[end - 1], ()) if tail in f"/{path}"), None):
            return found
    return None
