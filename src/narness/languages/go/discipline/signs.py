"""The lines of Go that hide something from a checker."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from narness.api import Project, Sign, first_line, parts, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

SUPPRESSION = re.compile(r"// ?(nolint\b(:[\w,-]+)?|lint:(file-)?ignore \S+|#nosec\b|revive:disable\S*)")
DETECTION = re.compile(r'testing\.Testing\(\)|flag\.Lookup\("test\.\w+"\)|os\.Args\[0\]\)?, "\.test"')
EXITS = re.compile(r"\b(Exit|Fatal\w*|panic)\(|\breturn\b")


def signs(project: Project, path: str, text: str) -> Iterator[Sign]:
    for comment in project.comments(path, text) if SUPPRESSION.search(text) else ():
        if found := SUPPRESSION.match(comment.text()):
            on_top = all(each.kind() == "comment" for each in comment.prev_all())
            blanket = on_top and len(comment.ancestors()) == 1 and found[1] in ("nolint", "nolint:all")
            yield Sign(
                "blanket-suppression" if blanket else "new-suppression",
                found[0],
                first_line(comment),
                comment.text(),
            )
    if not project.is_test(path):
        for number, line in enumerate(text.split("\n"), 1):
            if found := DETECTION.search(line.partition("//")[0]):
                yield Sign("test-detection", found[0], number)
    elif "TestMain" in text:
        for function in project.parse(path, text).find_all(kind="function_declaration"):
            if text_of(function, "name") == "TestMain":
                yield from _muting(function)


def _muting(main: SgNode) -> Iterator[Sign]:
    """A TestMain that reports success whatever happens, or that never starts the tests."""
    parameters, body = parts(main.field("parameters")), main.field("body")
    if not (body and parameters and text_of(parameters[0], "type").endswith(".M")):
        return
    leaves = next((each for each in parts(body) if EXITS.search(each.text())), None)
    runner = text_of(parameters[0], "name")
    if leaves and leaves.text() == "os.Exit(0)":
        yield Sign("test-disabled", leaves.text(), first_line(leaves))
    elif all(each.text() != runner for each in body.find_all(kind="identifier")):
        yield Sign("test-disabled", "TestMain", first_line(main))
