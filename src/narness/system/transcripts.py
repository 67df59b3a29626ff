"""The records that Claude Code and Codex keep of their sessions."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from narness.system.errors import Error

OPENING_RECORDS = 50

Record = dict[str, Any]


def find(given: Sequence[Path], *, of: Path | None = None, codex: bool = False) -> list[Path]:
    """The given files and those in the given folders; otherwise the person's own, `of` one project or all."""
    if missing := [path for path in given if not path.exists()]:
        raise Error(f"no such file or folder: {missing[0]}")
    homes = [_home("CLAUDE_CONFIG_DIR", ".claude") / "projects"] + [
        _home("CODEX_HOME", ".codex") / "sessions"
    ] * codex
    found = [
        file
        for path in given or homes
        for file in ([path] if path.is_file() else sorted(path.rglob("*.jsonl")))
    ]
    return found if given or not of else [file for file in found if _began_in(file, of)]


def records(file: Path) -> Iterator[Record]:
    """A line that is cut short, as the last of a running session is, is passed over."""
    try:
        with open(file, "rb") as stream:
            for line in stream:
                with suppress(ValueError, RecursionError):
                    if isinstance(record := json.loads(line), dict):
                        yield record
    except OSError as error:
        raise Error(f"cannot read {file}: {error.strerror}") from None


def prompts(file: Path) -> Iterator[str]:
    """What the person typed."""
    for record in records(file):
        event = _table(record.get("payload"))
        if event.get("type") == "user_message":
            yield str(event.get("message", ""))
        elif record.get("type") == "user" and not any(
            map(record.get, ("isMeta", "isSidechain", "isCompactSummary"))
        ):
            yield from (str(block.get("text", "")) for block in blocks(record) if block.get("type") == "text")


def blocks(record: Record) -> list[Record]:
    """The parts of one of Claude Code's messages."""
    return parts(_table(record.get("message")).get("content"))


def parts(content: object) -> list[Record]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return list(map(_table, content)) if isinstance(content, list) else []


def _began_in(file: Path, root: Path) -> bool:
    for record in islice(records(file), OPENING_RECORDS):
        if folder := record.get("cwd") or _table(record.get("payload")).get("cwd"):
            return Path(str(folder)).is_relative_to(root)
    return False


def _home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


def _table(value: object) -> Record:
    return value if isinstance(value, dict) else {}
