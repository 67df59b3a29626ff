"""`narness action`: the GitHub Action. Its inputs, its event and its outputs all go by the environment."""

import glob
import json
import os
import shlex
import tempfile
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from narness import reports
from narness.cli import checking
from narness.cli.action import base
from narness.cli.parser import Parser
from narness.gate.report import Report
from narness.gate.request import Scope
from narness.reports import summary
from narness.reports.merge import merge
from narness.system import configuration, files
from narness.system.errors import Error
from narness.system.git import Repository

WAIVER_LABEL = "accept-waivers"
REPORT_FILES = {"junit": "junit.xml", "sarif": "narness.sarif", "json": "report.json"}


def main(argv: list[str]) -> int:
    Parser(prog="narness action", description="Run as a step of GitHub Actions: see action.yml.").parse_args(
        argv
    )
    parser = checking.parser()
    parser.set_defaults(format="github")
    args = parser.parse_intermixed_args(_input_args())
    pattern = os.environ.get("INPUT_MERGE", "").strip()
    report = _merge(pattern, args) if pattern else _check(args)
    _publish(report)
    return checking.exit_code(report)


def _check(args: Namespace) -> Report:
    request = checking.request_from(args)
    try:
        scope, accepted = _scope(request.scope), request.accept_waivers or _are_waivers_accepted()
    except Error as error:
        return checking.deliver(checking.unchecked(error), args)
    return checking.execute(replace(request, scope=scope, accept_waivers=accepted, project_hooks=False), args)


def _merge(pattern: str, args: Namespace) -> Report:
    if args.shard or args.plan:
        raise Error("the input `merge` goes in a job of its own, with no `shard` and no --plan")
    return checking.deliver(
        merge(sorted(map(Path, glob.glob(pattern, recursive=True))), strict=args.strict), args
    )


def _input_args() -> list[str]:
    shard = os.environ.get("INPUT_SHARD", "").strip()
    flags = [
        *([f"--shard={shard}"] if shard else []),
        *(["--strict"] if configuration.switch("INPUT_STRICT") else []),
    ]
    try:
        return [*flags, *shlex.split(os.environ.get("INPUT_ARGS", ""))]
    except ValueError as error:
        raise Error(f"cannot split the input `args`: {error}") from None


def _scope(own: Scope) -> Scope:
    if own.everything:
        return own
    repository = Repository.find(Path.cwd())
    if not repository:
        raise Error(
            f"{Path.cwd()} is not in a git repository: run actions/checkout first, with git installed"
        )
    if named := os.environ.get("INPUT_BASE", "").strip() or own.base:
        commit: str | None = base.merge_base(repository, named)
    else:
        commit = _event_base(repository)
    return replace(own, base=None, since=commit, everything=commit is None)


def _event_base(repository: Repository) -> str | None:
    name, event = _event()
    if not name:
        raise Error("`narness action` runs in GitHub Actions; elsewhere use `narness check --base REF`")
    try:
        return base.of_event(repository, name, event)
    except KeyError as error:
        raise Error(f"the {name} event has no `{error.args[0]}`: set the input `base`") from None


def _are_waivers_accepted() -> bool:
    """By a label on the pull request, which a merge through GitHub has passed too."""
    name, event = _event()
    label = os.environ.get("INPUT_WAIVER_LABEL", WAIVER_LABEL).strip()
    if name == "push":
        return (
            bool(label)
            and (event.get("head_commit") or {}).get("committer", {}).get("username") == "web-flow"
        )
    labels = [each.get("name") for each in event.get("pull_request", {}).get("labels", ())]
    return bool(label) and (name == "merge_group" or label in labels)


def _event() -> tuple[str | None, Any]:
    name, file = os.environ.get("GITHUB_EVENT_NAME"), os.environ.get("GITHUB_EVENT_PATH")
    try:
        return (name, json.loads(files.read_bytes(Path(file)))) if name and file else (None, {})
    except ValueError as error:
        raise Error(f"{file} is not valid JSON: {error}") from None


def _publish(report: Report) -> None:
    # A folder of its own, outside the checkout: a job may use the action more than once.
    folder = Path(tempfile.mkdtemp(prefix="narness-reports-", dir=os.environ.get("RUNNER_TEMP")))
    outputs = {"verdict": report.verdict, "base": report.base or ""}
    for name, file in REPORT_FILES.items():
        files.write(folder / file, reports.render(name, report).encode())
        outputs[name] = str(folder / file)
    outputs["code-scanning"] = outputs["sarif"] if _suits_code_scanning(report) else ""
    _append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))
    _append("GITHUB_STEP_SUMMARY", summary.render(report))


def _suits_code_scanning(report: Report) -> bool:
    """Code scanning closes each of a branch's alerts that an upload for that branch lacks."""
    if report.shard or any(result.status == "error" for result in report.results):
        return False
    return not report.base or os.environ.get("GITHUB_EVENT_NAME") in ("pull_request", "merge_group")


def _append(variable: str, text: str) -> None:
    if file := os.environ.get(variable):
        with open(file, "a", encoding="utf-8") as stream:
            stream.write(text)
