"""One adapter for each host. Each module has an instance named HOST."""

from importlib import import_module

from narness.agents.hosts.base import Host, Payload

NAMES = ("claude", "codex", "gemini", "cursor", "copilot", "opencode")  # those that start `narness hook`
AGENTS = (*NAMES, "hermes")  # Hermes imports narness


def named(name: str) -> Host:
    host: Host = import_module(f"{__name__}.{name}").HOST
    return host


def sender(name: str, payload: Payload) -> Host:
    """Other hosts run the hooks in Claude Code's settings too, each under a contract of its own."""
    if "cursor_version" in payload:
        return named("cursor")
    is_copilot = "timestamp" in payload and payload.keys().isdisjoint(("permission_mode", "prompt_id"))
    return named("copilot" if name == "claude" and is_copilot else name)
