"""Running a step of the `test` script as it is written, and reading what it prints."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from narness.api import (
    Error,
    Finding,
    Job,
    Output,
    TestCase,
    TestResult,
    cases_of,
    failures,
    read_junit,
    read_tap,
    shortened,
)
from narness.languages.typescript import roles
from narness.languages.typescript.project import TypeScriptProject
from narness.languages.typescript.script import Step
from narness.languages.typescript.tools.cases import COLOUR, own_frames, typed_at_root

ADVICE = 'add a `[[commands]]` entry to narness.toml that runs it, with checkpoint = "test"'
PLACE = re.compile(r"([\w./@-]+\.[cm]?[jt]sx?)[:(](\d+)")
TAPE = re.compile(r"^TAP version \d+\n# (?!Subtest)", re.M)
SHOWN_LINES = 11


def start(job: Job[TypeScriptProject], step: Step, words: Sequence[str], env: dict[str, str]) -> Output:
    """Run these words with a step's variables, and those that npm would add."""
    project = job.project
    program, *args = step.expanded(words, project.folder)
    found = project.folder / program if "/" in program else project.find_tool(program)
    if not found:
        raise Error(f"{project.suite.source} names {program}, which is not in {project.searched()}")
    npm = {f"npm_package_{key}": str(project.manifest.get(key, "")) for key in ("name", "version")}
    # Under NODE_TEST_CONTEXT, Node takes itself for the child of another test run, and runs nothing.
    variables = {**npm, "npm_lifecycle_event": "test", "NODE_TEST_CONTEXT": None, **step.env, **env}
    return job.run(found, *args, env=variables, ok=None)


def is_installed(project: TypeScriptProject, step: Step) -> bool:
    program = (*step.wrapper, *step.words)[0]
    return os.path.exists(project.folder / program) if "/" in program else bool(project.find_tool(program))


def run_step(job: Job[TypeScriptProject], step: Step) -> list[TestCase]:
    """Its tests if it prints a standard report, and otherwise one case that goes by the exit code."""
    words = (*step.wrapper, *step.words)
    asks_for_tap = ["--tap"] if step.program == "ava" and {"--tap", "-t"}.isdisjoint(words) else []
    # Under CI, runners neither watch nor write snapshots.
    output = start(job, step, [*words, *asks_for_tap], {"CI": "true", "npm_config_offline": "true"})
    rerun = typed_at_root(job, replace(step, words=words))
    said = COLOUR.sub("", output.stdout).replace("/$CWD/", f"{job.project.folder}/")  # as tape writes it
    cases = list(cases_of(job, (_placed(job, each) for each in _results(said)), rerun))
    if any(case.outcome == "failed" for case in cases):
        if output.code:
            return cases
        cases = []  # the script allows for them
    if not output.code:
        return cases or [TestCase(step.text, job.project.suite.source, "", "passed")]
    said = f"{said}\n{COLOUR.sub('', output.stderr)}".replace(f"{job.tree.root}/", "")
    lines = [line for line in said.split("\n") if line.strip() and not line.lstrip().startswith("at ")]
    places = [*own_frames(job, said), *((job.path(name), int(line)) for name, line in PLACE.findall(said))]
    at = next((f" (at {path}:{line})" for path, line in places if path in job.project.files), "")
    message = shortened("\n".join([f"it exited {output.code}{at}", *lines[-SHOWN_LINES:]]))
    # Its place is the script's, so that it is the same failure at the base whatever it prints.
    source = job.project.suite.source
    return [*cases, TestCase(step.text, source, "", "failed", _script_line(job), message, rerun)]


def findings_of(cases: Sequence[TestCase]) -> Iterator[Finding]:
    """A step that fails without naming a test is judged as any command is: the base may excuse it."""
    yield from failures(case for case in cases if case.name)
    for each in failures(case for case in cases if not case.name):
        yield replace(each, about="code", fix=each.fix.replace("the test passes", "it passes", 1))


def check_other_steps(job: Job[TypeScriptProject]) -> Iterator[Finding]:
    """Beside a runner, the full form runs the script's checkers. Any other step is named as unchecked."""
    project = job.project
    steps = project.suite.other_steps
    checkers = [s for s in steps if roles.role(s) == "checker" and not s.within and is_installed(project, s)]
    cases: list[TestCase] = []
    for step in checkers:
        if job.form == "full":
            cases += run_step(job, step)
        job.notes.append(
            f"`{step.text}` {'was run too' if job.form == 'full' else 'is left to the full form'}"
        )
    name_gaps(job, [step for step in steps if step not in checkers], cases)
    yield from findings_of(cases)


def name_gaps(job: Job[TypeScriptProject], unrun: Sequence[Step], cases: Sequence[TestCase]) -> None:
    source, gaps = job.project.suite.source, []
    if unrun:
        names = ", ".join(f"`{step.text}`" for step in unrun)
        gaps.append(f"the test script also runs {names}, which narness does not; {ADVICE}")
    for case in cases:
        if case.outcome == "failed" and not case.name:
            gaps.append(
                f"while `{case.id}` fails, a new failure in it cannot be told from an old one; mend it"
            )
    if gaps:
        job.pass_over([source], "; ".join(gaps))


def _placed(job: Job[TypeScriptProject], result: TestResult) -> TestResult:
    """In a test rather than in the code under test, and never in an installed package."""
    project = job.project
    given = [(job.path(result.path), result.line)] if result.path else []
    places = [each for each in (*given, *own_frames(job, result.message)) if each[0] in project.files]
    in_tests = (each for each in places if project.is_test(each[0]))
    path, line = next(in_tests, None) or next(iter(places), None) or _declared(project, result)
    return result._replace(path=str(job.tree.root / path), line=line)


def _declared(project: TypeScriptProject, result: TestResult) -> tuple[str, int]:
    """For a failure that the report does not place: the one line that has its title, or else the script."""
    title = re.split("::| \u203a ", result.name)[-1]
    quoted = re.compile(rf"""\(\s*(["'`]){re.escape(title)}\1\s*,""")
    found = [
        (path, text.count("\n", 0, each.start()) + 1)
        for path in (project.suite.files if result.outcome == "failed" else ())
        for text in [project.tree.text(path)]
        for each in quoted.finditer(text)
    ]
    return found[0] if len(found) == 1 else (project.suite.source, 1)


def _script_line(job: Job[TypeScriptProject]) -> int:
    lines = job.tree.text(job.project.suite.source).split("\n")
    return next((number for number, line in enumerate(lines, 1) if '"test":' in line), 1)


def _results(said: str) -> list[TestResult]:
    with suppress(ValueError):
        return read_junit(said[said.index("<testsuite") :])
    with suppress(ValueError):
        return _tape_results(said) if TAPE.search(said) else read_tap(said)
    return []


def _tape_results(said: str) -> list[TestResult]:
    """tape numbers each assertion, and gives the test's name in a comment before them."""
    names, heading = [], ""
    for line in said.split("\n"):
        if line.startswith("# "):
            heading = line[2:]
        elif re.match(r"(not )?ok\b", line):
            names.append(heading)
    tests: dict[str, TestResult] = {}
    for name, result in zip(names, read_tap(said), strict=True):
        if name not in tests or tests[name].outcome != "failed":
            tests[name] = result._replace(name=name, message=f"{result.name}{result.message}")
    return list(tests.values())
