"""Passages that every agent which reads a file also gets from another one."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

from narness.brevity.compress import passages, shortening
from narness.brevity.compress.cuts import Cut
from narness.brevity.compress.document import Document
from narness.brevity.compress.loaded import Loaded
from narness.brevity.compress.passages import Passage
from narness.system.git import Repository

SHORTEST = 60  # characters; a shorter passage leans too much on what surrounds it
PERSONAL = ("CLAUDE.local.md", "AGENTS.override.md")
IMPORT = re.compile(r"(?<!\S)@[\w.~/]")
RELATIVE = re.compile(r"\]\((?!\w+:|/)|(?<![\w/])\.\.?/|\bthis (?:folder|directory)\b", re.IGNORECASE)
ABOUT_ITS_FILE = re.compile(r"\]\(#|\bthis (?:file|document|section)\b", re.IGNORECASE)


def cuts(loaded: Loaded, file: Path, document: Document, pending: Mapping[Path, Document]) -> Iterator[Cut]:
    """`pending` has the files that this run has changed already, even if it does not write them."""
    if not (readers := _readers(loaded, file)):
        return
    others = {other: pending.get(other, own) for loads in readers for other, own in loads.items()}
    copies: dict[tuple[str, ...], list[tuple[Path, Passage]]] = {}
    for other, own in others.items():
        if not other.samefile(file):
            # With the same rewrites as `document` has had, so that they hide no copy.
            for passage in passages.of(Document(shortening.shortened(own))):
                copies.setdefault(_wording(passage), []).append((other, passage))
    for passage in passages.of(document):
        if len(passage.text) < SHORTEST or IMPORT.search(passage.text) or ABOUT_ITS_FILE.search(passage.text):
            continue
        places = {
            other: f"{loaded.name(other)}:{copy.lines.start + 1}"
            for other, copy in copies.get(_wording(passage), ())
            if _covers(copy, passage) and (other.parent == file.parent or not RELATIVE.search(passage.text))
        }
        kept = [next((places[other] for other in loads if other in places), "") for loads in readers]
        if all(kept):
            why = f"every agent that reads this also loads {' or '.join(dict.fromkeys(kept))}"
            is_alike = all(copy.headings == passage.headings for _, copy in copies[_wording(passage)])
            yield Cut("repeated", passage.lines, passage.text, why, headings=passage.headings * is_alike)


def _readers(loaded: Loaded, file: Path) -> list[Mapping[Path, Document]]:
    """All that is loaded by each agent that reads `file`, here and in a teammate's checkout."""
    documents = loaded.documents()
    if file not in documents or not file.is_relative_to(loaded.root) or file in loaded.everywhere():
        return []  # what else its readers load is unknown
    personal = _personal(loaded, documents)
    checkouts = [loaded.by_agent(), loaded.by_agent(personal)]
    return [
        loads
        for checkout in checkouts
        for loads in checkout.values()
        # An agent that follows no imports still opens a file that its instructions name.
        if _has(loads, file)
        or (file not in personal and any(file.name in own.text for own in loads.values()))
    ]


def _has(loads: Mapping[Path, Document], file: Path) -> bool:
    return any(map(file.samefile, loads))


def _personal(loaded: Loaded, documents: Mapping[Path, Document]) -> frozenset[Path]:
    """The files that a teammate may lack."""
    inside = {file for file in (*documents, *loaded.entry_files()) if file.is_relative_to(loaded.root)}
    personal = {file for file in inside if file.name in PERSONAL} | (documents.keys() - inside)
    if repository := Repository.find(loaded.root):
        listed = repository.fields(
            "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *inside
        )
        personal |= inside - {loaded.root / name for name in listed}
    return frozenset(personal)


def _wording(passage: Passage) -> tuple[str, ...]:
    """Prose may be wrapped in another way. In anything else, white space can matter."""
    text = unicodedata.normalize("NFC", passage.prose or passage.text)
    return tuple(text.split() if passage.prose else text.splitlines())


def _covers(copy: Passage, passage: Passage) -> bool:
    """Under another heading, the same words can be about something else."""
    if copy.headings:
        return copy.headings == passage.headings
    return not passage.headings or bool(passage.prose and not passages.is_forbidding(passage))
