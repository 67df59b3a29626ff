"""Simple tools as data: each TOML file here is one `[[commands]]` entry, which runs where a project asks."""

import os
from functools import cache
from pathlib import Path

from narness import api
from narness.api import AnyCheck, Config, Error, Wanted, hookimpl

FOLDER = Path(__file__).parent
EVERY_LANGUAGE = "any"  # each other folder has the name of the language whose projects its tools run in


@hookimpl
def narness_checks(config: Config, wanted: Wanted) -> list[AnyCheck]:
    """A project's own command for the same program takes a tool's place."""
    if config.catalogue and (unknown := config.catalogue.keys() - {each.stem for each in declarations()}):
        known = ", ".join(each.stem for each in declarations())
        raise Error(f"`[catalogue]` names `{min(unknown)}`, which is none of its tools: {known}")
    own = {os.path.basename(word) for command in config.commands for word in (command.id, *command.run)}
    folders = {EVERY_LANGUAGE, *(name for each in ("format", "compile", "lint") for name in wanted(each))}
    tools = (
        load(file, is_required=file.stem in config.catalogue)
        for file in declarations()
        if file.parent.name in folders and config.catalogue.get(file.stem) is not False
    )
    return [each for each in tools if own.isdisjoint(_names(each))]


@cache
def declarations() -> list[Path]:
    return sorted(FOLDER.glob("*/*.toml"), key=lambda file: file.stem)


def _names(tool: "api.Tool") -> list[str]:
    """What shows that a command does this tool's work: its id, and its program or what Python runs."""
    if tool.program != "python":
        return [tool.tool, tool.program]
    start = (tool.command.called or tool.program).split()
    return [tool.tool, [word for word in start if not word.startswith("-")][-1]]


@cache
def load(file: Path, *, is_required: bool = False) -> "api.Tool":
    tool = api.read_tool(file.read_text(encoding="utf-8"), api.installed_languages)
    tool.is_required = is_required
    return tool
