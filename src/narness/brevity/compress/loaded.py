"""The instruction files that agents load at every start, and which agent loads which."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from narness.brevity.compress.document import Document
from narness.system.errors import Error


class Agent(NamedTuple):
    """An agent loads all of `always`, and the first of the `choices` that has a file."""

    always: tuple[str, ...] = ()
    choices: tuple[tuple[str, ...], ...] = ()
    follows_imports: bool = False


CLAUDE_RULES, CURSOR_RULES, CLINE_RULES = (
    ".claude/rules/**/*.md",
    ".cursor/rules/**/*.mdc",
    ".clinerules/*.md",
)
WINDSURF_RULES, COPILOT_RULES = ".windsurf/rules/*.md", ".github/instructions/*.instructions.md"
AGENTS = {
    "Claude Code": Agent(
        (CLAUDE_RULES, "~/.claude/CLAUDE.md"),
        (("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), ("AGENTS.md",)),
        follows_imports=True,
    ),
    "Codex": Agent(("~/.codex/AGENTS.md",), (("AGENTS.override.md",), ("AGENTS.md",))),
    "Gemini": Agent(("GEMINI.md", "~/.gemini/GEMINI.md"), follows_imports=True),
    "Cursor": Agent(("AGENTS.md", ".cursorrules", CURSOR_RULES)),
    "Windsurf": Agent(("AGENTS.md", ".windsurfrules", WINDSURF_RULES)),
    "Cline": Agent(("AGENTS.md", ".cursorrules", ".windsurfrules", ".clinerules", CLINE_RULES)),
    "Copilot": Agent(
        (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", COPILOT_RULES, CLAUDE_RULES)
    ),
    "Hermes": Agent(
        (), ((".hermes.md",), ("HERMES.md",), ("AGENTS.md",), ("CLAUDE.md",), (".cursorrules", CURSOR_RULES))
    ),
}
GLOBS = tuple(
    dict.fromkeys(
        glob for agent in AGENTS.values() for each in (agent.always, *agent.choices) for glob in each
    )
)
# What the front matter of a rule file must match, for the file to be loaded at every start.
UNSCOPED = {
    **dict.fromkeys((CLAUDE_RULES, CLINE_RULES), r"\A(?![\s\S]*^paths:)"),
    CURSOR_RULES: r"^alwaysApply: *true",
    WINDSURF_RULES: r"^trigger: *always_on",
    COPILOT_RULES: r"""^applyTo: *["']?\*\*["']?\s*$""",
}
IMPORT = re.compile(r"(?<!\S)@([\w./~-]+\.md)\b")
MOST_HOPS = 4  # an agent stops following a chain of imports


class Loaded:
    """`confined` leaves out whatever lies outside the project. Every path is resolved."""

    def __init__(self, root: Path, *, confined: bool) -> None:
        self.root, self._confined = root, confined
        self._read: dict[Path, Document | None] = {}

    def documents(self) -> dict[Path, Document]:
        """Largest first."""
        found = self._with_imports(self._matching(GLOBS), None)
        return dict(sorted(found.items(), key=lambda pair: -len(pair[1].text.encode())))

    def entry_files(self) -> list[Path]:
        """The files that agents look for by name. These alone are not resolved."""
        return self._matching(GLOBS)

    def everywhere(self) -> Mapping[Path, Document]:
        """The person's own files, which are loaded in every project."""
        return self._with_imports(self._matching(tuple(glob for glob in GLOBS if glob[0] == "~")), None)

    def name(self, file: Path) -> str:
        return str(file.relative_to(self.root) if file.is_relative_to(self.root) else file)

    def by_agent(self, without: frozenset[Path] = frozenset()) -> dict[str, Mapping[Path, Document]]:
        """What each agent loads in a checkout that lacks the files `without`."""
        loads: dict[str, Mapping[Path, Document]] = {}
        for name, agent in AGENTS.items():
            always, *choices = (
                [file for file in self._matching(globs) if without.isdisjoint((file, file.resolve()))]
                for globs in (agent.always, *agent.choices)
            )
            first = always + next(filter(None, choices), [])
            loads[name] = self._with_imports(first, MOST_HOPS * agent.follows_imports, without)
        return loads

    def _matching(self, globs: tuple[str, ...]) -> list[Path]:
        return [
            file
            for glob in globs
            for file in ([Path.home() / glob[2:]] if glob[0] == "~" else sorted(self.root.glob(glob)))
            if (document := self._document(file))
            and re.search(UNSCOPED.get(glob, ""), document.front_matter, re.MULTILINE)
        ]

    def _with_imports(
        self, first: list[Path], hops: int | None, without: frozenset[Path] = frozenset()
    ) -> dict[Path, Document]:
        """With a number of `hops`, only the imports that are sure to be followed."""
        found: dict[Path, Document] = {}
        waiting = [(file, 0) for file in first]
        for given, depth in waiting:  # it grows as imports are found
            if (document := self._document(given)) and (file := given.resolve()) not in found:
                if file in without:
                    continue
                found[file] = document
                # An import in a link to another folder could be relative to either of the two.
                if hops is None or (depth < hops and given.parent.resolve() == file.parent):
                    waiting += ((each, depth + 1) for each in _imports(file, document))
        return found

    def _document(self, given: Path) -> Document | None:
        if not os.path.isfile(given):
            return None
        if (file := given.resolve()) not in self._read:
            self._read[file] = None
            if not self._confined or file.is_relative_to(self.root):
                with suppress(Error):
                    self._read[file] = Document.read(file)
        return self._read[file]


def imported_names(document: Document) -> Iterator[str]:
    """An import in code or in a comment does not count."""
    for token in document.tokens:
        for child in token.children or ():
            if child.type == "text":
                yield from IMPORT.findall(child.content)


def _imports(file: Path, document: Document) -> Iterator[Path]:
    for name in imported_names(document):
        yield Path.home() / name[2:] if name.startswith("~/") else file.parent / name
