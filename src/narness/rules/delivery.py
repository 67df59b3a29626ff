"""Which rules an agent is told, and when."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from narness.rules import likeness, usage
from narness.rules.entry import Entry
from narness.system import globs
from narness.system.state import State, of_session

OPENING_BYTES = 4200  # with its headings under 1,500 tokens, even at three bytes to a token
AT_ONCE = 5
MOST_LATER = 40
PROMPT_CHARACTERS = 5000
RARE = 3  # one shared word makes a rule relevant if no more rules than this have it

Choice = Callable[[list[Entry]], list[Entry]]


class Delivery:
    """Delivers to one agent of one session, each rule once."""

    def __init__(self, root: Path, entries: list[Entry], session: str, agent: str) -> None:
        self.root, self.entries, self.agent = root, entries, agent
        self._state = _state(session)

    def at_start(self, *, forgotten: bool) -> str:
        """`forgotten` is for a compaction, after which the agent has lost what it was told."""
        general = sorted((each for each in self.entries if not each.applies_to), key=lambda e: not e.pinned)
        fitting, room = [], OPENING_BYTES
        for entry in general:
            if (room := room - len(entry.line.encode())) < 0:
                break
            fitting.append(entry)

        def choose(fresh: list[Entry]) -> list[Entry]:
            waiting = {entry.id for entry in fresh}
            return [entry for entry in fitting if entry.id in waiting]

        return self._deliver(choose, is_opening=True, forgotten=forgotten)

    def for_prompt(self, prompt: str) -> str:
        asked = likeness.words(prompt[:PROMPT_CHARACTERS])
        shared = {entry.id: asked.intersection(entry.words.split()) for entry in self.entries}
        spread = Counter(word for words in shared.values() for word in words)
        weight = {word: math.log(1 + len(self.entries) / count) for word, count in spread.items()}

        def choose(fresh: list[Entry]) -> list[Entry]:
            relevant = [
                entry
                for entry in fresh
                if (words := shared[entry.id] - likeness.VAGUE)
                and (len(words) > 1 or spread[min(words)] <= RARE)
            ]
            relevant.sort(key=lambda entry: -sum(weight[word] for word in shared[entry.id]))
            return relevant[:AT_ONCE]

        return self._deliver(choose) if spread else ""

    def for_files(self, paths: Sequence[str]) -> str:
        scoped = sorted((each for each in self.entries if each.scope), key=lambda each: not each.pinned)

        def choose(fresh: list[Entry]) -> list[Entry]:
            waiting = {entry.id for entry in fresh}
            chosen: list[Entry] = []
            for path in paths:
                most = len(chosen) + AT_ONCE
                for entry in scoped:
                    if len(chosen) < most and entry.id in waiting and globs.match_compiled(entry.scope, path):
                        chosen.append(entry)
                        waiting.remove(entry.id)
            return chosen

        return self._deliver(choose) if scoped else ""

    def _deliver(self, choose: Choice, *, is_opening: bool = False, forgotten: bool = False) -> str:
        with self._state.updating() as data:
            agents = data.setdefault("agents", {})
            if forgotten or self.agent not in agents:
                agents[self.agent] = {"told": {}, "later": 0}
            own = agents[self.agent]
            chosen = choose([each for each in self.entries if own["told"].get(each.id) != each.version])
            if not is_opening:
                chosen = chosen[: MOST_LATER - own["later"]]
                own["later"] += len(chosen)
            own["told"] |= {entry.id: entry.version for entry in chosen}
        usage.count(self.root, "delivered", [entry.id for entry in chosen])
        return _worded(chosen)


def _state(session: str) -> State:
    return State(of_session(session) / "rules.json")


def told(session: str) -> set[str]:
    """The rules that a session's main agent has been given."""
    return set(_state(session).read().get("agents", {}).get("", {}).get("told", ()))


def _worded(entries: Iterable[Entry]) -> str:
    lines: dict[bool, list[str]] = {False: [], True: []}
    for entry in entries:
        lines[entry.is_memory].append(entry.line)
    headings = {False: "The team's rules, to follow:\n", True: "What this person has told you before:\n"}
    return "".join(headings[kind] + "".join(listed) for kind, listed in lines.items() if listed)
