"""Reading a host's event from stdin."""

import json
import os
import select
import sys
from typing import Any

from narness.system.errors import Error
from narness.system.limits import MB, PAYLOAD_BYTES

HOST_WAIT_SECONDS = 5
CASUAL_WAIT_SECONDS = 0.05


def if_sent() -> dict[str, Any] | None:
    """For a command that people call too: silence, or anything but a JSON object, is no payload."""
    return _read(HOST_WAIT_SECONDS if "CLAUDE_PROJECT_DIR" in os.environ else CASUAL_WAIT_SECONDS)


def expected() -> dict[str, Any]:
    if (payload := _read(HOST_WAIT_SECONDS)) is None:
        raise Error("the hook's payload, on stdin, is not a JSON object")
    return payload


def _read(wait: float) -> dict[str, Any] | None:
    """A host may leave its end open, so a whole object ends the reading too."""
    if sys.stdin is None or sys.stdin.isatty():
        return None
    data = bytearray()
    while select.select([sys.stdin], [], [], wait)[0] and (chunk := os.read(sys.stdin.fileno(), MB)):
        data += chunk
        if data[:100].lstrip(b"\xef\xbb\xbf \t\r\n")[:1] not in b"{":
            return None
        if len(data) > PAYLOAD_BYTES:
            raise Error(f"the hook's payload is over the limit of {PAYLOAD_BYTES // MB} MB")
        if chunk.rstrip().endswith(b"}"):
            try:
                return dict(json.loads(data))
            except (ValueError, RecursionError):
                pass  # more may come
        wait = HOST_WAIT_SECONDS
    return None
