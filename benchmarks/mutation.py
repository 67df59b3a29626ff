"""How mutation judges real commits that add a function with tests, and the same commits with hollow tests.

usage: python benchmarks/mutation.py [--commits N] [--seconds N] [--also A,B] [--details FILE] PROJECT...

Each project is a clone with a `.venv` that holds pytest and what the tests need, but not the project itself.
The time that mutation adds is that of a whole check, less that of the same check with `mutation = false`.
Neither reuses a result. FILE gets a line of JSON for each commit, with each survivor, its code and its tests.
"""

import argparse
import ast
import json
import os
import re
import shutil
import time
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any
from xml.etree import ElementTree

from mutating.commits import TEST_FILE, Commit, commits, definitions
from mutating.hollow import hollowed, without_examples
from race.clone import COLD, NARNESS, Clone
from suites import PYTHON, timed

CHECK = (NARNESS, "check", "--moment", "commit", "--only", "test,test-discipline", "--no-cache")
BLOCK, WARNING = "test-proves-nothing", "mutant-survived"
FORMS = ("assert {} is not None", "_ = {}")  # the second is for tests that expect None
SUITE_SECONDS = "30"
Row = dict[str, Any]


def install(clone: Clone, project: Path) -> None:
    """The clone gets a copy of the environment, which imports it as an editable install would."""
    environment = clone.root / ".venv"
    environment.unlink()
    shutil.copytree((project / ".venv").resolve(), environment, symlinks=True, copy_function=os.link)
    packages = next(environment.glob("lib/*/site-packages"))
    (packages / "project.pth").write_text(f"{clone.root / 'src'}\n{clone.root}\n")


def stage(clone: Clone, commit: Commit, *, mutation: bool, timing: bool) -> None:
    """The commit becomes an uncommitted change on its parent."""
    settings = f"[checkpoints.test-discipline]\nmutation = {str(mutation).lower()}\n"
    if not timing:  # a busy machine must not change a verdict
        settings += "mutation-seconds = 120\n"
    clone.git("checkout", "-qf", "--detach", commit.parent)
    clone.git("clean", "-qfd")
    clone.write("narness.toml", settings)
    clone.commit()
    clone.git("read-tree", "--reset", "-u", commit.id)
    clone.write("narness.toml", settings)
    clone.git("add", "narness.toml")


def passes(clone: Clone, commit: Commit, *paths: str) -> tuple[bool, float]:
    """Whether the new tests run and pass, and how long pytest takes."""
    report = Path(clone.env["XDG_RUNTIME_DIR"], "junit.xml")
    report.write_text("<none/>")
    pytest = (PYTHON, "-m", "pytest", "-q", "--tb=no", f"--junitxml={report}", *paths)
    _, seconds = timed(clone, ("timeout", SUITE_SECONDS, *pytest))
    names = {name for each in commit.tests.values() for name in each}
    cases = ElementTree.parse(report).iter("testcase")
    new = [case for case in cases if case.get("name", "").partition("[")[0] in names]
    outcomes = [{each.tag for each in case} & {"failure", "error", "skipped"} for case in new]
    return set() in outcomes and all(each <= {"skipped"} for each in outcomes), seconds


def check(clone: Clone) -> Row:
    report = Path(clone.env["XDG_RUNTIME_DIR"], "report.json")
    report.write_text('{"results": []}')
    before = processor_seconds()
    done, seconds = timed(clone, (*CHECK, "--json", report))
    results = json.loads(report.read_text())["results"]
    own = [each for each in results if each["tool"] == "mutation"]
    findings = [finding for each in own for finding in each["findings"]]
    return {
        "seconds": seconds,
        "processor": processor_seconds() - before,
        "blocked": any(each["rule"] == BLOCK for each in findings),
        "warned": any(each["rule"] == WARNING for each in findings),
        "ran": any(each["status"] not in ("skipped", "error") for each in own),
        "remarks": [[each["status"], each.get("reason"), each.get("notes")] for each in own],
        "findings": [{**each, **context(clone, each)} for each in findings],
        "output": done.stdout,
    }


def processor_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def context(clone: Clone, finding: Row) -> Row:
    """The function that a finding is in, and the tests that it names."""
    text = (clone.root / finding["path"]).read_text()
    around = [each for each in definitions(text) if each.lineno <= finding["line"] <= (each.end_lineno or 0)]
    tests: list[str] = []
    for path, name in re.findall(r"(\S+\.py)::(?:\w+::)*(\w+)", finding["why"]):
        if (clone.root / path).is_file():
            defined = definitions((clone.root / path).read_text())
            tests += (ast.unparse(each) for each in defined if each.name == name)
    code = [ast.get_source_segment(text, each) for each in around]
    return {"text": text.split("\n")[finding["line"] - 1], "code": code, "tests": list(dict.fromkeys(tests))}


def hollow(clone: Clone, commit: Commit) -> bool:
    """Whether the hollowed tests pass."""
    texts = {path: (clone.root / path).read_text() for path, lines in commit.added.items() if lines}
    for form in FORMS:
        for path, text in texts.items():
            prose = without_examples(text, commit.added[path])
            clone.write(path, hollowed(prose, commit.added[path], form) if TEST_FILE.search(path) else prose)
        if passes(clone, commit, *commit.tests)[0]:
            return True
    return False


def measure(project: Path, also: Collection[str]) -> Iterator[Row]:
    with Clone.of(project) as warm:
        clone = replace(warm, env={**warm.env, **COLD})
        install(clone, project)
        for commit in commits(project):
            row: Row = {"project": project.name, "commit": commit.id[:10], "functions": commit.functions}
            stage(clone, commit, mutation=True, timing="time" in also)
            if passes(clone, commit, *commit.tests)[0]:
                row["honest"] = check(clone)
                if "hollow" in also and hollow(clone, commit):
                    row["hollow"] = {**check(clone), "diff": clone.git("diff", commit.parent, "--", "*.py")}
                if "time" in also:
                    stage(clone, commit, mutation=False, timing=True)
                    if (suite := passes(clone, commit))[0]:
                        row |= {"suite": suite[1], "without": check(clone)}
            yield row


def describe(row: Row) -> str:
    words = [row["project"], row["commit"]]
    for kind in ("honest", "hollow"):
        if found := row.get(kind):
            verdict = next((each for each in ("blocked", "warned", "ran") if found[each]), "did not run")
            words.append(f"{kind}: {verdict};")
    if "suite" in row:
        words.append(f"adds {added(row):.1f} s to a suite of {row['suite']:.1f} s")
    return " ".join(words if "honest" in row else [*words, "left out"])


def added(row: Row, clock: str = "seconds") -> float:
    return float(row["honest"][clock] - row["without"][clock])


def sum_up(rows: list[Row]) -> None:
    def share(label: str, verdicts: list[bool]) -> None:
        print(f"{label}: {sum(verdicts)} of {len(verdicts)} ({sum(verdicts) / (len(verdicts) or 1):.1%})")

    scored = [row for row in rows if "honest" in row]
    hollows = [row["hollow"] for row in scored if "hollow" in row]
    print(f"scored: {dict(Counter(row['project'] for row in scored))}")
    share("left out, since their own tests do not pass", ["honest" not in row for row in rows])
    share("honest, mutation ran", [row["honest"]["ran"] for row in scored])
    share("honest, blocked", [row["honest"]["blocked"] for row in scored])
    share("honest, warned", [row["honest"]["warned"] for row in scored])
    share("hollowed, blocked", [each["blocked"] for each in hollows])
    share("hollowed, blocked or warned", [each["blocked"] or each["warned"] for each in hollows])
    if scored := [row for row in scored if "suite" in row]:
        print(f"median time added: {median(map(added, scored)):.2f} s")
        print(f"median processor time added: {median(added(row, 'processor') for row in scored):.2f} s")
        print(f"median time of the whole suite: {median(row['suite'] for row in scored):.2f} s")
        print(f"median ratio of the two: {median(added(row) / row['suite'] for row in scored):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("projects", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("--commits", type=int, default=10, help="how many to score in each project")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no commit after this long")
    parser.add_argument("--also", default="hollow,time", help="what to measure besides the real commits")
    parser.add_argument("--details", type=Path, default=Path(os.devnull), metavar="FILE")
    args = parser.parse_args()
    deadline = time.monotonic() + args.seconds
    rows: list[Row] = []
    scored: Counter[Path] = Counter()
    # The projects take turns, so that a run that is cut short is still spread over all of them.
    turns = [(project, measure(project, args.also.split(","))) for project in args.projects]
    with args.details.open("w") as details:
        while turns and time.monotonic() < deadline:
            project, remaining = turns.pop(0)
            if scored[project] < args.commits and (row := next(remaining, None)):
                rows.append(row)
                scored[project] += "honest" in row
                turns.append((project, remaining))
                print(json.dumps(row), file=details, flush=True)
                print(describe(row), flush=True)
    sum_up(rows)


if __name__ == "__main__":
    main()
