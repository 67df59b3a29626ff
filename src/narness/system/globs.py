"""Globs, which follow .gitignore's rules wherever narness takes them."""

from collections.abc import Callable, Iterable
from functools import cache

from narness.system.errors import Error


def matches(globs: Iterable[str], path: str) -> bool:
    patterns = tuple(globs)
    return bool(patterns) and _matcher(patterns)(path)


@cache
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    # To git a leading "./" matches nothing, but people mean the root by it.
    anchored = [pattern[1:] if pattern.startswith("./") else pattern for pattern in patterns]
    try:
        return GitIgnoreSpec.from_lines(anchored).match_file
    except ValueError as error:
        raise Error(f"bad glob: {error}") from None
