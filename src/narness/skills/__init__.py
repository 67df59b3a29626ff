"""The one source of narness's skills. The Claude Code plugin holds copies, which a test keeps equal."""

import os

FOLDER = os.path.dirname(__file__)


def names() -> list[str]:
    return sorted(name for name in os.listdir(FOLDER) if os.path.isfile(_file(name)))


def source(name: str) -> str:
    with open(_file(name), encoding="utf-8") as stream:
        return stream.read()


def body(name: str) -> str:
    """Without the front matter."""
    return source(name).split("---\n", 2)[2].strip()


def _file(name: str) -> str:
    return os.path.join(FOLDER, name, "SKILL.md")
