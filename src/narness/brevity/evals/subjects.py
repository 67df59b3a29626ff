"""The text of the skill under test, as an agent would be given it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from narness import skills
from narness.brevity.compress.document import Document
from narness.brevity.terse import wording
from narness.system.errors import Error

BUILT_IN: dict[str, Callable[[], str]] = {
    **{level: partial(wording.prose, level) for level in wording.HINTS},
    **{name: partial(skills.body, f"narness-{name}") for name in ("minimal-code", "commit", "review")},
}


def instruction(root: Path, skill: str) -> str:
    """`skill` is a built-in's name, or a file of the project."""
    if skill in BUILT_IN:
        return BUILT_IN[skill]()
    if not ((file := (root / skill).resolve()).is_relative_to(root) and file.is_file()):
        raise Error(f"`{skill}` is neither a file in this project nor one of {', '.join(BUILT_IN)}")
    document = Document.read(file)
    return document.text.removeprefix(document.front_matter).replace("\r\n", "\n").strip("\ufeff \n")
