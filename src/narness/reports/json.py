"""The JSON report. Its fields are a public contract: add to them, and never change one."""

import json
from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

from narness.gate.report import Report, Result, Waiver
from narness.model.finding import Finding
from narness.system.errors import Error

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


def from_data(data: Any) -> Report:
    """Read back what `to_data` gave. Fields that a later narness added are passed over."""
    try:
        if data["version"] != VERSION:
            raise Error(f"the report has version {data['version']!r}, and this narness reads {VERSION}")
        return Report(
            base=data["base"],
            results=tuple(map(_result_from, data["results"])),
            waivers=tuple(Waiver(w["rule"], w["path"], w["line"], w["reason"]) for w in data["waivers"]),
            fixed=tuple(data["fixed"]),
            notes=tuple(data["notes"]),
            seconds=data["seconds"],
        )
    except KeyError as error:
        raise Error(f"not a narness report: it has no `{error.args[0]}`") from None
    except TypeError as error:
        raise Error(f"not a narness report: {error}") from None


def _result_data(result: Result) -> dict[str, Any]:
    return {
        **{name: getattr(result, name) for name in RESULT_FIELDS},
        "seconds": round(result.seconds, 3),
        "findings": [{name: getattr(found, name) for name in FINDING_FIELDS} for found in result.findings],
    }


def _result_from(data: Mapping[str, Any]) -> Result:
    findings = (Finding(**{name: found[name] for name in FINDING_FIELDS}) for found in data["findings"])
    return Result(**{name: data[name] for name in RESULT_FIELDS}, findings=tuple(findings))
