"""The simple commands that a script would run, as far as its text tells."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

from narness.system import syntax, wrappers

if TYPE_CHECKING:
    from ast_grep_py import SgNode

STATEMENTS = ("command", "declaration_command", "unset_command", "variable_assignment")
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
INNER_SCRIPTS = 100  # of `eval` and `sh -c`: each level of nesting can double their number

Variables = dict[str, str]


class ShellCall(NamedTuple):
    program: str  # without its folder
    arguments: Sequence[str]  # without quotes; an expansion stays as it is written
    environment: Variables  # only what the script itself sets
    written: str  # the program with its folder


def calls(script: str) -> list[ShellCall]:
    """In the order of the text. A wrapper such as `sudo` is one call, and what it runs is another."""
    return _calls(script, {}, repeat(True, INNER_SCRIPTS))


def as_typed(call: ShellCall) -> list[str]:
    """Its words, from the name of the program or of the module that Python runs."""
    words = [call.program, *call.arguments]
    is_module = call.program.startswith("python") and "-m" in words[:-1]
    return words[words.index("-m") + 1 :] if is_module else words


def _calls(script: str, inherited: Variables, allowance: Iterator[bool]) -> list[ShellCall]:
    exported = dict(inherited)
    assigned: Variables = {}
    found: list[ShellCall] = []
    for node in _statements(script):
        if node.kind() == "variable_assignment":
            if (parent := node.parent()) and parent.kind() != "command":
                assigned |= _variables([_word(node)])
            continue
        words, stdin = _command(node)
        if node.kind() == "unset_command":
            exported = {name: value for name, value in exported.items() if name not in words}
        elif node.kind() == "declaration_command" and (words[0] == "export" or "-x" in words):
            exported |= {name: assigned[name] for name in words if name in assigned} | _variables(words)
            words = ["export", *words[1:]]
        found += _unwrapped(words, exported, stdin, allowance)
    return found


def _statements(script: str) -> list[SgNode]:
    root = syntax.parse(script.encode(errors="replace").decode(), "bash")
    nodes = root.find_all(any=[{"kind": kind} for kind in STATEMENTS])
    if "<<" in script and root.find(kind="ERROR"):
        # The grammar fails on some here-documents, and then takes their text for commands.
        last_line = script.count("\n", 0, script.index("<<"))
        return [node for node in nodes if node.range().start.line <= last_line]
    return nodes


def _unwrapped(
    words: Sequence[str], environment: Variables, stdin: str, allowance: Iterator[bool]
) -> Iterator[ShellCall]:
    while words:
        if ASSIGNMENT.match(words[0]):
            environment, words = environment | _variables(words[:1]), words[1:]
            continue
        program, arguments = os.path.basename(words[0]), words[1:]
        yield ShellCall(program, arguments, dict(environment), words[0])
        if (script := wrappers.script(program, arguments, stdin)) and next(allowance, False):
            yield from _calls(script, environment, allowance)
        words = wrappers.command(program, arguments)


def _variables(words: Sequence[str]) -> Variables:
    return {match[1]: match[2] for match in map(ASSIGNMENT.match, words) if match}


def _command(node: SgNode) -> tuple[list[str], str]:
    """Its words, and the text that it is given on stdin."""
    words: list[str] = []
    stdin = ""
    for part in [*node.children(), *_trailing_redirects(node)]:
        match part.kind():
            case "file_redirect":  # the grammar puts the words that follow a redirection inside it
                words += map(_word, part.field_children("destination")[1:])
            case "heredoc_redirect":
                words += map(_word, part.field_children("argument"))
                stdin = "".join(each.text() for each in part.children() if each.kind() == "heredoc_body")
            case "herestring_redirect":
                stdin = _word(part.children()[-1])
            case _:
                words.append(_word(part))
    return words, stdin


def _trailing_redirects(node: SgNode) -> list[SgNode]:
    """The grammar hangs them on the whole list or pipeline that a command ends."""
    while (parent := node.parent()) and parent.kind() in ("list", "pipeline") and not node.next():
        node = parent
    return node.next_all() if parent and parent.kind() == "redirected_statement" else []


def _word(node: SgNode) -> str:
    text = node.text()
    match node.kind():
        case "word":
            return re.sub(r"\\(.)", r"\1", text)
        case "raw_string":
            return text[1:-1]
        case "ansi_c_string":
            return text[2:-1]
        case "string":
            return re.sub(r'\\([$`"\\])|\\\n', r"\1", text[1:-1])
        case "command_name" | "concatenation" | "variable_assignment":
            return "".join(map(_word, node.children()))
    return text
