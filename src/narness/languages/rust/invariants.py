"""The built-in rules for Rust that is not test code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from narness.api import Finding, first_line, last_line
from narness.languages.rust.workspace import RustWorkspace

if TYPE_CHECKING:
    from ast_grep_py import SgNode

HANDLE = "pass the error up with `?` (after `.ok_or(...)` on an Option), or handle it with `match`"
FINISH = "write the missing code, or return an error that says what is not supported"
EXPLAIN = "put a `// SAFETY:` comment above it that says why its requirements hold"
# Each word, with its rule, the clippy lint that does the same, why and the fix.
WORDS = {
    "unwrap": ("no-unwrap", "unwrap_used", "`.unwrap()` panics on an Err or a None", HANDLE),
    "expect": ("no-unwrap", "expect_used", "`.expect()` panics on an Err or a None", HANDLE),
    "panic": ("no-panic", "panic", "`panic!` leaves the caller no way to recover", "return an `Err` instead"),
    "todo": ("no-panic", "todo", "`todo!` panics when it is reached", FINISH),
    "unimplemented": ("no-panic", "unimplemented", "`unimplemented!` panics when it is reached", FINISH),
    "unsafe": (
        "undocumented-unsafe",
        "undocumented_unsafe_blocks",
        "`unsafe` has no SAFETY comment",
        EXPLAIN,
    ),
}
ANY_WORD = "|".join(WORDS)
# What `expect` is given. A parser's own `expect(Token::Comma)` takes something else.
MESSAGE = re.compile(r'\(\s*(r?#*"|&|\w+!|([a-z_]+|[A-Z_]+)\s*\))')
LOCKING = re.compile(r"\.\s*(lock|read|write)\(\)\s*\.$")
ENFORCING = re.compile(r"(?:warn|deny|forbid)\(([^()]*)\)")
BLOCKS = ("block", "declaration_list", "match_block", "source_file")


def breaches(project: RustWorkspace, path: str) -> Iterator[Finding]:
    if not re.search(ANY_WORD, project.tree.text(path)) or not project.needs_tests(path):
        return
    enforced = _clippy_lints(project, path)
    for word in _words(project.parse(path)):
        rule, lint, why, fix = WORDS[word.text()]
        if not enforced.isdisjoint((lint, "restriction")) or project.in_test_code(word):
            continue
        if BREAKS[rule](word):
            column, is_meant = word.range().start.column + 1, _is_deliberate(word)
            found = Finding(path, first_line(word), rule, why, fix, column)
            yield replace(found, severity="warning", minor=True) if is_meant else found


def _is_deliberate(word: SgNode) -> bool:
    """Whether a panic states its reason, or only passes on that of a thread which held a lock."""
    name, parent = word.text(), word.parent()
    if name in ("todo", "unsafe") or not parent:
        return False
    if name == "unwrap":
        return bool(LOCKING.search("".join(each.text() for each in reversed(word.prev_all()))))
    following = (each for node in (word, parent) for each in node.next_all())
    given = next((each for each in following if each.kind() in ("arguments", "token_tree")), None)
    return bool(given and re.search(r"\w", given.text()))


def _words(root: SgNode) -> list[SgNode]:
    """Single tokens, not expressions: the arguments of a macro call are not parsed any further."""
    names = root.find_all(any=[{"kind": "identifier"}, {"kind": "field_identifier"}], regex=f"^({ANY_WORD})$")
    holders = root.find_all(any=[{"kind": "unsafe_block"}, {"kind": "impl_item"}, {"kind": "token_tree"}])
    return names + [child for holder in holders for child in holder.children() if child.kind() == "unsafe"]


def _unwraps(word: SgNode) -> bool:
    dot, parent = word.prev(), word.parent()
    if not (dot and parent and dot.text() == "."):
        return False
    receiver = dot.prev()
    arguments = word.next() if parent.kind() == "token_tree" else parent.next()
    if not arguments or (receiver and receiver.text() == "self"):
        return False
    return arguments.text() == "()" if word.text() == "unwrap" else bool(MESSAGE.match(arguments.text()))


def _panics(word: SgNode) -> bool:
    parent = word.parent()
    name = parent if parent and parent.kind() == "scoped_identifier" and not word.next() else word
    bang = name.next()
    at_compile_time = any(each.kind() == "const_block" for each in word.ancestors()) or _in_constant(word)
    return bool(bang and bang.text() == "!") and not at_compile_time


def _in_constant(word: SgNode) -> bool:
    kinds = (each.kind() for each in word.ancestors())
    holders = ("const_item", "static_item", "function_item", "closure_expression")
    return next((kind for kind in kinds if kind in holders), None) in ("const_item", "static_item")


def _lacks_safety_comment(word: SgNode) -> bool:
    """The comment may be above the block or its statement, beside it, or first inside it."""
    body = word.next()
    if not body or not (body.text().startswith("{") or body.kind() == "impl"):
        return False
    statement = next(each for each in (word, *word.ancestors()) if _starts_statement(each))
    root = word.ancestors()[-1]
    lines = root.text().split("\n")
    offset = first_line(root)
    nearby = lines[first_line(statement) - offset : min(first_line(word) + 1, last_line(body)) - offset + 1]
    above = statement.prev()
    while above and ("comment" in above.kind() or above.kind() == "attribute_item"):
        nearby.append(f"// {above.text()}")
        above = above.prev()
    return not any(re.search(r"(//|/\*).*\bsafety\b", text, re.I | re.S) for text in nearby)


def _starts_statement(node: SgNode) -> bool:
    parent = node.parent()
    return not parent or parent.kind() in BLOCKS


def _clippy_lints(project: RustWorkspace, path: str) -> set[str]:
    """Those that the project turns on for a file, in its manifest or in attributes."""
    levels = project.package_of(path).clippy_levels
    lints = {
        name.replace("-", "_")
        for name, level in levels.items()
        if (level.get("level") if isinstance(level, dict) else level) != "allow"
    }
    for names in ENFORCING.findall(" ".join(project.attributes(path))):
        lints.update(re.findall(r"clippy::(\w+)", names))
    return lints


BREAKS = {"no-unwrap": _unwraps, "no-panic": _panics, "undocumented-unsafe": _lacks_safety_comment}
