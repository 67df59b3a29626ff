"""JUnit XML: a suite for each checkpoint, with a case for each failing finding or else for the check."""

from collections import Counter

from junit_xml import TestCase, TestSuite, to_xml_report_string

from narness.gate.report import Report, Result, Unchecked, Waiver
from narness.model.finding import Finding
from narness.reports import wording
from narness.system.display import printable


def render(report: Report) -> str:
    suites: dict[str, list[TestCase]] = {}
    for result in report.results:
        suites.setdefault(result.checkpoint, []).extend(_cases(result))
    if report.waivers:
        suites["waivers"] = [_waiver_case(waiver) for waiver in report.waivers]
    if report.unchecked:
        suites["unchecked"] = [_gap_case(gap, strict=report.strict) for gap in report.unchecked]
    for cases in suites.values():
        _number_repeats(cases)
    # Without pretty-printing, junit-xml writes ASCII with character references, which any stream can carry.
    xml = to_xml_report_string([TestSuite(*suite) for suite in suites.items()], prettyprint=False)
    # A CI log would take these for commands. They occur only in text, where a reference means the same.
    xml = xml.replace("##[", "##&#91;").replace("::", ":&#58;")
    return f'<?xml version="1.0" encoding="utf-8"?>\n{xml}\n'


def _cases(result: Result) -> list[TestCase]:
    group = printable(wording.label(result))
    cases = [_failure(found, group) for found in result.findings if found.severity == "error"]
    warnings = [f"warning: {_describe(found)}" for found in result.findings if found.severity != "error"]
    if result.status == "failed" and cases:
        carrier = cases[0]
    else:
        carrier = TestCase(group, classname=group)
        reason = printable(wording.reason(result)) or result.status  # junit-xml drops an empty outcome
        match result.status:
            case "error":
                carrier.add_error_info(reason.split("\n")[0] or reason, reason)
            case "failed":
                carrier.add_failure_info(reason)
            case "skipped":
                carrier.add_skipped_info(reason)
        cases.append(carrier)
    carrier.elapsed_sec = round(result.seconds, 3)
    carrier.stdout = printable("\n".join(filter(None, [result.reason, *warnings])))
    return cases


def _failure(finding: Finding, group: str) -> TestCase:
    name = printable(f"{wording.place(finding)} {finding.rule}")
    case = TestCase(name, classname=group, file=printable(finding.path), line=finding.line)
    case.add_failure_info(
        printable(finding.why.split("\n")[0]), printable(_describe(finding)), printable(finding.rule)
    )
    return case


def _waiver_case(waiver: Waiver) -> TestCase:
    name = printable(f"{waiver.path}:{waiver.line} {waiver.rule}")
    case = TestCase(name, classname="waivers", file=printable(waiver.path), line=waiver.line)
    case.add_skipped_info(printable(wording.waived(waiver)))
    return case


def _gap_case(gap: Unchecked, *, strict: bool) -> TestCase:
    case = TestCase(
        printable(f"{gap.path} {gap.checkpoint}"), classname="unchecked", file=printable(gap.path)
    )
    (case.add_error_info if strict else case.add_skipped_info)(printable(gap.reason))
    return case


def _number_repeats(cases: list[TestCase]) -> None:
    # GitLab shows only the first of the cases that share a name.
    seen: Counter[tuple[str, str]] = Counter()
    for case in cases:
        seen[key := (case.classname, case.name)] += 1
        if seen[key] > 1:
            case.name += f" ({seen[key]})"


def _describe(finding: Finding) -> str:
    return f"{wording.place(finding)} {finding.rule}\n{wording.explanation(finding)}"
