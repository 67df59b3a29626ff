"""One output, made shorter. This touches no file and keeps no count."""

import io
from typing import BinaryIO

from narness.brevity.trim import gaps, selection
from narness.brevity.trim.filters import Reader
from narness.brevity.trim.lines import Lines
from narness.brevity.trim.survey import Survey
from narness.model.trim import Trim

WORTHWHILE = 0.9  # a smaller saving is not worth a reader's doubt


class Output:
    """Bytes that can be read more than once, as text that encodes back to the same bytes."""

    def __init__(self, data: BinaryIO) -> None:
        self.data = data
        self.size = data.seek(0, io.SEEK_END)  # in bytes
        self._text = io.TextIOWrapper(data, "utf-8", "surrogateescape", newline="")

    @classmethod
    def of(cls, text: str) -> "Output":
        return cls(io.BytesIO(encoded(text)))

    def text(self) -> io.TextIOWrapper:
        self._text.seek(0)
        return self._text

    @property
    def first_line(self) -> str:
        return self.text().readline(200)

    def is_long_text(self, threshold: int) -> bool:
        start = self.text().read(threshold + 1)
        return len(start) > threshold and "\0" not in start

    def shortened(
        self, reader: Reader, sizes: Trim, *, failed: bool = False, saved_as: str | None = None
    ) -> tuple[str | None, int]:
        """The shorter text, or None if the output should pass as it is; and the size of the whole."""
        survey = Survey(Lines(self.text(), reader), sizes)
        chosen = selection.select(survey, sizes, content=reader.filter.content, failed=failed)
        if not chosen or (reader.filter.content and not survey.folds and survey.size <= sizes.ceiling):
            return None, survey.size
        text = gaps.render(self.text(), chosen, saved_as)
        return (text if len(text) < WORTHWHILE * survey.size else None), survey.size


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
