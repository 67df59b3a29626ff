from collections.abc import Iterator
from typing import Any

from narness.api import SYNTAX, Finding, Skip
from narness_compile.python.checker import PythonJob, Targets, TypeChecker
from narness_compile.python.rules import fix_for


class Ty(TypeChecker):
    tool = "ty"
    install = "pip install ty"
    default = True
    settings = ("ty.toml", "pyproject.toml")

    def diagnose(self, job: PythonJob, targets: Targets) -> Iterator[Finding]:
        python = ["--python", str(job.project.interpreter)] if job.project.interpreter else []
        command = [str(job.tool), "check", "--output-format=gitlab", "--force-exclude", *python]
        outputs = (
            [job.run(*command, ok=(0, 1))]
            if targets is None
            else list(job.run_on(targets, *command, ok=(0, 1)))
        )
        if all("No python files found" in output.stderr for output in outputs):
            raise Skip("ty's settings exclude the files in scope")
        for output in outputs:
            yield from (_finding(job, each) for each in output.json() if each["severity"] != "info")


def _finding(job: PythonJob, reported: dict[str, Any]) -> Finding:
    name, location = reported["check_name"], reported["location"]
    rule = SYNTAX if name == "invalid-syntax" else name
    start, end = location["positions"]["begin"], location["positions"]["end"]
    return Finding(
        job.path(location["path"]),
        start["line"],
        rule,
        why=reported["description"].removeprefix(f"{name}: "),
        fix=fix_for(rule, f"https://docs.astral.sh/ty/reference/rules/#{name}"),
        column=start["column"],
        end_line=end["line"],
        severity="warning" if reported["severity"] == "minor" else "error",
    )
