"""What this person did to rules: the files that they confirmed, and the proposals whose fate they await."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from narness.system import files
from narness.system.state import State, of_project

if TYPE_CHECKING:
    from narness.rules.model import Rule

MOST_NOTICES = 200


def confirm(root: Path, id: str, content: str) -> None:
    with _state(root).updating() as data:
        data.setdefault("confirmed", {})[id] = files.digest(content)


def is_confirmed(root: Path, id: str, content: str) -> bool:
    return bool(_state(root).read().get("confirmed", {}).get(id) == files.digest(content))


def watch(root: Path, id: str, *, awaited: bool = True) -> None:
    with _state(root).updating() as data:
        data["awaited"] = [each for each in data.get("awaited", []) if each != id] + [id] * awaited


def tell(root: Path, notice: str) -> None:
    """Keep it until the person can be told."""
    with _state(root).updating() as data:
        data["notices"] = list(dict.fromkeys([*data.get("notices", []), notice]))[-MOST_NOTICES:]


def news(root: Path, *, with_decisions: bool = True) -> list[str]:
    """Each notice, and each decision on one of this person's proposals, once."""
    known = _state(root).read()
    if not (known.get("notices") or (with_decisions and known.get("awaited"))):
        return []
    with _state(root).updating() as data:
        awaited = data.get("awaited", [])
        decided = dict(_decisions(root, awaited)) if with_decisions else {}
        data["awaited"] = [id for id in awaited if id not in decided]
        return [*data.pop("notices", []), *decided.values()]


def fate(rule: "Rule") -> str:
    from narness.rules import wording

    reason = f": {rule.decision}" if rule.decision and not wording.refusal(rule) else ""
    by = f" by {wording.visible(rule.decided_by)}" if rule.decided_by else ""
    return f"your proposal `{rule.id}` was {rule.status}{by}{reason}"


def _decisions(root: Path, awaited: list[str]) -> Iterator[tuple[str, str]]:
    from narness.rules import storage

    return ((rule.id, fate(rule)) for rule in storage.everything(root, only=awaited)[0] if not rule.is_open)


def _state(root: Path) -> State:
    return State(of_project(root) / "receipts.json")
