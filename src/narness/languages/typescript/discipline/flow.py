"""From a TypeScript function to what it asserts, and whether those lines can ever matter."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from narness.api import (
    CHECKING_NAME,
    Assertion,
    HelperCall,
    Mark,
    Routine,
    Strictness,
    ascent,
    deadened,
    first_line,
    flat,
    guessed,
    is_certain,
    is_reached,
    parts,
    text_of,
    tokens,
    truth,
)
from narness.languages.typescript.discipline.assertions import assertions
from narness.languages.typescript.discipline.chains import FUNCTIONS, Link, chains

if TYPE_CHECKING:
    from ast_grep_py import SgNode

THROWING_QUERY = re.compile(r"(get|find)(All)?By")  # Testing Library's
USES_NO_RESULT = ("expression_statement", "return_statement", "arrow_function")


def routine_of(function: SgNode) -> Routine:
    declared = parts(function.field("parameters")) or filter(None, [function.field("parameter")])
    routine = Routine(
        tuple(text_of(each, "pattern") or text_of(each, "left") or each.text() for each in declared)
    )
    body = function.field("body") or function
    routine.names.update(filter(str.isidentifier, tokens(body)))
    for node, chain in chains(body):
        if found := list(assertions(chain, flat(node), first_line(node))):
            routine.assertions += [deadened(each, live=_is_live(node, function)) for each in found]
        elif chain[-1].calls and _skips(chain, routine.parameters):
            routine.marks += _skip(node, chain[-1].arguments, function, routine)
        elif chain[-1].calls and chain[0].word not in ("console", "expect"):
            routine.calls.append(_call(node, chain, function))
    for throw in body.find_all(kind="throw_statement"):
        if sum(parent.kind() in FUNCTIONS for _, parent in ascent(throw, function)) == 1:  # and not a mock's
            check = Assertion(flat(throw), first_line(throw), Strictness.LOOSE, "reached")
            routine.assertions.append(deadened(check, live=_is_live(throw, function)))
    return routine


def _skips(chain: Sequence[Link], parameters: Sequence[str]) -> bool:
    """`context.skip()` or `.todo()`, mocha's `this.skip()`, or a `skip` that was taken from the context."""
    *owner, last = (link.word for link in chain)
    if last != "skip" and not (last == "todo" and owner):
        return False
    if not owner:
        return any(re.search(r"\bskip\b", each) for each in parameters)
    return len(owner) == 1 and owner[0] in ("this", "test", *parameters[-1:])


def _skip(node: SgNode, arguments: Sequence[SgNode], function: SgNode, routine: Routine) -> Iterator[Mark]:
    holds = truth(arguments[0]) if arguments and "string" not in arguments[0].kind() else True
    if holds is not False and is_reached(node, function):
        always = holds and is_certain(node, function) and not routine.assertions
        yield Mark("skip", flat(node), first_line(node), conditional=not always)


def _call(node: SgNode, chain: Sequence[Link], function: SgNode) -> HelperCall:
    word, line, arguments = chain[-1].word, first_line(node), tuple(map(flat, chain[-1].arguments))
    name = f".{word}" if chain[1:] else word
    holder = next(each for each in node.ancestors() if each.kind() != "await_expression")
    for_effect = holder.kind() in USES_NO_RESULT
    named = THROWING_QUERY.match(word) or any(CHECKING_NAME.search(link.word) for link in chain if link.calls)
    guess = guessed(name, arguments, flat(node), line) if named and for_effect else None
    return HelperCall(
        name, line, arguments, _is_live(node, function), is_certain(node, function), for_effect, guess
    )


def _is_live(node: SgNode, function: SgNode) -> bool:
    """Whether it is reached, and its failure fails the function."""
    for child, parent in ascent(node, function):
        if parent.kind() == "try_statement" and child.kind() == "statement_block" and _swallows(parent):
            return False
        is_named = parent.kind() == "variable_declarator" and child.kind() in FUNCTIONS
        if is_named and tokens(function).count(text_of(parent, "name")) == 1:
            return False
    return is_reached(node, function)


def _swallows(attempt: SgNode) -> bool:
    handler = attempt.field("handler")
    statements = parts(handler.field("body")) if handler else ()
    return bool(handler) and all(each.text().startswith(("console.", "return;")) for each in statements)
