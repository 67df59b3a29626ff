"""Advisories, whichever tool reported them."""

from dataclasses import dataclass

SUMMARY_CHARACTERS = 200


@dataclass(frozen=True)
class Advisory:
    id: str
    aliases: tuple[str, ...]
    summary: str
    fixed: tuple[str, ...]  # the first safe version of each line of releases
    informational: bool = False  # unmaintained or unsound, with no known vulnerability

    @property
    def names(self) -> set[str]:
        return {self.id, *self.aliases}

    @property
    def headline(self) -> str:
        words = " ".join(self.summary.split()) or "a known vulnerability"
        return words if len(words) <= SUMMARY_CHARACTERS else words[:SUMMARY_CHARACTERS] + "..."
