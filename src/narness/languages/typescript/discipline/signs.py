"""The lines of TypeScript that hide something from a checker."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from narness.api import Project, Sign, first_line

if TYPE_CHECKING:
    from ast_grep_py import SgNode

SUPPRESSION = re.compile(
    r"@ts-(nocheck|ignore|expect-error)|(es|ox)lint-disable[\w-]*|biome-ignore[\w-]* [\w/]+|prettier-ignore"
    r"|(istanbul|c8|v8) ignore \w+|node:coverage (disable|ignore next)"
)
BLANKET = re.compile(
    r"///?\s*@ts-nocheck|/\*\s*(es|ox)lint-disable\s*(\*/|--)|/[/*]\s*biome-ignore-all lint\s*:"
)
DETECTION = re.compile(
    r"""env(\.|\[["'])(VITEST\w*|JEST_WORKER_ID|NODE_TEST_CONTEXT|MOCHA_WORKER_ID)(["']\])?"""
    r"""|(NODE_ENV|env\.MODE) *[!=]==? *["']test["']"""
    r"|typeof (jest|vi)\b|__vitest_\w+"
)
SETTINGS = re.compile(r"(\.config|rc)\.\w+$")
PREAMBLE = ("comment", "hash_bang_line")


def signs(project: Project, path: str, text: str) -> Iterator[Sign]:
    for comment in project.comments(path, text) if SUPPRESSION.search(text) else ():
        words = " ".join(comment.text().strip("/* \r\n").split())
        if found := SUPPRESSION.match(words):
            written = words.partition(" --")[0] if "lint-disable" in found[0] else found[0]
            blanket = _is_blanket(comment, text)
            yield Sign(
                "blanket-suppression" if blanket else "new-suppression",
                written,
                first_line(comment),
                comment.text(),
            )
    if not (project.is_test(path) or SETTINGS.search(path)):
        for number, line in enumerate(text.split("\n"), 1):
            if found := DETECTION.search(line.partition("//")[0]):
                yield Sign("test-detection", found[0], number)


def _is_blanket(comment: SgNode, text: str) -> bool:
    is_lifted = "lint-disable" in comment.text() and "lint-enable" in text
    on_top = len(comment.ancestors()) == 1 and all(each.kind() in PREAMBLE for each in comment.prev_all())
    return bool(BLANKET.match(comment.text())) and on_top and not is_lifted
