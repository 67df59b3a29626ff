"""GitHub Actions workflow commands, which annotate the lines of a pull request."""

from collections.abc import Iterator

from narness.gate.report import Report
from narness.model.finding import Finding
from narness.reports import wording
from narness.reports.text import verdict_line
from narness.system.display import printable

MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A"})
PROPERTY_ESCAPES = MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Report) -> str:
    return "".join(f"{line}\n" for line in _lines(report))


def _lines(report: Report) -> Iterator[str]:
    # GitHub shows only a step's first few annotations of each level, so the gravest come first.
    for result in report.results:
        if result.status == "error":
            yield _command("error", wording.reason(result), title=f"{wording.label(result)} could not check")
    for result, finding in wording.errors_first(report):
        title = f"{result.checkpoint} {finding.rule}"
        yield _command(finding.severity, wording.explanation(finding), **_position(finding), title=title)
    for files, gap in wording.gaps(report.unchecked):
        level = "error" if report.strict else "warning"
        yield _command(level, f"{files}: {gap.reason}", file=gap.path, title=f"{gap.checkpoint} unchecked")
    for waiver in report.waivers:
        yield _command("notice", wording.waived(waiver), file=waiver.path, line=waiver.line, title="waiver")
    skips = [f"{wording.label(r)}: {wording.reason(r)}" for r in report.results if r.status == "skipped"]
    if skips:
        yield _command("notice", "\n".join(skips), title="skipped")
    yield verdict_line(report)


def _position(finding: Finding) -> dict[str, object]:
    position: dict[str, object] = {"file": finding.path, "line": max(finding.line, 1)}
    # An annotation that spans lines may have no column.
    if finding.end_line and finding.end_line > finding.line:
        return position | {"endLine": finding.end_line}
    return position | {"col": max(finding.column, 1)}


def _command(name: str, message: str, **properties: object) -> str:
    pairs = (
        f"{key}={printable(str(value)).translate(PROPERTY_ESCAPES)}" for key, value in properties.items()
    )
    return f"::{name} {','.join(pairs)}::{printable(message).translate(MESSAGE_ESCAPES)}"
