"""What this person did to rules: the files that they confirmed, and the proposals whose fate they await."""

from collections.abc import Iterator
from pathlib import Path

from narness.system import files
from narness.system.state import State, of_project


def confirm(root: Path, id: str, content: str) -> None:
    with _state(root).updating() as data:
        data.setdefault("confirmed", {})[id] = files.digest(content)


def is_confirmed(root: Path, id: str, content: str) -> bool:
    return bool(_state(root).read().get("confirmed", {}).get(id) == files.digest(content))


def watch(root: Path, id: str, *, awaited: bool = True) -> None:
    with _state(root).updating() as data:
        data["awaited"] = [each for each in data.get("awaited", []) if each != id] + [id] * awaited


def news(root: Path) -> list[str]:
    """Each decision on one of this person's proposals, once."""
    if not _state(root).read().get("awaited"):
        return []
    with _state(root).updating() as data:
        decided = dict(_decisions(root, data["awaited"]))
        data["awaited"] = [id for id in data["awaited"] if id not in decided]
    return list(decided.values())


def _decisions(root: Path, awaited: list[str]) -> Iterator[tuple[str, str]]:
    from narness.rules import shelf, wording

    for rule in shelf.everything(root, only=awaited)[0]:
        if rule.status not in ("draft", "pending"):
            reason = f": {rule.decision}" if rule.decision and not wording.refusal(rule) else ""
            by = f" by {wording.visible(rule.decided_by)}" if rule.decided_by else ""
            yield rule.id, f"your proposal `{rule.id}` was {rule.status}{by}{reason}"


def _state(root: Path) -> State:
    return State(of_project(root) / "receipts.json")
