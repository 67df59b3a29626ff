"""What each filter saved, and how often the agent had to go back for what it left out."""

import os
import re
import time
from pathlib import Path
from typing import Any

from narness.system import files
from narness.system.state import Data, State, of_project

SOON_SECONDS = 300
SOON_CALLS = 2
RECENT_USES = 10
MOST_COMPLAINTS = 3  # among the recent uses
MOST_NAMES = 200
SAME_SIZE = 0.02

WORD = re.compile(r"[A-Za-z][\w.+-]{0,30}")
PREAMBLE = re.compile(
    r"(?:\s*(?:cd [^&;]*(?:&&|;)|\w+=\S* |sudo |time |npx |(?:uv|poetry) run |python3? -m ))*"
)
HAS_SUBCOMMANDS = {
    "git",
    "gh",
    "npm",
    "pnpm",
    "yarn",
    "cargo",
    "go",
    "docker",
    "kubectl",
    "terraform",
    "uv",
    "pip",
}


def name_of(command: str) -> str:
    """A command without its arguments, which may be private: `docker logs`."""
    program, action, *_ = [*PREAMBLE.sub("", command[:1000], count=1).split()[:2], "", ""]
    if not WORD.fullmatch(program := os.path.basename(program)):
        return "(unnamed)"
    return f"{program} {action}" if program in HAS_SUBCOMMANDS and WORD.fullmatch(action) else program


class Tally:
    """Counts are by filter; for output that no filter matches, by the command's name."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._state = State(of_project(root) / "trim.json")

    def read(self) -> Data:
        return {"filters": {}, "misses": {}} | self._state.read()

    def is_off(self, account: tuple[str, str]) -> bool:
        kind, name = account
        return bool(self.read()[kind].get(name, {}).get("off"))

    def count(self, account: tuple[str, str], before: int, after: int, last: Data | None) -> None:
        """`last` describes a call whose output was trimmed: its command, session, saved file and size."""
        kind, name = account
        with self._state.updating() as data:
            accounts = data.setdefault(kind, {})
            own = accounts.pop(name, {"uses": 0, "characters": 0, "saved": 0, "complaints": 0, "recent": []})
            own |= {"uses": own["uses"] + 1, "characters": own["characters"] + before}
            own["saved"] += before - after
            data[kind] = dict([*accounts.items(), (name, own)][-MOST_NAMES:])
            if last:
                own["recent"] = [*own["recent"], False][-RECENT_USES:]
                known = {"command": _key(last["command"]), "at": time.time(), "calls": 0}
                data["last"] = {**last, **known, "account": account}

    def observe(self, session: str, call: str, size: int | None = None) -> str | None:
        """Note the agent's next step: a command, or a path that it reads. Returns what that turned off."""
        if not _follows(self._state.read().get("last"), session):
            return None
        with self._state.updating() as data:
            if not _follows(last := data.pop("last", None), session):
                return None
            if not (os.path.basename(last["file"]) in call or self._is_rerun(last, call, size)):
                if last["calls"] + 1 < SOON_CALLS:
                    data["last"] = last | {"calls": last["calls"] + 1}
                return None
            kind, name = last["account"]
            own = data[kind][name]
            own["complaints"] += 1
            own["recent"][-1:] = [True]
            own["off"] = sum(own["recent"]) >= MOST_COMPLAINTS
            return str(name) if own["off"] else None

    def turn_on(self, names: list[str]) -> list[str]:
        """Those of the names that were off; with no names, all that were."""
        with self._state.updating() as data:
            accounts = [*data.get("filters", {}).items(), *data.get("misses", {}).items()]
            off = [(name, own) for name, own in accounts if own.get("off") and (not names or name in names)]
            for _, own in off:
                own |= {"off": False, "recent": []}
        return [name for name, _ in off]

    def _is_rerun(self, last: Data, call: str, size: int | None) -> bool:
        """A run after an edit, or one that says something new, is the ordinary work of an agent."""
        if not call or size is None or _key(call) != last["command"]:
            return False
        is_alike = "|" in call or abs(size - last["size"]) <= SAME_SIZE * last["size"]
        return is_alike and not self._was_edited(last["at"])

    def _was_edited(self, since: float) -> bool:
        from narness.system import git

        paths = git.visible_files(self.root)
        return any(stamp[2] > since * 1e9 for path in paths if (stamp := files.stamp(self.root / path)))


def _follows(last: Any, session: str) -> bool:
    """`narness trim` itself knows no session."""
    if not last or time.time() - last["at"] > SOON_SECONDS:
        return False
    return not (session and last["session"]) or session == last["session"]


def _key(command: str) -> str:
    """The same for a command that is run again into `tail` or `grep`."""
    return files.digest(command.partition(" | ")[0].replace("2>&1", "").split())
