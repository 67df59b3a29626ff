"""What narness remembers of one agent's session, from hook call to hook call."""

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from narness.system import files
from narness.system.git import Repository
from narness.system.state import of_session
from narness.system.store import KEPT_SECONDS

VERSION = 1


@dataclass
class Footing:
    """Where the session stands in one work tree."""

    base: str | None  # a tree or a commit; None outside git
    head: str | None
    since: float
    paths: list[str] | None = None  # set where the agent only visits: just what it edited there is judged
    settled: str = ""  # the work tree's key when it last had nothing to answer for


@dataclass
class State:
    footings: dict[str, Footing] = field(default_factory=dict)  # by the work tree's root
    shown: dict[str, list[str]] = field(default_factory=dict)  # by agent: the findings of its last feedback
    blocks: int = 0
    abandoned: str = ""  # the work trees' keys when the gate last gave way
    announced: list[str] = field(default_factory=list)  # waivers that the person has been shown


class Session:
    def __init__(self, name: str) -> None:
        self.name = name
        self.folder = of_session(name)
        self.lasting = bool(name)  # false if nothing can be remembered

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
                    files.write(file, json.dumps({"version": VERSION, **asdict(state)}).encode(), mode=0o600)
            except OSError:
                self.lasting = False


def _load(file: Path) -> State:
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        data = json.loads(file.read_bytes())
        if data.pop("version") == VERSION:
            return State(
                **data | {"footings": {root: Footing(**each) for root, each in data["footings"].items()}}
            )
    return State()


def forget_old_sessions() -> None:
    with suppress(OSError):
        for folder in of_session("").parent.iterdir():
            if time.time() - folder.stat().st_mtime > KEPT_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
