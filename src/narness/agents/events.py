"""What hosts say and are told, in no host's dialect. Every hook call imports this, so it imports little."""

from typing import Any, Literal, NamedTuple

Kind = Literal["start", "subagent", "prompt", "read", "edit", "command", "output", "stop"]


class Result(NamedTuple):
    """What a tool returned."""

    tool: str  # its kind: shell, search, fetch, subagent or mcp
    response: Any
    failed: bool = False
    whole_in: str | None = None  # a file, where the host has cut the response short


class Task(NamedTuple):
    """Something that runs in the background, and wakes the agent when it ends."""

    id: str
    is_command: bool  # unlike a subagent, it may never end


class Event(NamedTuple):
    kind: Kind
    folder: str  # where the agent is
    session: str = ""  # empty if the host does not say: nothing is then remembered
    agent: str = ""  # a subagent's id
    files: tuple[tuple[str, str | None], ...] = ()  # read or edited, each with its earlier text if known
    command: str = ""
    result: Result | None = None
    prompt: str = ""
    model: str = ""
    resumed: bool = False  # a start at which the agent still has all that it was told
    final: bool = False  # a stop that the host cannot hold back
    first_try: bool = False  # a stop that no hook has held back yet in this turn
    running: tuple[Task, ...] = ()  # at a stop


class Answer(NamedTuple):
    """Empty lets the agent go on, in silence."""

    block: str = ""  # for the agent, which must act on it
    context: str = ""  # for the agent to know
    notice: str = ""  # for the person
    trouble: str = ""  # for the person: narness could not check
    formatted: tuple[str, ...] = ()  # files that narness rewrote behind the agent
    replacement: Any = None  # for a tool's response

    def with_context_as_block(self) -> "Answer":
        """For a stop, on a host where only a block reaches the agent."""
        return self._replace(block=self.block + self.context, context="")

    def followed_by(self, other: "Answer") -> "Answer":
        def lines(first: str, second: str) -> str:
            return f"{first.rstrip()}\n{second}" if first and second else first or second

        return Answer(
            lines(self.block, other.block),
            lines(self.context, other.context),
            lines(self.notice, other.notice),
            lines(self.trouble, other.trouble),
            self.formatted + other.formatted,
            other.replacement or self.replacement,
        )


class Reply(NamedTuple):
    """An answer, as a hook's process gives it."""

    code: int = 0
    stdout: str = ""
    stderr: str = ""
