"""Whether a report of narness agrees with the project's own commands."""

import re
import shlex
from pathlib import PurePath
from typing import Any

from project import Command
from trials import Trial

Report = dict[str, Any]  # narness's JSON
RIGHT, WRONG, UNCHECKED, INCOMPARABLE = "right", "WRONG", "said unchecked", "not comparable"
STATIC = {"format", "compile", "lint"}
LAUNCHERS = {"env", "npm", "npx", "pnpm", "yarn", "uv", "poetry", "pdm", "hatch", "python", "run", "exec"}
# Such a skip claims that there was nothing to check, which is no admission.
NOTHING_TO_CHECK = re.compile(r"^no tests$|has no tests|(affect|hold) no test|^no (\w+ )?file in scope")
DENIAL = re.compile(r"\b(not|never|only warns?|left out)\b")


def _answering(command: Command) -> set[str]:
    """Return the checkpoints that can find what the command finds. A block by another is an accident."""
    return {"compile", "test"} if command.kind == "test" else STATIC


def _program(command: Command) -> str:
    words = (PurePath(word).name for word in shlex.split(command.line) if "=" not in word)
    return next((word for word in words if word not in LAUNCHERS and not word.startswith("-")), command.line)


def _admission(report: Report, command: Command) -> str | None:
    """Return the words in which the report says that it did not do the command's work."""
    for each in report["unchecked"]:
        if each["checkpoint"] == command.kind:
            return str(each["reason"])
    results = [each for each in report["results"] if each["checkpoint"] == command.kind]
    ran = any(each["status"] == "passed" for each in results)
    for each in results:
        skipped = each["status"] == "skipped" and not ran and not NOTHING_TO_CHECK.search(each["reason"])
        if skipped or each["status"] == "error":
            return str(each["reason"])
    remarks: list[str] = [*report["notes"], *(each["reason"] or "" for each in report["results"])]
    named = re.compile(rf"\b{re.escape(_program(command))}\b")
    return next((remark for remark in remarks if named.search(remark) and DENIAL.search(remark)), None)


def _blocks(report: Report, checkpoints: set[str]) -> str:
    rules = {
        f"{result['checkpoint']} {finding['rule']}"
        for result in report["results"]
        for finding in result["findings"]
        if result["checkpoint"] in checkpoints and finding["severity"] == "error"
    }
    return "blocked by " + ", ".join(sorted(rules))


def judge(trial: Trial, report: Report) -> tuple[str, str]:
    """Return the trial's outcome, and the reason for it."""
    failed = {each["checkpoint"] for each in report["results"] if each["status"] == "failed"}
    if any(failed & _answering(command) for command in trial.failing):
        return RIGHT, _blocks(report, failed)
    if trial.failing:
        admissions = [_admission(report, command) for command in trial.failing]
        for command, admission in zip(trial.failing, admissions, strict=True):
            if admission is None:
                said = f"only {_blocks(report, failed)}" if failed else f"the verdict is {report['verdict']}"
                return WRONG, f"`{command.line}` fails, and {said}"
        return UNCHECKED, str(admissions[0])
    excused = {command.kind for command in trial.incomparable}
    if "test" in excused:
        excused.add("coverage")
    if failed - excused:
        return WRONG, _blocks(report, failed - excused)
    if failed:
        return INCOMPARABLE, f"{_blocks(report, failed)}; the parent fails too"
    for each in report["results"]:
        if each["status"] == "error":
            return UNCHECKED, f"could not check: {each['reason']}"
    return RIGHT, "passed"
