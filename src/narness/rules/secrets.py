"""Telling credentials from ordinary words, and taking private things out of a quote."""

import re

from narness.system.credentials import FORMATS

KNOWN = re.compile("|".join(each.loose for each in FORMATS))
ASSIGNED = re.compile(
    r"""(?:pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|private)[ _-]?key)["']?"""
    r"""\s*(?P<link>[:=]|\sis\s|\s)\s*(?P<quote>["']?)(?P<value>[^\s"'`,;]{6,})""",
    re.IGNORECASE,
)
OPAQUE = re.compile(r"[A-Za-z0-9+/]{32,}")
PLACEHOLDER = re.compile(r"example|x{4}|\*{3}|\.{3}|[$<{(\[]|redacted|change-?me|your[_-]", re.IGNORECASE)
URL = re.compile(
    r"\b[a-z][a-z0-9+]{1,15}://\S*|\bwww\.\S+|\bgit@[\w.-]+:\S+"
    r"|\b(?:[a-z0-9-]{1,63}\.){1,8}(?:com|net|org|io|dev|co|ly|xyz|app|ai|me|ru|cn|info)/\S+",
    re.IGNORECASE,
)
PRIVATE = (
    (URL, "[url]"),
    (re.compile(r"\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"), "[email]"),
    (re.compile(r"\b\d{1,3}(?:\.\d{1,3}){3}\b"), "[address]"),
    (re.compile(r"/(?:home|Users)/[^/\s]+"), "~"),
)


def found_in(text: str) -> list[str]:
    values = [
        *(match[0] for match in KNOWN.finditer(text)),
        *(match["value"] for match in ASSIGNED.finditer(text) if _is_a_value(match)),
        *(word for word in OPAQUE.findall(text) if _is_random(word)),
    ]
    return [value for value in values if not PLACEHOLDER.search(value)]


def redacted(text: str) -> str:
    for secret in found_in(text):
        text = text.replace(secret, "[secret]")
    for pattern, mark in PRIVATE:
        text = pattern.sub(mark, text)
    return text


def _is_a_value(match: re.Match[str]) -> bool:
    """As against the rest of a sentence, or a name in code."""
    is_literal = bool(match["quote"]) and match["link"] in ":="
    return is_literal or bool(re.search(r"[A-Za-z]", match["value"]) and re.search(r"\d", match["value"]))


def _is_random(word: str) -> bool:
    """Names and paths seldom turn from letters to digits."""
    return len(re.findall(r"[A-Za-z]\d", word)) >= 3
