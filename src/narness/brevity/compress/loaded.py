"""The instruction files that agents load at every start."""

import re
from collections.abc import Iterator
from pathlib import Path

from narness.brevity.compress.document import Document
from narness.system.errors import Error

# A glob, and a pattern that the file's front matter must match.
IN_PROJECT = {
    **dict.fromkeys(
        ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md"), ""
    ),
    **dict.fromkeys(
        ("GEMINI.md", "HERMES.md", ".hermes.md", ".cursorrules", ".windsurfrules", ".clinerules"), ""
    ),
    ".github/copilot-instructions.md": "",
    **dict.fromkeys((".claude/rules/**/*.md", ".clinerules/*.md"), r"\A(?![\s\S]*^paths:)"),
    ".cursor/rules/**/*.mdc": r"^alwaysApply: *true",
    ".windsurf/rules/*.md": r"^trigger: *always_on",
    ".github/instructions/*.instructions.md": r"""^applyTo: *["']?\*\*["']?\s*$""",
}
IN_HOME = (".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md")
IMPORT = re.compile(r"(?<!\S)@([\w./~-]+\.md)\b")


def documents(root: Path, *, confined: bool) -> dict[Path, Document]:
    """Largest first. `confined` leaves out whatever lies outside the project."""
    waiting = [(file, needed) for glob, needed in IN_PROJECT.items() for file in sorted(root.glob(glob))]
    waiting += [(Path.home() / name, "") for name in IN_HOME]
    found: dict[Path, Document] = {}
    for given, needed in waiting:  # it grows as imports are found
        file = given.resolve()
        if file in found or not file.is_file() or (confined and not file.is_relative_to(root)):
            continue
        try:
            document = Document.read(file)
        except Error:
            continue
        if re.search(needed, document.front_matter, re.MULTILINE):
            found[file] = document
            waiting += ((each, "") for each in _imports(file, document))
    return dict(sorted(found.items(), key=lambda pair: -len(pair[1].text.encode())))


def _imports(file: Path, document: Document) -> Iterator[Path]:
    for paragraph in document.paragraphs():
        for name in IMPORT.findall(paragraph.text):
            yield Path.home() / name[2:] if name.startswith("~/") else file.parent / name
