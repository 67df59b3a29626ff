"""The markers that a merge leaves in a file."""

import re
from collections.abc import Iterator
from functools import partial

from narness.api import Finding, Job, Project, Scan

# A row of `=` alone is an underline. SEARCH and REPLACE are a format for edits, which prompts quote.
MARKER = r"(?m)^(?:<{7}|>{7}) (?!SEARCH$|REPLACE$|ORIGINAL$|UPDATED$)[^\s<>].*(?<![<>])$"
QUOTING = (".diff", ".patch", ".rej", ".snap", ".eml", ".mbox")
FENCE = r"(?m)^[ \t]*(?:```|~~~)"


class ConflictMarkers(Scan[Project]):
    checkpoint = "compile"
    tool = "conflicts"

    def search(self, job: Job[Project]) -> Iterator[Finding]:
        for path, text in self.texts(job, job.files):
            if has_markers(text) and not path.endswith(QUOTING):
                yield from self.new(job, path, text, partial(self._conflicts, path))

    def _conflicts(self, path: str, text: str) -> Iterator[tuple[str, Finding]]:
        """One finding for each conflict, and for each marker that is left of one."""
        markers = list(re.finditer(MARKER, text))
        for index, found in enumerate(markers):
            if found[0][0] == ">" and index and markers[index - 1][0][0] == "<":
                continue
            above = text[: found.start()]
            if found[0][0] == ">" and above[:-1].rpartition("\n")[2].startswith(">>"):
                continue  # a deeply quoted message
            is_quoted = path.endswith((".md", ".mdx")) and len(re.findall(FENCE, above)) % 2
            # What git wrote around a test's code is a conflict. In its data, it may be the subject.
            is_data = self.is_for_tests(path) and not _breaks_code(path, above)
            finding = Finding(
                path,
                above.count("\n") + 1,
                "conflict-marker",
                "a merge left its conflict marker here",
                "keep what is right of each side, and delete the lines of `<`, `=` and `>`",
                severity="warning" if is_quoted or is_data else "error",
            )
            yield found[0], finding


def has_markers(text: str) -> bool:
    return ("<" * 7 in text or ">" * 7 in text) and bool(re.search(MARKER, text))


def _breaks_code(path: str, above: str) -> bool:
    """Whether a marker in a test stands outside any string of several lines."""
    is_code = path.endswith((".py", ".js", ".jsx", ".mjs", ".ts", ".tsx", ".go", ".java", ".kt"))
    is_in_string = any(above.count(quote) % 2 for quote in ('"""', "'''", "`"))
    return is_code and not is_in_string and not re.search("fixture|testdata", path)
