"""Proposals on their way to the workspace."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from narness.rules import link, storage
from narness.rules.model import Rule
from narness.system.errors import Error
from narness.system.state import Data, State

MOST_QUEUED = 100

Item = dict[str, Any]  # a `key`, by which the server knows a resend, and a `rule`


class Outbox:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._state = State(link.folder(root) / "outbox.json", precious=True)

    def items(self) -> list[Item]:
        return list(self._state.read().get("queued", []))

    def rules(self) -> list[Rule]:
        return [Rule.from_table(item["rule"]) for item in self.items()]

    def add(self, rule: Rule) -> Item:
        item = {"key": os.urandom(16).hex(), "rule": rule.table()}
        with self._state.updating() as data:
            if len(queued := data.setdefault("queued", [])) >= MOST_QUEUED:
                raise Error(f"{MOST_QUEUED} proposals are queued already, so this stays a draft: sync first")
            queued.append(item)
        return item

    def accept(self, item: Item, id: str) -> None:
        """From now on a decision is awaited, under the id that the server gave."""
        with self._state.updating() as data:
            _dequeue(data, item)
            data.setdefault("accepted", {})[item["key"]] = id

    def take_back(self, item: Item) -> None:
        """It becomes a draft again, so that the person's wording is not lost."""
        drafts = storage.drafts(self._root)
        draft = replace(Rule.from_table(item["rule"]), status="draft")
        drafts.save(draft.renamed(lambda id: drafts.get(id) not in (None, draft)))
        with self._state.updating() as data:
            _dequeue(data, item)

    def repeat(self, id: str) -> None:
        """One of the workspace's rules was proposed here too, so it is to stay here if sharing ends."""
        with self._state.updating() as data:
            data["repeated"] = sorted({*data.get("repeated", []), id})

    def repeated(self) -> list[str]:
        return list(self._state.read().get("repeated", []))[:MOST_QUEUED]

    def forget_repeats(self, ids: list[str]) -> None:
        with self._state.updating() as data:
            data["repeated"] = [id for id in data.get("repeated", []) if id not in ids]

    def awaited(self) -> dict[str, str]:
        """By key, the id of each accepted proposal whose fate is not known yet."""
        return dict(self._state.read().get("accepted", {}))

    def settle(self, id: str) -> None:
        with self._state.updating() as data:
            data["accepted"] = {key: each for key, each in data.get("accepted", {}).items() if each != id}

    def drop(self) -> int:
        """How many were queued."""
        for item in (queued := self.items()):
            self.take_back(item)
        self._state.file.unlink(missing_ok=True)
        return len(queued)


def _dequeue(data: Data, item: Item) -> None:
    data["queued"] = [each for each in data.get("queued", []) if each["key"] != item["key"]]
