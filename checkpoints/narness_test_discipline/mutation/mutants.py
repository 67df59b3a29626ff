"""The mutants of a change's lines, in any language."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from narness.api import (
    Dialect,
    Edit,
    Job,
    Mutant,
    Operator,
    Operators,
    Project,
    first_line,
    last_line,
    tokens,
)
from narness_test_discipline.reading.code import name_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# A test should not pin these down, so a mutant there would only be noise. A name is split into words first.
INCIDENTAL_CALL = re.compile(
    r"\b(log|logger|logging|slog|debug|trace|tracing|warn|warning|warnings|e?print(f|ln)?|dbg|console|sleep"
    r"|timeout|deadline|cache|memo|memoize|metrics?|statsd|telemetry|deprecated?|capacity|reserve|grow|flush"
    r"|msg)\b"
)
INCIDENTAL_VALUE = re.compile(
    r"\b(timeout|deadline|delay|backoff|ttl|cache|cached|memo|msg|message|stacklevel|capacity)\b"
)
# A mutant there could delete or end the wrong thing, outside the copy that it runs in.
DESTRUCTIVE_CALL = re.compile(
    r"\b(rmtree|rmdir|unlink|remove (all|dir|file)|os remove|rm( sync)?|kill(pg)?)\b"
)
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


@dataclass(frozen=True, eq=False)
class Function:
    path: str
    name: str
    line: int
    end_line: int
    text: str
    is_new: bool
    computes: bool  # it returns a result that it computed
    mutants: Sequence[Mutant]  # of its changed lines, by preference


def changed_functions(job: Job[Any], dialect: Dialect[Any], operators: Operators) -> list[Function]:
    """Returns the changed functions that have a mutant: the new ones first, then by file and line."""
    project = job.project
    edits = [edit for edit in job.whole_change.values() if project.speaks(edit.path)]
    old = [
        node for edit in edits if edit.old_path for node in _functions(project, operators, edit, edit.before)
    ]
    known = {name_of(node) for node in old}
    bodies = {tuple(tokens(node.field("body") or node)) for node in old}
    whole = {tuple(tokens(node)) for node in old}
    found = []
    for path, edit in sorted((job.change or {}).items()):
        if edit.deleted or not (project.owns(path) and project.needs_tests(path)):
            continue
        lines = edit.lines - job.moved_lines(path)
        for test in dialect.reader.read(project, path, edit.after):
            lines -= set(range(test.line, test.end_line + 1))
        for node in _functions(project, operators, edit, edit.after):
            span, name = range(first_line(node), last_line(node) + 1), name_of(node)
            if lines.isdisjoint(span) or tuple(tokens(node)) in whole:
                continue
            if mutants := list(_mutants(node, path, name, operators, lines)):
                is_new = name not in known and tuple(tokens(node.field("body") or node)) not in bodies
                computes = node.find(**operators.results) is not None
                found.append(Function(path, name, span[0], span[-1], node.text(), is_new, computes, mutants))
    return sorted(found, key=lambda each: not each.is_new)


def _functions(project: Project, operators: Operators, edit: Edit, text: str) -> Iterator[SgNode]:
    end = 0
    for node in project.parse(edit.path, text).find_all(**operators.functions):
        if node.range().start.index >= end and name_of(node):
            end = node.range().end.index
            yield node


def _mutants(
    function: SgNode, path: str, name: str, operators: Operators, lines: Collection[int]
) -> Iterator[Mutant]:
    calls = function.find_all(**operators.calls)
    if any(DESTRUCTIVE_CALL.search(_callee(call)) for call in calls):
        return
    spared = [_span(node) for node in _spared(function, operators, calls)]
    for operator in operators.mutations:
        for node in function.find_all(**operator.rule):
            span = _span(node)
            changed = next((n for n in range(first_line(node), last_line(node) + 1) if n in lines), None)
            if changed is None or any(each.start <= span.start and span.stop <= each.stop for each in spared):
                continue
            if (mutation := _mutation(node, operator)) and (mutation[0] or changed) in lines:
                line, replacement = mutation
                yield Mutant(path, line or changed, name, operator, span.start, node.text(), replacement)


def _spared(function: SgNode, operators: Operators, calls: Sequence[SgNode]) -> list[SgNode]:
    """Returns the nodes that get no mutants, with the branches that hold nothing else."""
    incidental = [call for call in calls if INCIDENTAL_CALL.search(_callee(call))]
    incidental += (
        node
        for node in function.find_all(**operators.named_values)
        if INCIDENTAL_VALUE.search(_words(re.split(r"[=:]", node.text())[0]))
    )
    statements = [_statement(node) for node in incidental]
    spans = {_span(node) for node in statements}
    for branch in reversed(function.find_all(**operators.branches)):  # the inner ones first
        inner = (each for name in ("consequence", "alternative") for each in _contents(branch.field(name)))
        if all(_span(each) in spans for each in inner):
            statements.append(_statement(branch))
            spans.add(_span(statements[-1]))
    return [*statements, *function.find_all(**operators.untouched)]


def _contents(node: SgNode | None) -> Iterator[SgNode]:
    """The statements in a branch, through its clauses and blocks."""
    if node and re.search("block$|_clause$|statement_list", node.kind()):
        for each in node.children():
            yield from _contents(each) if each.is_named() else ()
    elif node and "comment" not in node.kind():
        yield node


def _statement(node: SgNode) -> SgNode:
    """Returns the statement that consists of this node alone, or else the node."""
    outer = node.parent()
    is_all = outer and re.match("expression_statement|await|defer_statement", outer.kind())
    return _statement(outer) if outer and is_all else node


def _mutation(node: SgNode, operator: Operator) -> tuple[int, str] | None:
    """The line of the token that changes, or 0 if it is the whole node, and the node's new text."""
    text, becomes = node.text(), operator.becomes
    if isinstance(becomes, str):
        return 0, becomes.replace("$X", text)
    if text in becomes:
        return 0, becomes[text]
    for token in node.children():
        if not token.is_named() and (other := becomes.get(" ".join(token.text().split()))):
            start = token.range().start.index - node.range().start.index
            return first_line(token), text[:start] + other + text[start + len(token.text()) :]
    return None


def _span(node: SgNode) -> range:
    return range(node.range().start.index, node.range().end.index)


def _callee(call: SgNode) -> str:
    text = (call.field("function") or call.field("macro") or call).text()
    return "" if re.match(r"(math|Math|np|numpy|torch)\.", text) else _words(re.sub(r"(?s)\(.*\)", "", text))


def _words(code: str) -> str:
    return " ".join(WORD.findall(code)).lower()
