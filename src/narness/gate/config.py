"""Finding and checking the configuration."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from narness.formats.lines import GROUPS
from narness.gate.registry import Registry
from narness.model.change import Change
from narness.model.config import Command, Config, Form, Invariant
from narness.model.tree import Tree
from narness.system import globs, schema
from narness.system.configuration import Reader, find
from narness.system.errors import Error

VERSION = 1
MOMENTS = ("edit", "commit", "gate")


def reader(tree: Tree) -> Reader:
    """A link that leads nowhere is a file that cannot be read, not one that is missing."""
    return lambda path: tree.read(path) if tree.exists(path) or (tree.root / path).is_symlink() else None


def base_reader(tree: Tree, edits: Change) -> Reader:
    """Reads the base's files, given all that differs from it."""
    by_old_path = {edit.old_path: edit for edit in edits.values()}

    def read(path: str) -> bytes | None:
        if path in by_old_path:
            return by_old_path[path].read_old()
        return None if path in edits else reader(tree)(path)

    return read


def load(read: Reader, registry: Registry) -> Config:
    name, table = find(read)
    try:
        return _checked(schema.expect_table(table, "tool.narness"), registry)
    except Error as error:
        raise Error(f"{name}: {error}") from None


def of_work_tree(root: Path, registry: Registry) -> Config:
    return load(reader(Tree(root, root, tuple)), registry)


def forms(config: Config, registry: Registry, moment: str) -> dict[str, Form]:
    """The checkpoints that a moment runs."""
    schema.expect_known(moment, MOMENTS, "moment")
    chosen = {name: each.moments.get(moment, "off") for name, each in registry.checkpoints.items()}
    chosen |= config.moments.get(moment, {})
    return {name: "fast" if form == "fast" else "full" for name, form in chosen.items() if form != "off"}


def _checked(table: dict[str, Any], registry: Registry) -> Config:
    if isinstance(version := table.get("version", VERSION), int) and version != VERSION:
        raise Error(f"`version` is {version}, and this narness reads version {VERSION}: upgrade narness")
    config = schema.load(Config, table)
    checkpoints = [*registry.checkpoints, *registry.broken]
    for moment, chosen in config.moments.items():
        schema.expect_known(moment, MOMENTS, "key", "moments")
        for name in chosen:
            schema.expect_known(name, checkpoints, "key", f"moments.{moment}")
    for command in config.commands:
        schema.expect_known(command.checkpoint, checkpoints, "checkpoint", "commands")
        if command.language:
            schema.expect_known(command.language, registry.languages, "language", "commands")
        _expect_regexes(command)
    for invariant in config.invariants:
        if invariant.language:
            schema.expect_known(invariant.language, registry.languages, "language", "invariants")
    scoped: list[Invariant | Command] = [*config.invariants, *config.commands]
    for patterns in (config.exclude, *(each.paths for each in scoped)):
        globs.validate(patterns)
    given = {name: table for name, table in config.checkpoints.items() if name not in registry.broken}
    options = _tables(
        "checkpoints", given, {name: each.options for name, each in registry.checkpoints.items()}
    )
    for name, each in options.items():
        for language in each.tools:
            schema.expect_known(language, registry.languages, "key", f"checkpoints.{name}.tools")
    settings = {name: each.Settings for name, each in registry.languages.items()}
    return replace(config, checkpoints=options, languages=_tables("languages", config.languages, settings))


def _expect_regexes(command: Command) -> None:
    for key in ("regex", "switches", "valued"):
        try:
            groups = re.compile(getattr(command, key) or "").groupindex
        except re.error as error:
            raise Error(f"the `{key}` of `{command.id}` is no regex: {error}") from None
        for name in groups if key == "regex" else ():
            schema.expect_known(name, GROUPS, "group", f"{command.id}.regex")


def _tables(section: str, given: Mapping[str, Any], shapes: Mapping[str, type[Any]]) -> dict[str, Any]:
    for name in given:
        schema.expect_known(name, shapes, "key", section)
    return {
        name: schema.load(shape, given.get(name, {}), f"{section}.{name}") for name, shape in shapes.items()
    }
