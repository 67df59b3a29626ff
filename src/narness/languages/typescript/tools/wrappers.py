"""c8 and nyc, where a script wraps mocha or Node's runner in one of them."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from narness.api import Finding, Job, Output
from narness.languages.typescript.calls import Call
from narness.languages.typescript.project import TypeScriptProject
from narness.languages.typescript.tools.steps import start

RAW = "raw"  # the folder of each process's own data
KINDS = ("lines", "statements", "functions", "branches")
OVERRIDDEN = re.compile(r"-[rot]|--(reporter|reports?-dir|temp-dir(ectory)?)")
SWITCHES = ("--100", "--check-coverage", "--clean", "--no-clean", "--cache", "--silent")
SETTINGS = {"c8": (".c8rc", ".c8rc.json", ".nycrc", ".nycrc.json"), "nyc": (".nycrc", ".nycrc.json")}
UNREAD_SETTINGS = (".nycrc.yml", ".nycrc.yaml", "nyc.config.js", "nyc.config.cjs", "nyc.config.mjs")
RUNNERS_THRESHOLD = re.compile(r"--test-coverage-(lines|branches|functions)\b.*|--check-coverage")


def measuring(project: TypeScriptProject) -> tuple[str, ...]:
    """The wrapper that measures the suite, with its options. Without one, V8's data is read."""
    found = next((call.step.wrapper for call in project.suite.calls if call.step.wrapper), ())
    return found if found and project.find_tool(found[0]) else ()


def launch(
    job: Job[TypeScriptProject], call: Call, words: Sequence[str], env: dict[str, str], coverage: str | None
) -> Output:
    """Run a call's words, measured into the folder `coverage`. Several calls add up."""
    wrapper = measuring(job.project)
    # nyc's settings may load a compiler, without which the tests do not run.
    if wrapper and (coverage or call.step.wrapper[:1] == ("nyc",)):
        words = [*_redirected(wrapper, Path(coverage or job.temp)), *words]
    elif coverage:
        env = {**env, "NODE_V8_COVERAGE": str(Path(coverage, RAW))}
    return start(job, call.step, words, env)


def _redirected(wrapper: Sequence[str], folder: Path) -> Iterator[str]:
    """It writes outside the tree, and leaves the thresholds to narness."""
    words = iter(wrapper)
    for word in words:
        name = word.partition("=")[0]
        if OVERRIDDEN.fullmatch(word):
            next(words, None)
        elif not (OVERRIDDEN.fullmatch(name) or name in SWITCHES):
            yield word
    yield from ("--reporter=json", f"--report-dir={folder}", "--check-coverage=false", "--clean=false")
    if wrapper[0] == "c8":
        yield from (f"--temp-directory={folder / RAW}", "--100=false")
    else:
        yield from (f"--temp-dir={folder / RAW}", "--cache=false")


def thresholds(project: TypeScriptProject) -> dict[str, float]:
    """The percentages that the script enforces through its wrapper."""
    if not (wrapper := measuring(project)):
        return {}
    tool = wrapper[0]
    later = [word for step in project.suite.steps if step.program == tool for word in step.words]
    said = " ".join([*wrapper, *later])
    named = re.findall(r" (?:-c|--config|--nycrc-path)[= ](\S+\.json|\S*rc)(?!\S)", said)
    own = project.manifest.get(tool)
    settings = dict(own) if isinstance(own, dict) else {}
    for path in project.nearest(named or SETTINGS[tool])[:1]:
        settings |= project.json(path)
    settings |= dict(re.findall(r"--(\w+)[= ]([\d.]+)", said))
    if "--100" in said.split() or settings.get("100"):
        return dict.fromkeys(KINDS, 100)
    if not ("check-coverage" in said or settings.get("check-coverage") or settings.get("checkCoverage")):
        return {}
    given = {kind: str(value) for kind, value in {"lines": 90, **settings}.items() if kind in KINDS}
    return {kind: float(value) for kind, value in given.items() if re.fullmatch(r"\d+(\.\d+)?", value)}


def judge_other_thresholds(
    job: Job[TypeScriptProject], report: Callable[[], Mapping[str, Any]]
) -> Iterator[Finding]:
    """The checkpoint itself holds the lines to their threshold."""
    project = job.project
    unread = [
        posixpath.basename(path)
        for path in project.nearest(UNREAD_SETTINGS)
        if "check" in job.tree.text(path)
    ]
    unread += [
        word for call in project.suite.calls for word in call.step.words if RUNNERS_THRESHOLD.fullmatch(word)
    ]
    if unread:
        advice = "set `total` under [checkpoints.coverage]"
        job.pass_over([project.suite.source], f"the threshold of {unread[0]} was not applied; {advice}")
    wanted = {kind: needed for kind, needed in thresholds(project).items() if kind != "lines"}
    if measuring(project)[:1] == ("c8",) and wanted.get("statements", 0) <= thresholds(project).get(
        "lines", 0
    ):
        wanted.pop("statements", None)  # to c8, each line is a statement
    entries = report() if wanted else {}
    for kind, needed in wanted.items():
        counts = {path: _counts(entry[kind[0]]) for path, entry in entries.items()}
        every = [count for each in counts.values() for count in each]
        if every and (percent := 100 * sum(map(bool, every)) / len(every)) < needed:
            worst = max(counts, key=lambda path: counts[path].count(0))
            why = f"the tests cover {int(percent * 10) / 10:g}% of the {kind}, and {needed:g}% is needed"
            fix = f"add tests, first for {worst}, which has the most uncovered {kind}"
            yield Finding(project.suite.source, 1, "total-coverage", why, fix, identity=kind)


def _counts(by_key: Mapping[str, int | list[int]]) -> list[int]:
    return [count for each in by_key.values() for count in (each if isinstance(each, list) else [each])]
