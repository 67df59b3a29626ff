"""Statements that record which test runs them, for a language whose blocks are in braces."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path

from narness.model.project import Project
from narness.toolkit.discipline.expressions import Rule

PROBE = "NARNESS_PROBE"


class Probes:
    bodies: Rule
    """Finds the bodies of functions, which get a probe after their brace."""
    statements: Rule
    """Finds what a probe can stand before."""
    branches: Rule
    """Finds what needs braces around it to take a probe, such as the `if` after an `else`."""

    def call(self, path: str, number: int, log: Path) -> str:
        """A statement on one line that appends to the log its number, a tab, and a line on who ran it."""
        raise NotImplementedError

    def furnished(self, path: str, text: str, log: Path) -> str:
        """A file's text with what its probes need. Every line stays where it is."""
        return text

    def placed(
        self, project: Project, lines: Mapping[str, Collection[int]], log: Path
    ) -> tuple[dict[str, str], dict[tuple[str, int], int]]:
        """The files' texts with probes, and for each file and line the number of its probe."""
        texts, places = {}, {}
        numbers: dict[tuple[str, int], int] = {}
        for path, wanted in lines.items():
            root, text = project.parse(path), project.tree.text(path)
            forms = (
                (self.bodies, (1, "", "")),
                (self.statements, (0, "", "")),
                (self.branches, (0, "{ ", " }")),
            )
            spots = [(node.range(), form) for rule, form in forms for node in root.find_all(**rule)]
            spots.sort(key=lambda spot: (spot[0].start.index, -spot[0].end.index))
            insertions = []
            for line in sorted(wanted):
                around = [
                    n for n, (span, _) in enumerate(spots) if span.start.line < line <= span.end.line + 1
                ]
                if not around:
                    continue
                # The first that starts on the line, or else the innermost that goes on there.
                chosen = next((n for n in around if spots[n][0].start.line + 1 == line), around[-1])
                if (path, chosen) not in numbers:
                    number = numbers[path, chosen] = len(numbers)
                    span, (offset, opening, closing) = spots[chosen]
                    insertions.append((span.start.index + offset, f"{opening}{self.call(path, number, log)}"))
                    insertions.append((span.end.index, closing))
                places[path, line] = numbers[path, chosen]
            for index, code in sorted(insertions, key=lambda each: each[0])[::-1]:
                text = f"{text[:index]}{code}{text[index:]}"
            texts[path] = self.furnished(path, text, log)
        return texts, places
