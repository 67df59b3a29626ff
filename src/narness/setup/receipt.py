"""What `narness init` found on this machine, where the files alone cannot say: was `"hooks": {}` there?

Uninstalling works without it, as it must in another clone.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from narness.setup.changes import Change, Run, Write
from narness.system import files
from narness.system.places import state_home


@dataclass
class Receipt:
    merged: dict[str, list[str]] = field(default_factory=dict)  # by file: its text before and after
    ran: list[list[str]] = field(default_factory=list)
    # What doctor expects to fire. A hook that is deleted leaves no other trace.
    hooks: list[str] = field(default_factory=list)
    agents: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, root: Path) -> "Receipt":
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads(_file(root).read_bytes()))
        return cls()

    def restoring(self, changes: Iterable[Change]) -> Iterator[Change]:
        """A file that nobody has changed since gets its very bytes back."""
        for change in changes:
            if isinstance(change, Write) and (texts := self.merged.get(str(change.file))):
                yield replace(change, after=texts[0]) if change.before == texts[1] else change
            else:
                yield change


def record(root: Path, change: Change) -> None:
    receipt = Receipt.load(root)
    if isinstance(change, Write) and change.before is not None and change.after:
        texts = receipt.merged.get(str(change.file))
        if "narness" not in change.before:
            receipt.merged[str(change.file)] = [change.before, change.after]
        elif texts and texts[1] == change.before:  # a refresh, whose `before` is nothing to go back to
            texts[1] = change.after
        else:
            return
    elif isinstance(change, Write):
        receipt.merged.pop(str(change.file), None)
    elif isinstance(change, Run):
        receipt.ran.append(list(change.args))
    _save(root, receipt)


def expect(root: Path, hooks: list[str], agents: list[str]) -> None:
    receipt = Receipt.load(root)
    if (receipt.hooks, receipt.agents) != (hooks, agents):
        _save(root, replace(receipt, hooks=hooks, agents=agents))


def _save(root: Path, receipt: Receipt) -> None:
    with suppress(OSError):
        files.write(_file(root), json.dumps(asdict(receipt)).encode(), mode=0o600)


def discard(root: Path) -> None:
    with suppress(OSError):
        _file(root).unlink()


def _file(root: Path) -> Path:
    return Path(state_home(), "receipts", f"{files.digest(str(root))}.json")
