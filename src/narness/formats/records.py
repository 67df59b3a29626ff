"""What the readers return. Paths are as the tool wrote them."""

from typing import Literal, NamedTuple

Hits = dict[str, dict[int, int]]  # by file, then by line


class Problem(NamedTuple):
    path: str
    line: int
    column: int
    message: str
    rule: str = ""
    level: str = "error"  # the tool's word
    end_line: int | None = None

    @property
    def severity(self) -> Literal["error", "warning"]:
        return "error" if self.level.lower() in ("error", "fatal", "fatal error") else "warning"


class TestResult(NamedTuple):
    name: str  # after those of the groups around it, joined by "::"
    outcome: Literal["passed", "failed", "skipped"]
    message: str = ""
    path: str = ""
    line: int = 0
    owner: str = ""  # the dotted name of its class or module
