"""Files that narness writes whole. A digest in each tells, in any clone, whether somebody has edited it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from narness.model.code import OWN_SCRIPT
from narness.setup.changes import Step, Write, read
from narness.system import files

MARK = OWN_SCRIPT
STAMP = re.compile(rf"^{MARK} \((\w+)\).*\n", re.MULTILINE)
# Part of a script's digest. The first release thus takes the script for edited, and keeps the team's record.
SCRIPT_FORMAT = "2"


def stamped(text: str) -> str:
    top = text.index("\n") + 1 if text.startswith("#!") else 0
    digest = _digest(SCRIPT_FORMAT + text if top else text)
    return f"{text[:top]}{MARK} ({digest}), which leaves it alone once it is edited.\n{text[top:]}"


def is_untouched(text: str) -> bool:
    text = files.decode(text.encode())
    if not (found := STAMP.search(text)):
        return False
    rest = text.replace(found[0], "", 1)
    return found[1] in (_digest(rest), _digest(SCRIPT_FORMAT + rest))


def keep(file: Path, text: str | None, root: Path) -> Iterator[Step]:
    """Bring the file to `text`, or delete it for None, unless it has become the person's."""
    before, after = read(file), text and stamped(text)
    is_script = bool(text and text.startswith("#!"))
    if before is not None and not is_untouched(before):
        yield f"{os.path.relpath(file, root)} is not as narness wrote it, so it stays as it is."
    elif is_script and not (before == after and os.access(file, os.X_OK)):
        yield Write(file, before, after, executable=True)
    elif (before and files.decode(before.encode())) != after:
        yield Write(file, before, after)


def _digest(text: str) -> str:
    return files.digest(text)[:8]
