"""A rule, and a proposal to add, edit or retire one. docs/guides/rules.md gives the stored form."""

import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields, is_dataclass, replace
from itertools import chain, count, filterfalse
from typing import Any, Literal, Self

from narness.model.config import Guard, Invariant
from narness.system import files, globs, schema
from narness.system.errors import Error

FORMAT = 1
TEXT_CHARACTERS = 140
REASON_CHARACTERS = 500
ID = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")
SLIGHT = {"a", "always", "an", "and", "for", "i", "in", "is", "of", "on", "our", "the", "to", "we"}

# A draft is the proposer's alone. Sending it for review makes it pending.
Status = Literal["draft", "pending", "approved", "rejected", "retired"]


@dataclass(frozen=True)
class RuleCheck:
    """With a `command` it is a guard, which `regex` narrows; otherwise an invariant. It runs nothing."""

    bad: str  # must fire
    good: str  # must not
    language: str | None = None
    pattern: str | None = None
    regex: str | None = None
    command: str | None = None

    def __post_init__(self) -> None:
        if self.pattern and (self.regex or self.command):
            raise ValueError("`pattern` goes with neither `regex` nor `command`")
        if not (self.pattern or self.regex or (self.command or "").strip()):
            raise ValueError("a check needs a `pattern`, a `regex` or a `command`")
        if self.pattern and not self.language:
            raise ValueError("a `pattern` needs a `language`")
        if not (self.bad.strip() and self.good.strip()):
            raise ValueError("a check needs a `bad` and a `good` example")


@dataclass(frozen=True)
class Amendment:
    """What a proposal would do to a rule that exists."""

    action: Literal["edit", "retire"]
    rule: str
    version: int  # the one that the proposer saw


@dataclass(frozen=True)
class Rule:
    id: str
    text: str
    version: int = 1  # rises when a rule in force is edited or retired
    status: Status = "draft"
    reason: str = ""
    applies_to: tuple[str, ...] = ()
    pinned: bool = False
    topic: str = ""  # of the corrections that led to it
    evidence: tuple[str, ...] = ()  # redacted quotes
    proposed_by: str = ""
    decided_by: str = ""
    decision: str = ""  # why it was rejected or retired
    anyway: bool = False  # approved although it was flagged
    amends: Amendment | None = None
    check: RuleCheck | None = None

    def __post_init__(self) -> None:
        if not ID.fullmatch(self.id):
            raise ValueError(f"the id `{self.id}` must be at most 64 small letters, digits and hyphens")
        if not self.text.strip() or len(self.text.splitlines()) != 1 or self.text.endswith("\n"):
            raise ValueError("a rule's text must be one line")
        for noun, text, most in (
            ("text", self.text, TEXT_CHARACTERS),
            ("reason", self.reason, REASON_CHARACTERS),
        ):
            if len(text) > most:
                raise ValueError(f"a rule's {noun} has at most {most} characters, and this has {len(text)}")
        if len(self.decision) > REASON_CHARACTERS:
            raise ValueError(f"a decision's reason has at most {REASON_CHARACTERS} characters")
        if self.version < 1:
            raise ValueError("`version` must be 1 or more")
        globs.matches(self.applies_to, "any")  # refuses a bad glob

    @property
    def is_open(self) -> bool:
        return self.status in ("draft", "pending")

    @property
    def in_force(self) -> bool:
        """An approved amendment is only a record: its work is done in the rule that it amends."""
        return self.status == "approved" and not self.amends

    @property
    def retires(self) -> bool:
        return bool(self.amends and self.amends.action == "retire")

    @property
    def subject(self) -> str:
        """The id of the rule that it amends, or else its own."""
        return self.amends.rule if self.amends else self.id

    @classmethod
    def from_table(cls, table: object) -> Self:
        """From a file's TOML, or from JSON. Raises Error."""
        given = {key.replace("_", "-"): value for key, value in schema.expect_table(table, "rule").items()}
        if (found := given.pop("format", FORMAT)) != FORMAT:
            raise Error(f"`format` is {found!r}, and this narness reads format {FORMAT}: upgrade narness")
        return schema.load(cls, given)

    def renamed(self, is_taken: Callable[[str], bool]) -> Self:
        """With a number after its id, if that is taken."""
        names = chain([self.id], (f"{self.id[:58]}-{number}" for number in count(2)))
        return replace(self, id=next(filterfalse(is_taken, names)))

    def table(self) -> dict[str, Any]:
        """What `from_table` reads. Defaults are left out, so that a file is short to review."""
        head = {"format": FORMAT, "id": self.id, "version": self.version, "status": self.status}
        return head | _without_defaults(self)

    def record(self) -> dict[str, Any]:
        """Every field, for JSON. There `version` is the format's, so the rule's own is `revision`."""
        every = asdict(self) | {"applies_to": list(self.applies_to), "evidence": list(self.evidence)}
        return {("revision" if key == "version" else key): value for key, value in every.items()}

    def invariant(self) -> Invariant | None:
        if not (check := self.check) or check.command:
            return None
        why, fix = self._why_and_fix(check)
        return Invariant(self.id, why, fix, check.language, check.pattern, check.regex, self.applies_to)

    def guard(self) -> Guard | None:
        if not ((check := self.check) and check.command):
            return None
        return Guard(self.id, check.command, *self._why_and_fix(check), check.regex)

    def _why_and_fix(self, check: RuleCheck) -> tuple[str, str]:
        example = f"for example: {check.good.strip()}"
        return (self.reason, f"{self.text.rstrip('.')}; {example}") if self.reason else (self.text, example)


def name_for(text: str) -> str:
    """Readable, and with a digest, so that two clones give different rules different files."""
    words = [word for word in re.findall(r"[a-z0-9]+", text.lower().replace("'", "")) if word not in SLIGHT]
    return "-".join([*(word[:10] for word in words[:4]), files.digest(text)[:4]])


def _without_defaults(record: Any) -> dict[str, Any]:
    table = {}
    for field in fields(record):
        if (value := getattr(record, field.name)) != field.default:
            plain = list(value) if isinstance(value, tuple) else value
            table[field.name] = _without_defaults(value) if is_dataclass(value) else plain
    return table
