"""Timing contenders in turns, and saying how they compare."""

import random
import statistics
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from race.clone import Clone, Command

UNTIMED_ROUNDS = 2  # they fill the caches and start the background processes


@dataclass(frozen=True)
class Contender:
    """Each run must end with `code` and print all of `marks`, so that none is fast by failing."""

    name: str
    commands: Sequence[Command]
    code: int = 0
    marks: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)

    def run(self, clone: Clone, stdin: str) -> float:
        """Milliseconds."""
        started = time.perf_counter()
        outcomes = [clone.run(command, stdin, self.env) for command in self.commands]
        elapsed = time.perf_counter() - started
        for done in outcomes:
            if done.returncode != self.code or not all(mark in done.stdout for mark in self.marks):
                expected = f"exit code {self.code} and {list(self.marks)}"
                sys.exit(f"{self.name}: expected {expected}, got {done.returncode}:\n{done.stdout[-3000:]}")
        return elapsed * 1000


def race(
    title: str, clone: Clone, contenders: Sequence[Contender], prepare: Callable[[], str], runs: int
) -> dict[str, float]:
    """Each one's median. `prepare` comes before every run: it makes a fresh edit, and returns the stdin."""
    print(f"\n{title}", flush=True)
    times: dict[str, list[float]] = {each.name: [] for each in contenders}
    order = random.Random(0)
    for turn in range(UNTIMED_ROUNDS + runs):
        for each in order.sample(contenders, len(contenders)):
            elapsed = each.run(clone, prepare())
            if turn >= UNTIMED_ROUNDS:
                times[each.name].append(elapsed)
    for name, own in times.items():
        print(f"  {name:<46}{statistics.median(own):>8.0f} ms  ({min(own):.0f} to {max(own):.0f})")
    return {name: statistics.median(own) for name, own in times.items()}


def figure(name: str, value: float, limit: float | None = None) -> None:
    verdict = "" if limit is None else f"     target {limit:g}: {'met' if value <= limit else 'MISSED'}"
    print(f"  {name:<46}{value:>8.2f}{verdict}", flush=True)


def ratio(medians: Mapping[str, float], name: str, to: str, limit: float | None = None) -> None:
    figure(f"{name} / {to}", medians[name] / medians[to], limit)
