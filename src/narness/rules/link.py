"""What a clone knows of its workspace. Hooks read this; `narness.workspace` keeps it up to date."""

from pathlib import Path

from narness.system.state import State, of_project


def folder(root: Path) -> Path:
    return of_project(root) / "workspace"


def state(root: Path) -> State:
    """Empty without a link. It holds the token."""
    return State(folder(root) / "link.json", precious=True)


def troubles(root: Path) -> list[str]:
    """Why a linked clone lacks the workspace's rules."""
    linked = state(root).read()
    if not linked or linked["pulled"]:
        return []
    cause = "it refuses the token: link again" if linked["denied"] else "run `narness rules sync`"
    return [f"the workspace's rules are not checked; {cause}"]


def rules_folder(root: Path) -> Path:
    """The last rules and pending proposals that were pulled."""
    return folder(root) / "rules"


def filters(root: Path) -> State:
    return State(folder(root) / "filters.json")


def last_attempt(root: Path) -> Path:
    """An empty file, whose age says when to sync again. It exists only while there is a link."""
    return folder(root) / "attempted"
