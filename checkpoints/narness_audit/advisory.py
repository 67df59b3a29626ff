"""Advisories, whichever tool reported them."""

import re
from collections.abc import Iterable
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

    def fix_after(self, version: str) -> str | None:
        """The nearest safe version. A fix in an older line of releases is no upgrade."""
        later = (fix for fix in self.fixed if fix != version and _numbers(fix) >= _numbers(version))
        return min(later, key=_numbers, default=None)


def distinct(advisories: Iterable[Advisory]) -> list[Advisory]:
    """One advisory for each flaw, however many databases have named it."""
    groups: list[list[Advisory]] = []
    for advisory in advisories:
        same = [group for group in groups if any(advisory.names & other.names for other in group)]
        groups = [group for group in groups if group not in same]
        groups.append([advisory, *(other for group in same for other in group)])
    return sorted(map(_merge, groups), key=lambda advisory: advisory.id)


def _merge(group: list[Advisory]) -> Advisory:
    # The language's own database names it, so that a waiver holds under every tool.
    group = sorted(group, key=lambda advisory: (advisory.id.startswith(("GHSA-", "CVE-")), advisory.id))
    return Advisory(
        group[0].id,
        aliases=tuple(sorted({name for advisory in group for name in advisory.names} - {group[0].id})),
        summary=min((advisory.summary for advisory in group if advisory.summary), key=len, default=""),
        fixed=tuple(fix for advisory in group for fix in advisory.fixed),
        informational=all(advisory.informational for advisory in group),
    )


def _numbers(version: str) -> tuple[int, ...]:
    """The leading numbers, which every ecosystem orders alike."""
    found = re.search(r"\d+(\.\d+)*", version)
    return tuple(map(int, found[0].split("."))) if found else ()
