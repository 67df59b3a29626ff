"""A host's event, from stdin."""

import json
import os
from typing import Any

from narness.system import stdin
from narness.system.errors import Error
from narness.system.limits import MB, PAYLOAD_BYTES

CASUAL_WAIT_SECONDS = 0.05


def if_sent() -> dict[str, Any] | None:
    """For a command that people call too: silence, or anything but a JSON object, is no payload."""
    return _read(stdin.PATIENCE_SECONDS if "CLAUDE_PROJECT_DIR" in os.environ else CASUAL_WAIT_SECONDS)


def expected() -> dict[str, Any]:
    if (payload := _read(stdin.PATIENCE_SECONDS)) is None:
        raise Error("the hook's payload, on stdin, is not a JSON object")
    return payload


def _read(wait: float) -> dict[str, Any] | None:
    if len(data := stdin.read(wait)) > PAYLOAD_BYTES:
        raise Error(f"the hook's payload is over the limit of {PAYLOAD_BYTES // MB} MB")
    try:
        payload = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return payload if isinstance(payload, dict) else None
