"""The reports in XML: JUnit's, Checkstyle's and Cobertura's."""

import posixpath
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from narness.formats.records import Hits, Problem, TestResult


def read_junit(text: str) -> list[TestResult]:
    return list(_tests(_root(text, "testsuites", "testsuite"), ""))


def read_checkstyle(text: str) -> list[Problem]:
    return [
        Problem(
            file.get("name", ""),
            int(each.get("line") or 1),
            int(each.get("column") or 1),
            each.get("message", ""),
            each.get("source", "").rpartition(".")[2],
            each.get("severity", "error"),
        )
        for file in _root(text, "checkstyle").iter("file")
        for each in file.iter("error")
        if each.get("severity") != "ignore"
    ]


def read_cobertura(text: str) -> Hits:
    """A file is given under each of the report's source folders, since the report does not say which."""
    root = _root(text, "coverage")
    folders = [(each.text or "").strip() for each in root.iter("source")] or [""]
    hits: Hits = {}
    for unit in root.iter("class"):
        for folder in folders:
            lines = hits.setdefault(posixpath.join(folder, unit.get("filename", "")), {})
            for line in unit.iterfind("lines/line"):
                number = int(line.get("number", ""))
                lines[number] = lines.get(number, 0) + int(line.get("hits", ""))
    return hits


def _root(text: str, *tags: str) -> Element:
    try:
        root = fromstring(text.strip())
    except ParseError as error:
        raise ValueError(f"it is not XML: {error}") from None
    if root.tag not in tags:
        raise ValueError(f"it starts with <{root.tag}>, and not with <{tags[0]}>")
    return root


def _tests(group: Element, file: str) -> Iterator[TestResult]:
    file = group.get("file", file)
    for each in group:
        if each.tag == "testsuite":
            yield from _tests(each, file)
        elif each.tag == "testcase":
            name, owner, path = each.get("name", ""), each.get("classname", ""), each.get("file", file)
            result = TestResult(name, "passed", "", path, int(each.get("line") or 0), owner)
            failure = next((child for child in each if child.tag in ("failure", "error")), None)
            if failure is not None:
                summary, details = failure.get("message", ""), (failure.text or "").strip()
                message = details if summary in details.partition("\n")[0] else f"{summary}\n{details}"
                result = result._replace(outcome="failed", message=message)
            yield result._replace(outcome="skipped") if each.find("skipped") is not None else result
