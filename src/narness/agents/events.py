"""What hosts say and are told, in no host's dialect. Every hook call imports this, so it imports little."""

from typing import Literal, NamedTuple

Kind = Literal["start", "edit", "command", "stop"]


class Event(NamedTuple):
    kind: Kind
    folder: str  # where the agent is
    session: str = ""  # empty if the host does not say: nothing is then remembered
    agent: str = ""  # a subagent's id
    files: tuple[tuple[str, str | None], ...] = ()  # each edited path, with its earlier text if that is known
    command: str = ""
    final: bool = False  # a stop that the host cannot hold back


class Answer(NamedTuple):
    """Empty lets the agent go on, in silence."""

    block: str = ""  # for the agent, which must act on it
    context: str = ""  # for the agent to know
    notice: str = ""  # for the person
    trouble: str = ""  # for the person: narness could not check
    formatted: tuple[str, ...] = ()  # files that narness rewrote behind the agent


class Reply(NamedTuple):
    """An answer, as a hook's process gives it."""

    code: int = 0
    stdout: str = ""
    stderr: str = ""
