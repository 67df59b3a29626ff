"""Versions as programs print them. Only the numbers count: 1.80.0-nightly is 1.80.0."""

import re

from narness.system.display import printable


def find(said: str) -> str | None:
    plain = printable(said)  # a colour code holds digits too
    found = re.search(r"\d+(\.\d+)+", plain) or re.search(r"\bv?\d+\b", plain)
    return found[0].removeprefix("v") if found else None


def compare(version: str, bound: str) -> int:
    """Negative, zero or positive, at the bound's precision: every 3.12.x equals 3.12."""
    limit = _numbers(bound)
    own = [*_numbers(version), *[0] * len(limit)][: len(limit)]
    return (own > limit) - (own < limit)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
