"""This person's recent corrections, by topic. Only redacted quotes are kept, and never in the repository."""

import time
from collections.abc import Set
from pathlib import Path
from typing import Any

from narness.rules import likeness, secrets
from narness.system import files
from narness.system.state import Data, State, of_project

DAY = 24 * 60 * 60
MUTED_DAYS = 30
KEPT_DAYS = 90
MOST_TOPICS = 500
MOST_QUOTES = 3
QUOTE_CHARACTERS = 200

Topic = dict[str, Any]


def record(root: Path, session: str, text: str, *, at_once: bool, about: str = "new") -> str | None:
    """The topic's id, if now is the one time to ask `about` it: `at_once`, or in its second session."""
    said = quote(text)
    words = likeness.words(said) or {files.digest(session)}
    with _state(root).updating() as data:
        topic = _about(data, words) or _new(data, words)
        topic["sessions"] = list(dict.fromkeys([*topic["sessions"], files.digest(session)]))[-10:]
        topic["quotes"] = list(filter(None, dict.fromkeys([*topic["quotes"], said])))[-MOST_QUOTES:]
        topic["seen"] = time.time()
        is_muted = topic["muted_until"] > time.time()
        is_repeated = len(topic["sessions"]) > 1 and not topic["asked"]
        if is_muted or topic["asked"] == about or not (at_once or is_repeated):
            return None
        topic["asked"] = about
        return str(topic["id"])


def evidence(root: Path, id: str, words: Set[str]) -> tuple[str, tuple[str, ...]]:
    """The id and the quotes of the topic that a proposal is about."""
    topic = _about(_state(root).read(), words, id)
    return (topic["id"], tuple(topic["quotes"])) if topic else ("", ())


def mute(root: Path, id: str, words: Set[str]) -> None:
    with _state(root).updating() as data:
        topic = _about(data, words, id) or _new(data, words)
        topic |= {"muted_until": time.time() + MUTED_DAYS * DAY, "asked": "", "sessions": []}


def muted(root: Path) -> list[set[str]]:
    topics = _state(root).read().get("topics", [])
    return [set(topic["words"]) for topic in topics if topic["muted_until"] > time.time()]


def quote(text: str) -> str:
    from narness.rules import wording

    return secrets.redacted(wording.visible(" ".join(text.split())))[:QUOTE_CHARACTERS]


def _about(data: Data, words: Set[str], id: str = "") -> Topic | None:
    topics: list[Topic] = [each for each in data.get("topics", []) if _is_recent(each)]
    named = (topic for topic in topics if topic["id"] == id)
    alike = (topic for topic in topics if likeness.same_topic(set(topic["words"]), words))
    return next(named, None) or next(alike, None)


def _new(data: Data, words: Set[str]) -> Topic:
    topic = {"id": files.digest(sorted(words))[:8], "words": sorted(words), "sessions": [], "quotes": []}
    fresh: Topic = {**topic, "seen": time.time(), "asked": "", "muted_until": 0}
    data["topics"] = [*filter(_is_recent, data.get("topics", [])), fresh][-MOST_TOPICS:]
    return fresh


def _is_recent(topic: Topic) -> bool:
    return bool(max(topic["seen"] + KEPT_DAYS * DAY, topic["muted_until"]) > time.time())


def _state(root: Path) -> State:
    return State(of_project(root) / "corrections.json")
