"""`[checkpoints.test-discipline]`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from narness.api import Options


@dataclass(frozen=True)
class DisciplineOptions(Options):
    mutation: bool = True
    mutation_seconds: float = 20  # at a stop and a commit
    mutation_gate_seconds: float = 120

    def __post_init__(self) -> None:
        super().__post_init__()
        for key, seconds in self._budgets().items():
            if not seconds > 0:
                raise ValueError(f"`{key}` must be more than 0; `mutation = false` turns mutation off")

    def weakenings(self, before: Self) -> Iterator[tuple[str, str]]:
        yield from super().weakenings(before)
        if before.mutation and not self.mutation:
            yield "mutation", "sets `mutation = false`"
        for key, seconds in self._budgets().items():
            if seconds < before._budgets()[key]:
                yield key, f"lowers `{key}` to {seconds:g}"

    def _budgets(self) -> dict[str, float]:
        return {
            "mutation-seconds": self.mutation_seconds,
            "mutation-gate-seconds": self.mutation_gate_seconds,
        }
