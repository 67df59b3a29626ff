"""Globs, which follow .gitignore's rules wherever narness takes them, and may hold `{a,b}`."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from narness.system.errors import Error

BRACES = re.compile(r"(?<![\\{])\{([^{}]*,[^{}]*)\}")

Compiled = Sequence[Sequence[Any]]
"""Plain data, to cache. For each glob: text that a match must hold, its regex, and whether it includes."""


def matches(globs: Iterable[str], path: str) -> bool:
    patterns = tuple(globs)
    # Most paths match nothing, which shows without loading pathspec.
    return any(text in path for text in _required(patterns)) and bool(_spec(patterns).match_file(path))


def validate(globs: Iterable[str]) -> None:
    """Raises Error for a bad one."""
    if patterns := tuple(globs):
        _spec(patterns)


def compiled(globs: Iterable[str]) -> list[list[Any]]:
    return [
        [max(re.split(r"\[.*\]|\\.|[*?/! ]", each.pattern), key=len), each.regex.pattern, each.include]
        for each in _spec(tuple(globs)).patterns
        if each.regex
    ]


def match_compiled(globs: Compiled, path: str) -> bool:
    """For a hook with many globs to try, which has the time neither to import pathspec nor to compile all."""
    for literal, regex, includes in reversed(globs):
        if literal in path and re.search(regex, path):
            return bool(includes)
    return False


@cache
def _required(patterns: tuple[str, ...]) -> list[str]:
    """For each glob, text that a path must hold to match it. One that may be bad requires none."""
    plain = (re.sub(r"\[\w+\]", "?", each) for pattern in patterns for each in _expanded(pattern.strip()))
    return [
        "" if re.search(r"[\[\\!]", each) else max(re.split(r"[*?/]", each), key=len).strip(".")
        for each in plain
    ]


@cache
def _spec(patterns: tuple[str, ...]) -> Any:
    from pathspec import GitIgnoreSpec

    # To git a leading "./" matches nothing, but people mean the root by it.
    expanded = (each for pattern in patterns for each in _expanded(pattern.lstrip()))
    anchored = [pattern[1:] if pattern.startswith("./") else pattern for pattern in expanded]
    try:
        return GitIgnoreSpec.from_lines(anchored)
    except ValueError as error:
        raise Error(f"bad glob: {error}") from None


def _expanded(pattern: str) -> list[str]:
    if not (braces := BRACES.search(pattern)):
        return [pattern]
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    return [each for word in braces[1].split(",") for each in _expanded(before + word.strip() + after)]
