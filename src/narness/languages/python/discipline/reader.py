"""Reading pytest's and unittest's tests."""

import posixpath
import re
from collections.abc import Iterator

from narness.api import Reader, Sign, Test, first_line
from narness.languages.python.project import PythonProject

BLANKET = re.compile(
    r"#\s*((ruff|flake8)\s*[:=]\s*noqa(?!\s*:\s*[A-Z])|mypy:.*\bignore[-_]errors(?!\s*=\s*false)"
    r"|pylint:\s*(skip-file|disable\s*=\s*all\b))",
    re.I,
)
BLANKET_AT_TOP = re.compile(r"#\s*(type|ty):\s*ignore(?!\s*\[)")
NARROW = re.compile(
    r"#\s*(((ruff|flake8):\s*)?noqa\b(:[\w, ]+)?|(type|ty|pyright|pyrefly):\s*ignore\b(\[.*?\])?|nosec\b"
    r"|pragma:\s*no\s*(cover|branch)|fmt:\s*(off|skip)|(pylint|mypy|ruff):\s*disable.*|pyright:.*=\s*false)",
    re.I,
)
DETECTION = re.compile(
    r"PYTEST_(CURRENT_TEST|VERSION)|_called_from_test"
    r"|[\"'](_?pytest|unittest)[\"']\s+(not\s+)?in\s+(\w+\.)?(modules|argv)|modules\.get\([\"']_?pytest[\"']"
)


class PythonReader(Reader[PythonProject]):
    language = "python"
    comment = "#"

    def tests(self, project: PythonProject, path: str, text: str) -> list[Test]:
        is_unittest = posixpath.basename(path).startswith("test") and "TestCase" in text
        if not (project.holds_tests(path) or is_unittest):
            return []
        from narness.languages.python.discipline import collection, source

        module = source.parse(project, path, text)
        return collection.Collector(project, path, text, module).tests() if module else []

    def parses(self, project: PythonProject, path: str, text: str) -> bool:
        from narness.languages.python.discipline import source

        return source.parse(project, path, text) is not None

    def may_hold_a_sign(self, line: str) -> bool:
        return any(pattern.search(line) for pattern in (BLANKET, BLANKET_AT_TOP, NARROW, DETECTION))

    def signs(self, project: PythonProject, path: str, text: str) -> Iterator[Sign]:
        if not self.may_hold_a_sign(text):
            return
        lines = text.split("\n")
        code = next((n for n, line in enumerate(lines, 1) if line.strip()[:1] not in ("", "#")), len(lines))
        for comment in project.comments(path, text):
            remark, line = comment.text(), first_line(comment)
            alone = lines[line - 1].startswith("#")
            if found := (alone and BLANKET.match(remark)) or (line < code and BLANKET_AT_TOP.match(remark)):
                yield Sign("blanket-suppression", found[0], line, remark)
            elif found := NARROW.search(remark):
                yield Sign("new-suppression", found[0].strip(), line, remark)
        if not project.is_test(path):
            yield from self.detections(DETECTION, text)
