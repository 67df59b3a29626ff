"""Where other programs keep a person's files, and their settings."""

import os
import sys
from pathlib import Path
from typing import Any

from narness.api import Error, parse_toml, read_bytes

XDG = {"cache": "~/.cache", "config": "~/.config", "data": "~/.local/share"}


def xdg(kind: str) -> Path:
    return given(f"XDG_{kind.upper()}_HOME") or expanded(XDG[kind])


def native(kind: str, program: str) -> Path:
    """As the platformdirs library has it, which follows the XDG variables on macOS only in newer versions."""
    apple = expanded("~/Library/Caches" if kind == "cache" else "~/Library/Application Support") / program
    return apple if sys.platform == "darwin" and apple.is_dir() else xdg(kind) / program


def given(variable: str) -> Path | None:
    return expanded(value) if (value := os.environ.get(variable)) else None


def expanded(path: object) -> Path:
    return Path(os.path.expanduser(os.path.expandvars(str(path))))


def text(file: Path) -> str:
    """Empty for a file that cannot be read."""
    try:
        return os.fsdecode(file.read_bytes())
    except OSError:
        return ""


def toml(file: Path) -> dict[str, Any]:
    """Empty for a file that is missing or broken: the program that owns it says what is wrong."""
    try:
        return parse_toml(read_bytes(file), str(file)) if file.is_file() else {}
    except Error:
        return {}


def setting(data: object, *keys: str) -> Any:
    """A nested value, or None."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data
