"""Where the agents' hosts keep their settings, and reading them without trusting their shape."""

import os
from pathlib import Path
from typing import Any

from narness.setup import json_text
from narness.system import files
from narness.system.errors import Error

Layers = dict[Path, dict[str, Any]]  # settings by file; each overrides those before it

MOVED_BY = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "copilot": "COPILOT_HOME"}


def user_folder(host: str) -> Path:
    moved = os.environ.get(MOVED_BY.get(host, ""))
    home = os.environ.get("GEMINI_CLI_HOME") if host == "gemini" else None
    return Path(moved) if moved else Path(home or Path.home(), f".{host}")


def read(file: Path) -> dict[str, Any]:
    """Empty for a missing file. Raises Error for one that its host could not load either."""
    if not os.path.lexists(file):
        return {}
    data = files.read_bytes(file)
    if file.suffix == ".toml":
        return files.parse_toml(data, file.name)
    text, comments = (
        files.decode(data),
        any(each in file.parent.name.lower() for each in ("gemini", "copilot")),
    )
    try:
        found = json_text.parse(text if text.strip() else "{}", comments=comments)
    except (ValueError, RecursionError) as error:
        raise Error(f"{file.name} is not valid JSON: {error}") from None
    if not isinstance(found, dict):
        raise Error(f"{file.name} is not a JSON object")
    return found


def at(value: Any, *keys: str) -> Any:
    """None where a key is missing, or where something other than a table stands in the way."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def shown(file: Path, root: Path) -> str:
    return str(file.relative_to(root) if file.is_relative_to(root) else file)


def table(value: Any, *keys: str) -> dict[str, Any]:
    found = at(value, *keys)
    return found if isinstance(found, dict) else {}


def last(layers: Layers, *keys: str) -> tuple[Path | None, Any]:
    """The value in effect, and the file that sets it."""
    values = ((file, at(each, *keys)) for file, each in reversed(layers.items()))
    return next((found for found in values if found[1] is not None), (None, None))


def items(value: Any, *keys: str) -> list[Any]:
    found = at(value, *keys)
    return found if isinstance(found, list) else []
