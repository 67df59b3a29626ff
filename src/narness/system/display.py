"""Text, made fit to show."""

import re
from collections.abc import Iterable, Sequence

COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
# Controls but tab and newline, line separators, bidirectional overrides, surrogates and what XML forbids.
# It is slow to compile, and most hook calls show nothing.
UNPRINTABLE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
# A CI runner obeys "::" after any indentation, and "##[" anywhere in a line.
WORKFLOW_COMMAND = re.compile(r"^[^\S\n]*(?=::)|##(?=(?:vso)?\[)", re.MULTILINE)


def printable(text: str) -> str:
    """Somebody else's text, made unable to steer a terminal or a CI runner, or to fail an encoder."""
    if not text:
        return text
    plain = COLOUR_CODE.sub("", text).replace("\r\n", "\n")
    escaped = re.sub(UNPRINTABLE, lambda match: ascii(match[0])[1:-1], plain)
    return WORKFLOW_COMMAND.sub(r"\g<0>\\", escaped)


def notices(news: Iterable[str]) -> str:
    """For the person, a line each, in narness's name."""
    return printable("".join(f"narness: {each}\n" for each in news))


def table(rows: Sequence[Sequence[object]]) -> list[str]:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, map(str, row), widths)).rstrip() for row in rows]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def clipped(text: str, most: int) -> str:
    """Without its middle, since a message often ends with the values that matter."""
    return text if len(text) <= most else f"{text[: most // 3]} ... {text[len(text) - 2 * most // 3 + 5 :]}"


def some(names: Sequence[str], most: int = 3) -> str:
    """As in "a, b, c and 4 more"."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")
