"""Whether a command could meet a guard at all. A wrong yes only costs time; a wrong no turns a guard off.

This runs before every shell command, so it imports nothing that the hook has not loaded already.
"""

import os
import re

from narness.system import places

CONFIGURATION = ("narness.toml", "pyproject.toml")
HINTS = ("--no-v", "SKIP", "HUSKY", "LEFTHOOK")


def unquoted(command: str) -> str:
    return command.replace("\\\n", "").replace("\\", "").replace('"', "").replace("'", "")


def configuration(folder: str) -> dict[str, bytes]:
    """The content of each file that can configure the work tree, by name."""
    root = places.project_root(folder)
    found = {}
    for name in CONFIGURATION:
        path = os.path.join(root, name)
        if os.path.isfile(path) and os.access(path, os.R_OK):
            with open(path, "rb") as stream:
                found[name] = stream.read()
    return found


def may_skip_hooks(text: str) -> bool:
    if any(hint in text for hint in HINTS) or "hookspath" in text.lower():
        return True
    return "git" in text and bool(re.search(r"\b(commit|am)\b", text) and re.search(r"[\s$]-\w*n", text))


def may_be_guarded(text: str, toml: bytes) -> bool:
    """Whether the text has the words of any `command` key, as far as they are plain."""
    if b"guards" not in toml:
        return False
    openings = re.findall(rb"""command["']?\s*=\s*["']*([\w .+-]*)""", toml)
    return any(all(word.lstrip("-") in text for word in each.decode().split()) for each in openings)
