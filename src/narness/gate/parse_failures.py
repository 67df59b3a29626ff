"""A file that does not parse is reported once, though it stops several checks."""

from collections.abc import Sequence
from dataclasses import replace

from narness.gate.report import Result
from narness.model.finding import Finding

TOOLS = ("data-files", "conflicts")  # the built-in checks that read every file
PARSING = ("format", "compile", "lint")


def without_repeats(results: Sequence[Result]) -> list[Result]:
    """Drop a built-in finding where a tool has one at the same line, and skip the checks that it stopped."""
    tools = (each for each in results if each.tool not in TOOLS and each.checkpoint in PARSING)
    others = (each for result in tools for each in result.findings)
    taken = {(each.path, each.line) for each in others if each.severity == "error"}

    def is_repeat(result: Result, finding: Finding) -> bool:
        return result.tool == TOOLS[0] and (finding.path, finding.line) in taken

    found = (each for result in results if result.tool in TOOLS for each in result.findings)
    broken = [each.path for each in found if each.severity == "error"]
    kept = []
    for result in results:
        findings = tuple(each for each in result.findings if not is_repeat(result, each))
        causes = [path for path in broken if (result.reason or "").startswith(f"{path} is not valid ")]
        if result.status == "error" and causes:
            kept.append(
                replace(result, status="skipped", reason=f"pointless while {causes[0]} does not parse")
            )
        elif findings == result.findings:
            kept.append(result)
        elif findings:
            failed = any(each.severity == "error" for each in findings)
            kept.append(replace(result, findings=findings, status="failed" if failed else "passed"))
    return kept
