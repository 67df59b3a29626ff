"""Reading a host's event from stdin."""

import json
import os
import select
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from narness.system.errors import Error
from narness.system.limits import MB, PAYLOAD_BYTES

HOST_WAIT_SECONDS = 5
CASUAL_WAIT_SECONDS = 0.05


@dataclass(frozen=True)
class Edited:
    file: Path | None  # None: the tool was not one that edits
    original: str | None  # the text before the edit, where the host says


def edit_on_stdin() -> Edited | None:
    """None unless a PostToolUse payload is waiting: the call is then an ordinary one."""
    event = read(HOST_WAIT_SECONDS if "CLAUDE_PROJECT_DIR" in os.environ else CASUAL_WAIT_SECONDS)
    if not isinstance(event, dict) or event.get("hook_event_name", "PostToolUse") != "PostToolUse":
        return None
    given, response = event.get("tool_input"), event.get("tool_response")
    if not isinstance(given, dict):
        return None
    name = given.get("file_path") or given.get("notebook_path")
    if not isinstance(name, str) or event.get("tool_name") == "Read":
        return Edited(None, None)
    original = response.get("originalFile") if isinstance(response, dict) else None
    return Edited(
        Path(str(event.get("cwd", "")), name).resolve(), original if isinstance(original, str) else None
    )


def read(wait: float) -> Any:
    """One JSON value, or None. A host may leave its end open, so a whole value ends the reading too."""
    if sys.stdin is None or sys.stdin.isatty():
        return None
    data = bytearray()
    while select.select([sys.stdin], [], [], wait)[0] and (chunk := os.read(sys.stdin.fileno(), MB)):
        data += chunk
        if not data[:100].decode("utf-8-sig", "replace").lstrip().startswith("{") and data.strip():
            return None
        if len(data) > PAYLOAD_BYTES:
            raise Error(f"the hook's payload is over the limit of {PAYLOAD_BYTES // MB} MB")
        if chunk.rstrip().endswith(b"}"):
            with suppress(ValueError, RecursionError):
                return json.loads(data)
        wait = HOST_WAIT_SECONDS
    return None
