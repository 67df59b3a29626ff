"""Whether a command could meet a guard at all. A wrong yes only costs time; a wrong no turns a guard off.

This runs before every shell command, so it imports nothing that the hook has not loaded already.
"""

import re

HINTS = ("--no-v", "SKIP", "HUSKY", "LEFTHOOK")


def unquoted(command: str) -> str:
    return command.replace("\\\n", "").replace("\\", "").replace('"', "").replace("'", "")


def may_skip_hooks(text: str) -> bool:
    if any(hint in text for hint in HINTS) or "hookspath" in text.lower():
        return True
    return "git" in text and bool(re.search(r"\b(commit|am)\b", text) and re.search(r"[\s$]-\w*n", text))


def may_confirm(text: str) -> bool:
    return "narness" in text and "rules" in text


def may_remove_or_accept(text: str) -> bool:
    return any(hint in text for hint in ("uninstall", "hooks", ".husky", ".narness/", "-waivers", "_WAIVERS"))


def may_be_guarded(text: str, toml: bytes) -> bool:
    """Whether the text has the words of any `command` key, as far as they are plain."""
    if b"guards" not in toml:
        return False
    openings = re.findall(rb"""command["']?\s*=\s*["']*([\w .+-]*)""", toml)
    return any(may_name(text, each.decode()) for each in openings)


def may_name(text: str, command: str) -> bool:
    return all(word.lstrip("-").rpartition("/")[2] in text for word in command.split())
