"""The JSON report. Its fields are a public contract: add to them, and never change one."""

import json
from dataclasses import asdict, fields
from typing import Any

from narness.gate.report import Report, Result

VERSION = 1
FINDING_FIELDS = ("path", "line", "column", "end_line", "rule", "severity", "why", "fix")
RESULT_FIELDS = tuple(field.name for field in fields(Result) if field.name != "findings")


def render(report: Report) -> str:
    # ASCII only, so that a file name that is not UTF-8 survives as an escape. JSON has no use for a
    # literal "##[" either, and a CI log would take it for a command.
    return json.dumps(to_data(report), indent=2).replace("##[", "##\\u005b") + "\n"


def to_data(report: Report) -> dict[str, Any]:
    return {
        "version": VERSION,
        "verdict": report.verdict,
        "base": report.base,
        "results": [_result_data(result) for result in report.results],
        "waivers": [asdict(waiver) for waiver in report.waivers],
        "fixed": list(report.fixed),
        "notes": list(report.notes),
        "seconds": round(report.seconds, 3),
    }


def _result_data(result: Result) -> dict[str, Any]:
    return {
        **{name: getattr(result, name) for name in RESULT_FIELDS},
        "seconds": round(result.seconds, 3),
        "findings": [{name: getattr(found, name) for name in FINDING_FIELDS} for found in result.findings],
    }
