"""Putting each prompt to a model, in three arms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import product
from pathlib import Path
from typing import Literal

from narness.brevity.evals.providers import PROVIDERS, Endpoint, Reply
from narness.brevity.evals.snapshot import ARMS, CONCISE, Prompt, Sample, Snapshot
from narness.system import files, places
from narness.system.state import State


@dataclass(frozen=True)
class Experiment:
    skill: str
    instruction: str
    prompts: Sequence[Prompt]
    provider: str
    endpoint: Endpoint
    samples: int

    def run(self, watch: Callable[[int, int], None]) -> Snapshot:
        """Answers cost money, so a run that fails goes on where it stopped if it is repeated that day."""
        today = date.today().isoformat()
        so_far = State(Path(places.cache_home(), "evals", f"{files.digest(self, today)}.json"))
        replies = [Reply(*each) for each in so_far.read().get("replies", [])]
        instructions = dict(zip(ARMS, ("", CONCISE, self.instruction), strict=True))
        # The arms take turns, so that a drift of the endpoint meets all three alike.
        calls = [(prompt, arm) for _, prompt, arm in product(range(self.samples), self.prompts, ARMS)]
        for prompt, arm in calls[len(replies) :]:
            watch(len(replies), len(calls))
            replies.append(PROVIDERS[self.provider](self.endpoint, instructions[arm], prompt.text))
            with so_far.updating() as data:
                data["replies"] = replies
        unit, size = _unit(replies)
        samples = []
        for (prompt, arm), reply in zip(calls, replies, strict=True):
            sizes = (size(instructions[arm]) + size(prompt.text), size(reply.text))
            counts = (reply.input or 0, reply.output or 0) if unit == "usage" else sizes
            samples.append(Sample(prompt.id, arm, reply.text, *counts, reply.cut))
        so_far.file.unlink(missing_ok=True)
        model = ", ".join(sorted({reply.model or self.endpoint.model for reply in replies}))
        return Snapshot(
            self.skill,
            self.instruction,
            self.provider,
            model,
            today,
            unit,
            tuple(self.prompts),
            tuple(samples),
        )


def _unit(replies: list[Reply]) -> tuple[Literal["usage", "tiktoken", "bytes"], Callable[[str], int]]:
    """Settled now, since tiktoken downloads its vocabulary and measuring must work offline."""
    if all(reply.input and reply.output is not None for reply in replies):
        return "usage", len
    try:
        import tiktoken

        encoding = tiktoken.get_encoding("o200k_base")
    except (ImportError, OSError, ValueError):
        return "bytes", lambda text: len(text.encode(errors="replace"))
    return "tiktoken", lambda text: len(encoding.encode_ordinary(text))
