"""Reading mypy's plain output, which is the same for every version and for dmypy, unlike its JSON."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

from narness.api import SYNTAX, Finding
from narness.languages.python.tools.compile.rules import fix_for

BLOCKED = 2  # the exit code when a file kept mypy from checking any
OPTIONS = (
    "--no-pretty",
    "--no-color-output",
    "--no-error-summary",
    "--hide-error-context",
    "--show-column-numbers",
    "--show-error-codes",
)
PLACE = r"(?P<path>.+?\.pyi?)(?::(?P<line>\d+))?(?::(?P<column>\d+))?(?::\d+:\d+)?"
ERROR = re.compile(
    rf"^(?P<place>{PLACE}): error: (?P<why>.*?)(?:  \[(?P<code>[\w-]+)\])?\n"
    r"(?P<notes>(?:(?P=place): note: .*\n)*)",
    re.MULTILINE,
)
TWO_NAMES = re.compile(r"found twice under different module names: .([\w.]+). and .([\w.]+).")
ADVICE = re.compile(r"note: (?:Hint: )?((?:Use|Consider|Perhaps|Maybe|Did you|\"python3? -m pip).*)")


def findings(text: str, resolve: Callable[[str], str]) -> Iterator[Finding]:
    for match in ERROR.finditer(text):
        # An error with a line and no code is one that Python's compiler gives too, such as a stray `break`.
        rule = match["code"] or (SYNTAX if match["line"] else "misc")
        advice = ADVICE.search(match["notes"])
        fix = (
            advice[1]
            if advice
            else fix_for(rule, f"https://mypy.readthedocs.io/en/stable/_refs.html#code-{rule}")
        )
        line, column = (max(int(match[part] or 1), 1) for part in ("line", "column"))
        yield Finding(resolve(match["path"]), line, rule, match["why"], fix, column)


class FoundTwice(NamedTuple):
    """A file that mypy named after its folders, and that an import calls by a longer name."""

    path: str
    namespace: str  # the folder with which the longer name starts

    @classmethod
    def of(cls, finding: Finding) -> Self | None:
        if not (names := TWO_NAMES.search(finding.why)):
            return None
        parts = posixpath.splitext(finding.path)[0].removesuffix("/__init__").split("/")
        depth = max(name.count(".") for name in names.groups())
        return cls(finding.path, "/".join(parts[: len(parts) - depth]))
