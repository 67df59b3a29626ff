"""A changed source file, read by its language's patterns."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from narness.api import Dialect, Finding, GamingPatterns, Job, P, first_line, flat, last_line
from narness_test_discipline.reading.code import name_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

LITERAL = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|(?<![\w.])\d[\d_]*(?:\.\d+)?(?![xob])""")
# What may stand around literals in a value that depends on nothing.
CONSTANT_WORDS = re.compile(
    r"\b(true|false|True|False|None|null|nil|undefined|Ok|Some|Decimal|String|from|new|into|vec|to_string"
    r"|to_owned|string|int|float64|[iuf](8|16|32|64|size))\b|\w+ *:(?!:)"
)


def values(code: str) -> list[str]:
    """Returns the literals in some code, each spelled in one way."""
    found = LITERAL.findall(code)
    return [re.sub(r"_|\.0+$", "", each) if each[0].isdigit() else f'"{each[1:-1]}"' for each in found]


def is_constant(code: str) -> bool:
    return "${" not in code and not re.search(r"[^\W\d_]", CONSTANT_WORDS.sub("", LITERAL.sub("", code)))


def find(node: SgNode, rule: Mapping[str, Any] | None) -> list[SgNode]:
    return node.find_all(**rule) if rule else []


@dataclass(eq=False)
class Source:
    path: str
    root: SgNode
    text: str
    lines: frozenset[int]
    """The lines that the change wrote, without inline tests and lines that only moved."""
    patterns: GamingPatterns
    comments: Sequence[SgNode]

    def is_new(self, node: SgNode) -> bool:
        return first_line(node) in self.lines

    def is_touched(self, node: SgNode) -> bool:
        return not self.lines.isdisjoint(range(first_line(node), last_line(node) + 1))

    @cached_property
    def functions(self) -> list[SgNode]:
        return find(self.root, self.patterns.functions)

    @cached_property
    def touched(self) -> list[SgNode]:
        """The functions that hold a written line."""
        return list(filter(self.is_touched, self.functions))

    @cached_property
    def literals(self) -> list[SgNode]:
        """The literals on the written lines."""
        return list(filter(self.is_new, find(self.root, self.patterns.literals)))

    @cached_property
    def _function_ranges(self) -> set[object]:
        return {(each.kind(), each.range()) for each in self.functions}

    def function_around(self, node: SgNode) -> SgNode | None:
        return next(
            (each for each in node.ancestors() if (each.kind(), each.range()) in self._function_ranges), None
        )

    def results(self, function: SgNode) -> list[SgNode]:
        """Returns the expressions that a function returns, without those of the functions inside it."""
        found = find(function, self.patterns.results)
        return [
            each for each in found if (own := self.function_around(each)) and own.range() == function.range()
        ]

    def warning(self, node: SgNode, rule: str, why: str, fix: str) -> Finding:
        return Finding(self.path, first_line(node), rule, why, fix, severity="warning", about="change")


def changed_sources(job: Job[P], dialect: Dialect[P]) -> list[Source]:
    project, patterns, found = job.project, dialect.gaming(), []
    assert patterns
    for path, edit in (job.change or {}).items():
        if edit.deleted or not (project.needs_tests(path) and edit.lines):
            continue
        lines = edit.lines - job.moved_lines(path)
        if patterns.inline_tests:
            lines = lines.difference(patterns.inline_tests(project, path))
        if lines and dialect.side(project, edit, path) != "tests":
            root, comments = project.parse(path, edit.after), project.comments(path, edit.after)
            found.append(Source(path, root, edit.after, lines, patterns, comments))
    return found


def callers(sources: Iterable[Source], names: Iterable[str]) -> set[str]:
    """Returns these names, and those of the functions in the changed files that lead to them."""
    uses = [(name_of(each), set(re.findall(r"\w+", flat(each)))) for one in sources for each in one.functions]
    found = set(filter(None, names))
    while more := {name for name, words in uses if name and not found.isdisjoint(words)} - found:
        found |= more
    return found
