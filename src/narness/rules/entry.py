"""An approved rule as a hook needs it, without the rule's parser."""

from typing import Any, NamedTuple


class Entry(NamedTuple):
    id: str
    version: int
    text: str
    pinned: bool
    words: str
    applies_to: list[str]
    scope: list[Any]  # `globs.Compiled`
    invariant: dict[str, Any] | None
    guard: dict[str, Any] | None
    is_memory: bool = False

    @property
    def line(self) -> str:
        scope = f" (in {', '.join(self.applies_to)})" if self.applies_to else ""
        return f"- {self.text}{scope}\n"
