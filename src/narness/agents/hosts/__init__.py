"""One adapter for each host. Each module has an instance named HOST."""

from importlib import import_module

from narness.agents.hosts.base import Host

NAMES = ("claude", "codex", "gemini", "cursor")  # those that run hooks as commands


def named(name: str) -> Host:
    host: Host = import_module(f"{__name__}.{name}").HOST
    return host
