"""What a hook was sent. It is read once, and kept in case the call has to start over."""

import os
import select
import sys

from narness.system.limits import MB, PAYLOAD_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

PAUSE_SECONDS = 0.005
PATIENCE_SECONDS = 5

_source: "Callable[[float], bytes] | None" = None
_kept: bytes | None = None


def read(wait: float) -> bytes:
    """Empty from a terminal, or if nothing comes within `wait` seconds. It stops just past the limit."""
    global _kept
    if _kept is None:
        _kept = (_source or _from_descriptor)(wait)
    return _kept


def replace(source: "Callable[[float], bytes]") -> None:
    global _source, _kept
    _source, _kept = source, None


def _from_descriptor(wait: float) -> bytes:
    data = bytearray()
    if sys.stdin is None or os.isatty(0):
        return b""
    while len(data) <= PAYLOAD_BYTES and _is_ready(wait) and (chunk := os.read(0, MB)):
        data += chunk
        if data[:100].lstrip(b"\xef\xbb\xbf \t\r\n")[:1] not in b"{":
            break
        # A host may leave its end open, so a whole JSON object ends the reading too.
        if chunk.rstrip().endswith(b"}") and not _is_ready(PAUSE_SECONDS) and _is_json(data):
            break
        wait = PATIENCE_SECONDS
    return bytes(data)


def _is_ready(wait: float) -> bool:
    return bool(select.select([0], [], [], wait)[0])


def _is_json(data: bytearray) -> bool:
    import json

    try:
        json.loads(data)
    except (ValueError, RecursionError):
        return False
    return True
