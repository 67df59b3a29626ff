"""compile, test and coverage, all through Maven."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from narness.api import (
    Check,
    Error,
    Finding,
    Instrument,
    Job,
    LineMeter,
    Lines,
    Measurement,
    Output,
    Runner,
    Selection,
    Skip,
    TestCase,
    cases_of,
    decode,
    first_line,
    of_kind,
    read_junit,
)
from narness_java.project import POM, JavaProject, class_of

JavaJob = Job[JavaProject]

JACOCO = "org.jacoco:jacoco-maven-plugin:0.8.12"
# A message's further lines are indented.
COMPILE_ERROR = re.compile(r"^\[ERROR\] (/.+\.java):\[(\d+),(\d+)\] (.*(?:\n  +\S.*)*)", re.M)

_building: dict[Path, threading.Lock] = defaultdict(threading.Lock)  # two builds would share `target`


class Maven(Check[JavaProject]):
    language = "java"
    install = "conda install -c conda-forge maven"
    default = True

    def locate(self, project: JavaProject) -> Path | None:
        return project.find_tool("mvn")

    def build(self, job: JavaJob, *args: str) -> Output:
        with _building[job.project.folder]:
            return job.run(job.tool, "--batch-mode", "--quiet", *args, ok=(0, 1), merge=True)


class Javac(Maven):
    checkpoint = "compile"
    tool = "maven"
    whole_project = True

    def plan(self, job: JavaJob) -> str:
        if not any(job.project.speaks(path) or path.endswith(POM) for path in job.touched):
            raise Skip("no java file in scope")
        return "the whole build, with its tests"

    def run(self, job: JavaJob) -> list[Finding]:
        output = self.build(job, "test-compile")
        found = list(_compile_errors(job, output))
        if output.code and not found:
            raise output.failure()
        return found


class Surefire(Maven, Runner[JavaProject]):
    """An instrument's `args` are two goals, for before the tests and after them."""

    tool = "surefire"

    def execute(self, job: JavaJob, selected: Selection, instrument: Instrument) -> Sequence[TestCase]:
        options = [
            "-Dmaven.test.failure.ignore",
            "-Dsurefire.failIfNoSpecifiedTests=false",
            "-Djacoco.append=false",
        ]
        if selected.chosen:
            options.append(f"-Dtest={','.join(class_of(path) for path, _ in selected.chosen)}")
        for stale in (*_results(job), *_measurements(job)):
            stale.unlink()
        output = self.build(job, *options, *instrument.args[:1], "test", *instrument.args[1:])
        if errors := list(_compile_errors(job, output)):
            by_file = {each.path: each for each in reversed(errors)}.values()
            return [
                TestCase(e.path, e.path, "", "broken", e.line, e.why, "mvn test-compile") for e in by_file
            ]
        if output.code or "forked VM terminated" in output.stdout:
            raise output.failure("did not finish the tests")
        results = [each for file in _results(job) for each in read_junit(decode(file.read_bytes()))]
        if not results:
            raise Skip("Maven found no tests")
        return [_of_method(case) for case in cases_of(job, results, "")]


class Jacoco(LineMeter[JavaProject], Maven):
    tool = "jacoco"

    def instrument(self, job: JavaJob) -> Instrument:
        return Instrument(args=(f"{JACOCO}:prepare-agent", f"{JACOCO}:report"))

    def measure(self, job: JavaJob) -> Measurement:
        files = {}
        for report in _measurements(job):
            for package in ElementTree.parse(report).iter("package"):
                for source in package.iter("sourcefile"):
                    file = report.parents[3] / f"src/main/java/{package.get('name')}/{source.get('name')}"
                    ran = {int(each.attrib["nr"]): each.get("ci") != "0" for each in source.iter("line")}
                    covered = {line for line in ran if ran[line]}
                    files[job.path(str(file))] = Lines(covered, ran.keys() - covered)
        if not files:
            raise Error("JaCoCo recorded nothing: if the POM sets `argLine`, start it with @{argLine}")
        return Measurement.of(files)

    def executable_lines(self, job: JavaJob, path: str) -> set[int]:
        kinds = ("expression_statement", "return_statement", "throw_statement", "local_variable_declaration")
        return set(map(first_line, job.project.parse(path).find_all(**of_kind(*kinds))))


def _compile_errors(job: JavaJob, output: Output) -> Iterator[Finding]:
    """Maven prints each twice. javac stops before the later phases, so any may hide others."""
    found = {each[:3]: each[3] for each in reversed(COMPILE_ERROR.findall(output.stdout))}
    for (file, line, column), message in found.items():
        why, fix = " ".join(message.split()), "change the code until `mvn test-compile` passes"
        yield Finding(job.path(file), int(line), "javac", why, fix, int(column), fatal=True)


def _results(job: JavaJob) -> list[Path]:
    return sorted(job.project.folder.glob("**/target/surefire-reports/TEST-*.xml"))


def _measurements(job: JavaJob) -> list[Path]:
    return sorted(job.project.folder.glob("**/target/site/jacoco/jacoco.xml"))


def _of_method(case: TestCase) -> TestCase:
    """A report names a parameter case as in `adds(int)[1]`."""
    method = re.split(r"[(\[{]", case.name)[0]
    return replace(case, name=method, rerun=f"mvn test -Dtest='{class_of(case.path)}#{method}'")
