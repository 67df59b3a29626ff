"""The answers that one model gave on one day. docs/guides/evals.md gives the stored form."""

import json
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Literal, get_args

from narness.system import files, schema
from narness.system.errors import Error

FOLDER = ".narness/evals"
VERSION = 1

Arm = Literal["none", "concise", "skill"]
ARMS: tuple[Arm, ...] = get_args(Arm)
CONCISE = "Answer concisely."


@dataclass(frozen=True)
class Prompt:
    id: str
    text: str
    facts: tuple[str, ...] = ()

    def lacking(self, answer: str) -> list[str]:
        said = " ".join(answer.lower().split())
        return [
            fact for fact in self.facts if not any(form and form in said for form in fact.lower().split("|"))
        ]


@dataclass(frozen=True)
class Prompts:
    prompts: tuple[Prompt, ...]
    version: Literal[1] = 1

    def __post_init__(self) -> None:
        if not self.prompts or len({each.id for each in self.prompts}) < len(self.prompts):
            raise ValueError("it needs one prompt or more, each with an `id` of its own")


@dataclass(frozen=True)
class Sample:
    prompt: str
    arm: Arm
    text: str
    input: int  # in the snapshot's unit
    output: int
    cut: bool = False  # the answer ran into the limit on its length


@dataclass(frozen=True)
class Snapshot:
    skill: str  # a built-in's name, or a path from the project's root
    instruction: str
    provider: str
    model: str
    date: str
    unit: Literal["usage", "tiktoken", "bytes"]
    prompts: tuple[Prompt, ...]
    samples: tuple[Sample, ...]
    version: int = VERSION

    def __post_init__(self) -> None:
        date.fromisoformat(self.date)
        wanted = {(prompt.id, arm) for prompt in self.prompts for arm in ARMS}
        if not wanted or {(each.prompt, each.arm) for each in self.samples} != wanted:
            raise ValueError("it needs samples of each of its prompts in all three arms, and of no other")

    @property
    def days_old(self) -> int:
        return (date.today() - date.fromisoformat(self.date)).days

    def save(self, file: Path) -> None:
        with files.writing(file):
            files.rewrite(file, f"{json.dumps(asdict(self), indent=1)}\n".encode())


def read(file: Path) -> Snapshot:
    try:
        table = schema.expect_table(json.loads(files.read_bytes(file)), "snapshot")
        if table.get("version") != VERSION:
            raise Error(f"its `version` is {table.get('version')!r}, and this narness reads {VERSION}")
        return schema.load(Snapshot, table)
    except (ValueError, RecursionError, Error) as error:
        raise Error(f"{file} is not a snapshot: {error}") from None


def in_project(root: Path) -> list[Path]:
    return sorted((root / FOLDER).glob("*.json"))


def read_prompts(file: Path | None) -> tuple[Prompt, ...]:
    file = file or Path(__file__).with_name("prompts.toml")
    table = files.parse_toml(files.read_bytes(file), str(file))
    try:
        return schema.load(Prompts, table).prompts
    except Error as error:
        raise Error(f"{file}: {error}") from None
