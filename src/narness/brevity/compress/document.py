"""A Markdown file: which lines are prose, and all that a rewrite must leave as it is."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from narness.rules.export.targets import BEGIN, END, MARK
from narness.system import files
from narness.system.errors import Error
from narness.system.limits import MB

SUFFIXES = (".md", ".mdc", ".markdown", ".txt")
NAMES = (".cursorrules", ".windsurfrules", ".clinerules")
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
LINE_END = re.compile(r"\r\n?|\n")
FRONT_MATTER = re.compile(
    r"\ufeff?(---|\+\+\+)[ \t]*\r?\n.*?^(?:\1|\.\.\.)[ \t]*\r?$", re.DOTALL | re.MULTILINE
)
# A word with a digit, or with punctuation inside it: a URL, a path, a date, a version or a name.
LITERAL = re.compile(r"\d|\w[./_:@\\=-]+\w|[/\\@$<>{}]")
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class Paragraph(NamedTuple):
    lines: range  # from 0
    text: str


class Document:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lines: list[str] = LINE.findall(text)
        self.front_matter = found[0] if (found := FRONT_MATTER.match(text)) else ""

    @classmethod
    def read(cls, file: Path) -> "Document":
        if file.suffix.lower() not in SUFFIXES and file.name not in NAMES:
            raise Error(f"{file} is not a Markdown file")
        return cls.read_any(file)

    @classmethod
    def read_any(cls, file: Path) -> "Document":
        """Whatever its name."""
        if len(content := files.read_bytes(file)) > MB:
            raise Error(f"{file} is over the limit of 1 MB for an instruction file")
        try:
            return cls(content.decode())
        except UnicodeDecodeError as error:
            raise Error(f"{file} is not UTF-8 (byte {error.start}): save it as UTF-8") from None

    def saved_like(self, other: "Document") -> "Document":
        """With the other's byte order mark and line ends."""
        end = found[0] if (found := LINE_END.search(other.text)) else "\n"
        mark = "\ufeff" * other.text.startswith("\ufeff")
        return Document(mark + LINE_END.sub(end, self.text.removeprefix("\ufeff")))

    @cached_property
    def tokens(self) -> list[Token]:
        body = self.text.removeprefix(self.front_matter).removeprefix("\ufeff")
        return PARSER.parse("\n" * self.front_matter.count("\n") + body)

    @cached_property
    def generated(self) -> frozenset[int]:
        """The lines that narness wrote, and will write again."""
        if MARK in self.text and BEGIN not in self.text:
            return frozenset(range(len(self.lines)))
        lines, inside = set[int](), False
        for token in self.tokens:
            begins = token.type == "html_block" and BEGIN in token.content
            if token.map and (inside or begins):
                lines.update(range(*token.map))
            inside = (inside or begins) and not (token.type == "html_block" and END in token.content)
        return frozenset(lines)

    def paragraphs(self) -> Iterator[Paragraph]:
        """The author's own prose: no heading, table, quotation, or text that narness generated."""
        quoted = 0
        for token, following in zip(self.tokens, self.tokens[1:], strict=False):
            quoted += token.nesting * (token.tag == "blockquote")
            if (
                token.type == "paragraph_open"
                and token.map
                and not (quoted or token.map[0] in self.generated)
            ):
                yield Paragraph(range(*token.map), following.content)

    def fixed_parts(self) -> list[object]:
        """Equal for two versions only if they differ in nothing but the plain words of their prose."""
        prose = {number for paragraph in self.paragraphs() for number in paragraph.lines}
        lines = [
            (re.match(r"\s*", line)[0], line[len(line.rstrip()) :], *filter(LITERAL.search, line.split()))  # type: ignore[index]
            if number in prose
            else line
            for number, line in enumerate(self.lines)
        ]
        nodes = [node for token in self.tokens for node in (token.children or [token]) if node.type != "text"]
        return [*lines, *((node.type, node.level, node.markup, node.attrs, node.content) for node in nodes)]
