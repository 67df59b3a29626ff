"""A stream, held on disk until it is known what to do with it."""

import os
import tempfile
from collections.abc import Iterator
from typing import BinaryIO

from narness.system.errors import Error
from narness.system.limits import MB, OUTPUT_BYTES


class Spool:
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._file: BinaryIO | None = None
        self._size = 0
        self._unwritten = b""

    def fill(self) -> BinaryIO:
        """If this raises, as on a full disk, `unchanged` still has every byte."""
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        for chunk in self._chunks:
            self._unwritten = chunk
            if self._size + len(self._unwritten) > OUTPUT_BYTES:
                raise Error(f"it is over the limit of {OUTPUT_BYTES // MB} MB")
            while self._unwritten:
                written = os.write(self._file.fileno(), self._unwritten)
                self._size += written
                self._unwritten = self._unwritten[written:]
        return self._file

    def unchanged(self) -> Iterator[bytes]:
        if self._file:
            yield from (os.pread(self._file.fileno(), MB, offset) for offset in range(0, self._size, MB))
        yield self._unwritten
        yield from self._chunks

    def close(self) -> None:
        if self._file:
            self._file.close()
