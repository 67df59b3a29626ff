"""The JSON report. Its fields are a public contract: add to them, and never change one."""

import json
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from narness.gate.report import Report, Result, Waiver
from narness.system import schema
from narness.system.errors import Error

VERSION = 1
FINDING_FIELDS = ("path", "line", "column", "end_line", "rule", "severity", "why", "fix")
RESULT_FIELDS = tuple(field.name for field in fields(Result) if field.name not in ("findings", "details"))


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
        "waivers": [_waiver_data(waiver) for waiver in report.waivers],
        "unchecked": [asdict(gap) for gap in report.unchecked],
        "strict": report.strict,
        "fixed": list(report.fixed),
        "notes": list(report.notes),
        "seconds": round(report.seconds, 3),
        **({"shard": asdict(report.shard)} if report.shard else {}),
    }


def read(file: Path) -> Report:
    """The report that `render` wrote."""
    try:
        return _from_data(json.loads(file.read_bytes(), object_hook=_with_dashes))
    except OSError as error:
        raise Error(f"cannot read {file}: {error.strerror}") from None
    except (ValueError, Error) as error:
        raise Error(f"{file} is not a JSON report of narness: {error}") from None


def _from_data(data: object) -> Report:
    if not isinstance(data, dict) or data.pop("version", None) != VERSION:
        raise Error(f"its `version` is not {VERSION}")
    verdict = data.pop("verdict", None)
    report = schema.load(Report, data, "report")
    if verdict != report.verdict or (report.shard and len(report.shard.places) != len(report.results)):
        raise Error("its results do not match its verdict or its shard")
    return report


def _with_dashes(table: dict[str, Any]) -> dict[str, Any]:
    """Keys as `schema` spells them."""
    return {key.replace("_", "-"): value for key, value in table.items()}


def _waiver_data(waiver: Waiver) -> dict[str, Any]:
    return {
        name: value for name, value in asdict(waiver).items() if value or name not in ("hides", "pending")
    }


def _result_data(result: Result) -> dict[str, Any]:
    return {
        **{name: getattr(result, name) for name in RESULT_FIELDS},
        "seconds": round(result.seconds, 3),
        "findings": [{name: getattr(found, name) for name in FINDING_FIELDS} for found in result.findings],
    }
