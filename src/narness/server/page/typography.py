"""People's text as HTML that reads as it was typed, in any script."""

import re

from markupsafe import Markup

from narness.rules.wording import RIGHT_TO_LEFT
from narness.system.display import UNPRINTABLE

QUOTED = re.compile(r"(`[^`]+`)")
RIGHT_TO_LEFT_LETTER = re.compile(f"[{RIGHT_TO_LEFT}]")
LATIN = re.compile(r"([!-~](?:[ -~]*[!-~])?)")
BRACKETS = ("()", "[]", "{}")


def visible(text: str) -> str:
    """A control character is spelt out, since it would hide or reorder what is around it."""
    return re.sub(UNPRINTABLE, lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def prose(text: str) -> Markup:
    """Set in its own direction. In right-to-left text, a browser would turn `--force` and `f()` around."""
    parts = QUOTED.split(visible(text))
    is_mixed = RIGHT_TO_LEFT_LETTER.search(text)
    shown = Markup().join(
        Markup('<code dir="ltr">{}</code>').format(part)
        if index % 2
        else _isolated(part)
        if is_mixed
        else part
        for index, part in enumerate(parts)
    )
    return Markup('<bdi dir="{}">{}</bdi>').format(direction(text), shown)


def direction(text: str) -> str:
    """That of most words or of the first, since a sentence may well begin with a name from the code."""
    words = [word for word in QUOTED.sub(" ", text).split() if any(map(str.isalpha, word))]
    leftward = [bool(RIGHT_TO_LEFT_LETTER.search(word)) for word in words]
    return "rtl" if leftward and (leftward[0] or 2 * sum(leftward) >= len(leftward)) else "ltr"


def _isolated(text: str) -> Markup:
    return Markup().join(
        _as_code(part) if index % 2 else part for index, part in enumerate(LATIN.split(text))
    )


def _as_code(stretch: str) -> Markup:
    """Punctuation at its ends, and a bracket whose partner is outside, belong to the sentence."""
    unpaired = "".join(pair for pair in BRACKETS if stretch.count(pair[0]) != stretch.count(pair[1]))
    code = re.sub(r"^[.,:;!?]+ ", "", stretch).rstrip(f".,:!? {unpaired}").lstrip(f" {unpaired}")
    if not any(map(str.isalnum, code)):
        return Markup("{}").format(stretch)
    before, _, after = stretch.partition(code)
    return Markup('{}<bdi dir="ltr">{}</bdi>{}').format(before, code, after)
