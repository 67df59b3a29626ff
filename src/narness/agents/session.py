"""What narness remembers of one agent's session, from hook call to hook call."""

import json
import os
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from narness.agents import activity
from narness.system import files, places, sessions
from narness.system.git import Repository
from narness.system.state import of_session
from narness.system.store import KEPT_SECONDS

VERSION = 1
BASES_KEY = "footings"  # its name in version 1


@dataclass
class SessionBase:
    """Where the session stands in one work tree."""

    base: str | None  # a tree or a commit; None outside git
    head: str | None
    since: float
    paths: list[str] | None = None  # set where the agent only visits: just what it edited there is judged
    settled: str = ""  # the work tree's key when the session began, or when a stop last passed
    settled_at: float = 0
    by_products: list[list[str]] = field(default_factory=list)  # as the languages named them at the start
    edited: dict[str, list[int]] = field(default_factory=dict)  # each file's stamp after the last edit event


@dataclass
class State:
    bases: dict[str, SessionBase] = field(default_factory=dict)  # by the work tree's root
    shown: dict[str, list[str]] = field(default_factory=dict)  # by agent: the findings of its last feedback
    blocks: int = 0
    abandoned: str = ""  # the work trees' keys when the agent was last let stop although the gate failed
    announced: list[str] = field(default_factory=list)  # the keys of what the person has been told
    advised: list[str] = field(default_factory=list)  # the advice that the agent has had at a stop
    advice_in_turn: int = 0
    warned: dict[str, list[str]] = field(default_factory=dict)  # by agent: the keys of its warnings
    heads: dict[str, str] = field(default_factory=dict)  # of the other work trees, when the session began


class Session:
    def __init__(self, name: str) -> None:
        self.name = name
        self.folder = of_session(name)
        self.lasting = bool(name)  # false if nothing can be remembered

    @property
    def trouble(self) -> str:
        """For the person, if the session's state is not where it should be."""
        if self.lasting and str(self.folder.parent) == sessions.usual_home():
            return ""
        if not self.name:
            return "narness was given no session id, so it holds back only the first stop of a turn.\n"
        effect = (
            f"keeps this session in {self.folder.parent}"
            if self.lasting
            else "holds back only the first stop of a turn"
        )
        return f"narness cannot write to its state folder, {places.state_home()}, so it {effect}.\n"

    def commands(self) -> dict[str, float]:
        """By work tree: when the session last began a command there that may write."""
        marks = (self.folder / activity.MARKS).glob("*") if self.lasting else ()
        return {os.fsdecode(mark.read_bytes()): _mtime(mark) for mark in marks}

    def others_in(self, root: str, since: float) -> Iterator[tuple[float, Mapping[str, list[int]]]]:
        """Of each other session that was active meanwhile: its last command in a work tree, and its edits."""
        for folder in _folders():
            commanded = _mtime(folder / activity.MARKS / sessions.name_for(root))
            if folder != self.folder and max(commanded, _mtime(folder / "state.json")) >= since:
                standing = _load(folder / "state.json").bases.get(root)
                yield commanded, standing.edited if standing else {}

    def objects_for(self, repository: Repository) -> Path:
        return self.folder / "objects" / files.digest(str(repository.root))

    @contextmanager
    def state(self) -> Iterator[State]:
        """Locked, since subagents run side by side. Hold it briefly."""
        file = self.folder / "state.json"
        with ExitStack() as held:
            try:
                if self.lasting:
                    held.enter_context(files.locked(self.folder / "lock"))
            except OSError:
                self.lasting = False
            state = _load(file) if self.lasting else State()
            before = asdict(state)
            yield state
            try:
                if self.lasting and asdict(state) != before:
                    data = {"version": VERSION, **asdict(state)}
                    data[BASES_KEY] = data.pop("bases")
                    files.write(file, json.dumps(data).encode(), mode=0o600)
            except OSError:
                self.lasting = False


def _load(file: Path) -> State:
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        data = json.loads(file.read_bytes())
        if data.pop("version") == VERSION:
            found = {root: SessionBase(**each) for root, each in data.pop(BASES_KEY).items()}
            return State(found, **data)
    return State()


def forget_old_sessions() -> None:
    for folder in _folders():
        if time.time() - _mtime(folder) > KEPT_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


def _folders() -> list[Path]:
    with suppress(OSError):
        return list(Path(sessions.home()).glob("[0-9a-f]" * len(sessions.name_for(""))))
    return []


def _mtime(path: Path) -> float:
    with suppress(OSError):
        return path.stat().st_mtime
    return 0
