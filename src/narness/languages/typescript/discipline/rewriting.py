"""The text of a source file that is traced or mutated."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from narness.api import Mutant, Operator, first_line, last_line
from narness.languages.typescript.discipline.operators import OPERATORS, OUTERMOST
from narness.languages.typescript.project import TypeScriptProject
from narness.languages.typescript.tools.runner import INJECTED

if TYPE_CHECKING:
    from ast_grep_py import SgNode

TYPE = re.compile(r"/\*:(.*?)\*/")


def place(path: str, start: int, text: str, operator: Operator) -> str:
    """The name under which a trace notes that a node ran. That of a statement ends in a semicolon."""
    return f"{path}:{start}:{len(text)}" + ";" * operator.removes


def mutable(project: TypeScriptProject, path: str, lines: Collection[int]) -> dict[str, SgNode]:
    """By place, the nodes on these lines that an operator finds."""
    return {
        place(path, node.range().start.index, node.text(), operator): node
        for function in project.parse(path).find_all(**OUTERMOST)
        if _is_on(function, lines)
        for operator in OPERATORS.mutations
        for node in function.find_all(**operator.rule)
        if _is_on(node, lines)
    }


def traced(text: str, nodes: dict[str, SgNode]) -> str:
    """Returns the text in which each of these nodes notes that it ran."""
    insertions = []
    for name, node in nodes.items():
        start, end, is_statement = node.range().start.index, node.range().end.index, name.endswith(";")
        call = f"__narness_ran({json.dumps(name)}"
        opening, closing = (f"{{{call});", "}") if is_statement else (f" {call}, (", "))")
        size = end - start + is_statement
        insertions += [(start, size, opening), (end, -size, closing)]
    # At one index, the inner nodes close first, and then the outer ones open first.
    insertions.sort(key=lambda each: (each[0], each[1] > 0, -each[1]))
    return _inserted(text, ((index, added) for index, _, added in insertions))


def doing_nothing(project: TypeScriptProject, mutant: Mutant, kind: str) -> str:
    """Returns the text in which the mutant's function returns at once, with its types unchanged."""
    functions = project.parse(mutant.path).find_all(**OUTERMOST)
    function = next(each for each in functions if each.range().end.index > mutant.start)
    body, value = function.field("body") or function, f"__narness_any({json.dumps(kind)})"
    start, end, text = body.range().start.index, body.range().end.index, project.tree.text(mutant.path)
    if body.kind() == "statement_block":
        return _inserted(text, [(start + 1, f"if (true) return {value};")])
    return _inserted(text, [(start, f"true ? {value} : ("), (end, ")")])


def runnable(project: TypeScriptProject, path: str, text: str, notes: Path) -> str:
    """Adds the helpers that traces and mutants call, and turns off type checks for the file."""
    helpers = TYPE.sub(r"\1" if project.is_typed(path) else "", (INJECTED / "narness_mutant.js").read_text())
    start = found.end() if (found := re.match(r"\ufeff?(#!.*\n)?", text)) else 0
    named = f"function __narness_notes() {{ return {json.dumps(str(notes))}; }}"
    return f"{text[:start]}// @ts-nocheck\n{text[start:]}\n;{named}\n{helpers}"


def _is_on(node: SgNode, lines: Collection[int]) -> bool:
    return any(line in lines for line in range(first_line(node), last_line(node) + 1))


def _inserted(text: str, insertions: Iterable[tuple[int, str]]) -> str:
    pieces, done = [], 0
    for index, added in insertions:
        pieces += [text[done:index], added]
        done = index
    return "".join([*pieces, text[done:]])
