"""JSON with comments and trailing commas."""

import json
import re
from typing import Any

STRING = r'("(?:\\.|[^"\\])*")'
COMMENT = re.compile(rf"{STRING}|//[^\r\n]*|/\*.*?\*/|\A\ufeff", re.DOTALL)
TRAILING_COMMA = re.compile(rf"{STRING}|,(?=\s*[\]}}])")


def without_comments(text: str) -> str:
    """The text with blanks for its comments, so that all else keeps its line and column."""
    return COMMENT.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


def parse_jsonc(text: str) -> Any:
    """The value in a text, or for a blank one an empty object. Raises ValueError."""
    return json.loads(
        TRAILING_COMMA.sub(lambda found: found[1] or " ", without_comments(text)).rstrip() or "{}"
    )
