"""Finding the places that one of the project's rules forbids."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from narness.api import Error, Finding, Invariant, Project, first_line, last_line

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Search = Callable[[str], Iterator[Finding]]

REGEX_SECONDS = 2  # for one rule on one file
PLACEHOLDER = "µ"  # `$` is no part of a name in most grammars; ast-grep makes the same swap
METAVARIABLES = re.compile(rf"(?:{PLACEHOLDER}+\w*[\s,]*)+")


def search_for(rule: Invariant, project: Project) -> Search:
    """Raise Error for a rule that could never match, since it would pass everything."""
    return (
        _by_syntax(rule, rule.pattern, project) if rule.pattern else _by_text(rule, rule.regex or "", project)
    )


def _by_syntax(rule: Invariant, pattern: str, project: Project) -> Search:
    context, kind = project.pattern_context(pattern)
    query: Any = {"context": context, "selector": kind} if kind else pattern
    if problem := _problem_with(context, query, project):
        raise Error(
            f"the pattern of invariant `{rule.id}`, `{pattern}`, is not valid {rule.language}: {problem}"
        )

    def search(path: str) -> Iterator[Finding]:
        for node in project.parse(path).find_all(pattern=query):
            yield _finding(rule, path, first_line(node), node.range().start.column + 1, last_line(node))

    return search


def _problem_with(code: str, query: Any, project: Project) -> str | None:
    """ast-grep accepts most broken patterns, and then matches nothing."""
    root = project.parse(f"pattern{project.suffixes[0]}", code.replace("$", PLACEHOLDER))
    for node in _descendants(root):
        if node.kind() == "ERROR" and not METAVARIABLES.fullmatch(node.text()):
            return f"`{node.text().replace(PLACEHOLDER, '$')}` does not parse"
        if not node.text() and node.kind() != ";":  # a bare expression is a fine pattern
            return f"it lacks a `{node.kind()}`"
    try:
        root.find(pattern=query)
    except RuntimeError:
        return "it must be one expression or one statement"
    return None


def _descendants(node: SgNode) -> Iterator[SgNode]:
    for child in node.children():
        yield child
        yield from _descendants(child)


def _by_text(rule: Invariant, source: str, project: Project) -> Search:
    import regex  # unlike `re`, it can give up

    try:
        compiled = regex.compile(source, regex.MULTILINE)
    except regex.error as error:
        raise Error(f"the regex of invariant `{rule.id}` is not valid: {error}") from None

    def search(path: str) -> Iterator[Finding]:
        if project.tree.is_binary(path):
            return
        text = project.tree.text(path)
        try:
            spans = [match.span() for match in compiled.finditer(text, timeout=REGEX_SECONDS)]
        except TimeoutError:
            raise Error(
                f"the regex of invariant `{rule.id}` took more than {REGEX_SECONDS} s on {path}: "
                "remove its nested or overlapping repeats, or narrow its `paths`"
            ) from None
        line, counted = 1, 0
        for start, end in spans:
            line += text.count("\n", counted, start)
            counted = start
            column = start - text.rfind("\n", 0, start)
            yield _finding(rule, path, line, column, line + text.count("\n", start, max(end - 1, start)))

    return search


def _finding(rule: Invariant, path: str, line: int, column: int, end_line: int) -> Finding:
    return Finding(path, line, rule.id, rule.why, rule.fix, column, end_line, rule.severity)
