"""The ways in which people type a rule's file, where it is plain what they mean."""

import re
from typing import Any

WORDS = ("status", "language", "action")  # one of a few, in any case
PROSE = ("text", "reason", "decision", "proposed-by", "decided-by")  # may be wrapped, or pasted with spaces


def normalised(table: dict[str, Any]) -> dict[str, Any]:
    keys = {key: key.lower().replace("_", "-") for key in table}
    if len(set(keys.values())) < len(keys):  # two spellings of one key: let the loader refuse one
        return table
    return {keys[key]: _value(keys[key], value) for key, value in table.items()}


def _value(key: str, value: object) -> object:
    if isinstance(value, dict):
        return normalised(value)
    if key == "applies-to" and isinstance(value, str):
        value = re.split(r",(?![^{]*\})", value)
    if key == "applies-to" and isinstance(value, list):
        return [_glob(each) if isinstance(each, str) else each for each in value]
    if not isinstance(value, str):
        return value
    if key in WORDS:
        return value.strip().lower()
    if key in PROSE:
        return " ".join(value.split())
    if key in ("version", "format") and value.strip().isdecimal():
        return int(value)
    return [value] if key == "evidence" else value


def _glob(written: str) -> str:
    """A path as Windows writes it has no slash, and an escape is never before a letter."""
    return (written if "/" in written else re.sub(r"\\(?=\w|\*[*.])", "/", written)).strip()
