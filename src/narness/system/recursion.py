"""Room for reading code as deeply nested as compilers accept, such as a sum of a thousand terms."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from narness.system.limits import MB

DEPTH = 20_000
STACK_BYTES = 128 * MB  # reserved, and used only as far as needed

_lock = threading.Lock()
_usual: list[tuple[int, int]] = []  # a stack, since one process may make several runs at once


@contextmanager
def deep() -> Iterator[None]:
    """For the threads that are started meanwhile."""
    with _lock:
        _usual.append((sys.getrecursionlimit(), threading.stack_size(STACK_BYTES)))
        sys.setrecursionlimit(DEPTH)
    try:
        yield
    finally:
        with _lock:
            depth, stack = _usual.pop()
            sys.setrecursionlimit(depth)
            threading.stack_size(stack)
