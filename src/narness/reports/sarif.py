"""SARIF 2.1.0, within what GitHub code scanning accepts."""

import json
import os
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from narness import __version__
from narness.gate.report import Report, Waiver
from narness.model.finding import UNCHECKED, Finding
from narness.reports import wording
from narness.system.display import printable

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
MAX_RESULTS = 25_000  # code scanning rejects a file with more
WAIVER_RULE = "narness-waiver"

Object = dict[str, Any]


def render(report: Report) -> str:
    findings = wording.errors_first(report)
    results = [*map(_waiver, report.waivers), *(_finding(finding) for _, finding in findings)]
    level = "error" if report.strict else "warning"
    results += [_result(UNCHECKED, level, gap.reason, gap.path, {"startLine": 1}) for gap in report.unchecked]
    notifications = list(_notifications(report))
    if (dropped := len(results) - MAX_RESULTS) > 0:
        notifications.append(_notification("warning", f"{dropped:,} more results are left out"))

    rules = {finding.rule: f"{result.checkpoint}: {finding.rule}" for result, finding in findings}
    if report.waivers:
        rules[WAIVER_RULE] = "A waiver that the change adds"
    if report.unchecked:
        rules[UNCHECKED] = "Code that no check read, or tests that did not run"
    driver = {"name": "narness", "version": __version__, "rules": [_rule(*rule) for rule in rules.items()]}
    invocation = {
        "executionSuccessful": all(result.status != "error" for result in report.results),
        "toolExecutionNotifications": notifications,
    }
    run = {"tool": {"driver": driver}, "invocations": [invocation], "results": results[:MAX_RESULTS]}
    log = json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)
    return log.replace("##[", "##\\u005b") + "\n"  # a CI log would take "##[" for a command


def _rule(name: str, description: str) -> Object:
    return {
        "id": printable(name),
        "shortDescription": _message(description),
        "fullDescription": _message(description),
        "help": _message("Each alert's message gives its cause and its fix."),
    }


def _finding(finding: Finding) -> Object:
    line = max(finding.line, 1)
    region = {
        "startLine": line,
        "startColumn": max(finding.column, 1),
        "endLine": max(finding.end_line or line, line),
    }
    return _result(finding.rule, finding.severity, f"{finding.why}\nfix: {finding.fix}", finding.path, region)


def _waiver(waiver: Waiver) -> Object:
    region = {"startLine": max(waiver.line, 1)}
    return _result(WAIVER_RULE, "note", wording.waived(waiver), waiver.path, region)


def _result(rule: str, level: str, text: str, path: str, region: Object) -> Object:
    uri = ("file://" if os.path.isabs(path) else "") + quote(os.fsencode(path))
    location = {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
    return {"ruleId": printable(rule), "level": level, "message": _message(text), "locations": [location]}


def _notifications(report: Report) -> Iterator[Object]:
    for result in report.results:
        if result.status == "error":
            yield _notification("error", f"{wording.label(result)} could not check: {wording.reason(result)}")
        elif result.status == "skipped":
            yield _notification("note", f"{wording.label(result)} was skipped: {wording.reason(result)}")
    for note in report.notes:
        yield _notification("note", note)


def _notification(level: str, text: str) -> Object:
    return {"level": level, "message": _message(text)}


def _message(text: str) -> Object:
    return {"text": printable(text)}
