"""What one run of the tests is asked, in the file that `injected/narness_cases.py` reads."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from narness.api import Job, Observed, Record, Selection, TestCase, digest, stamp, within
from narness.languages.python.project import PythonProject

INJECTED = Path(__file__).parent.parent / "injected"
KEEPS_VALUES = re.compile(r"^(\s*@[\w.]*(cache|memo)|\s+global \w)", re.M)
RECORDING = ("narness_uses", "narness_probes", "narness_stores", "narness_functions")


def request_for(
    job: Job[PythonProject], selected: Selection, record: Record | None, own_name: Callable[[TestCase], str]
) -> dict[str, object]:
    """Files are left out, not named: naming one would override the project's `testpaths` and ignore lists."""
    project, root = job.project, job.tree.root
    chosen = {path for path, _ in selected.chosen}
    left_out = set(filter(project.holds_tests, project.sources)) - chosen if chosen else set()
    left_out.update(record.settled if record else ())
    reused = defaultdict(list)
    for case in record.reused if record else ():
        reused[str(root / case.path)].append(own_name(case))
    return {
        "cache": str(job.scratch / "cache"),
        "folder": str(project.folder),
        "left_out": [str(root / path) for path in left_out],
        "only": [],
        "reused": reused,
        "record": record and _recording(job, record),
        "sources": {_module_name(job, path): str(root / path) for path in job.sources},
        "tier": job.tier,
    }


def read_uses(job: Job[PythonProject], cases: Mapping[str, TestCase]) -> Observed:
    """What the processes of a run recorded. `cases` has the tests by the runner's own ids."""
    observed, ids = Observed(), {id: case.id for id, case in cases.items()}
    for file in job.temp.glob("uses-*.json"):
        report = json.loads(file.read_bytes())
        observed.followed.update(report["followed"])
        report["tests"] = {ids[id]: numbers for id, numbers in report["tests"].items() if id in ids}
        for name in ("tests", "imports", "stores", "names"):
            for key, numbers in report[name].items():
                getattr(observed, name).setdefault(key, set()).update(
                    map(report["uses"].__getitem__, numbers)
                )
    _share_cached_values(job.project, observed, cases.values())
    return observed


def _share_cached_values(project: PythonProject, observed: Observed, cases: Collection[TestCase]) -> None:
    """pytest compiles test files itself, so a cache in one may hold anything that its tests ran."""
    for path in filter(project.is_test, project.sources):
        if path not in observed.followed and KEEPS_VALUES.search(project.tree.text(path)):
            users = {path, *project.importers([path], transitive=True)}
            is_served = posixpath.basename(path) == "conftest.py"
            for case in cases:
                if case.path in users or (is_served and within(case.path, posixpath.dirname(path) or ".")):
                    uses = (re.sub(r"#\d+$", "", use) for use in observed.tests.get(case.id, ()))
                    observed.imports.setdefault(path, set()).update(uses)  # not its statements


def _recording(job: Job[PythonProject], record: Record) -> dict[str, object]:
    (cache := job.scratch / "probed").mkdir(exist_ok=True)
    return {
        "root": f"{job.tree.root}/",
        "folder": str(job.temp),
        "cache": str(cache),
        "version": digest([stamp(INJECTED / f"{module}.py") for module in RECORDING]),
        "changed": {path: sorted(lines) for path, lines in record.changed_lines.items()},
    }


def _module_name(job: Job[PythonProject], path: str) -> str:
    module = job.argument(path).removeprefix("src/").removesuffix(".py")
    return module.removesuffix("/__init__").replace("/", ".")
