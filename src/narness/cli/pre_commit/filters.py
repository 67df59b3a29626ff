"""The `files` and `exclude` patterns of the runner's configuration, as a filter on paths."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from narness.cli.pre_commit.runner import Runner
from narness.system import globs
from narness.system.errors import Error
from narness.system.files import decode, parse_toml, read_bytes

Filter = Callable[[str], bool]
Table = Mapping[str, Any]

# Where a configuration may be, in prek's order. pre-commit reads the second only.
PLACES: Sequence[tuple[str, tuple[str, ...]]] = (
    ("prek.toml", ()),
    (".pre-commit-config.yaml", ()),
    (".pre-commit-config.yml", ()),
    ("pyproject.toml", ("tool", "prek")),
    ("Cargo.toml", ("package", "metadata", "prek")),
    ("Cargo.toml", ("workspace", "metadata", "prek")),
)


def read(runner: Runner, hook_id: str | None, argv: Sequence[str]) -> Filter:
    """Tells whether the runner would give the hook a path. The runner has validated the configuration."""
    config = _load(runner)
    everywhere = _filter(config)
    own = [_filter(hook) for hook in _entries(config, hook_id, argv)]
    # In a prek workspace a hook starts in its project's folder, and patterns count from there.
    prefix = "".join(f"{part}/" for part in Path.cwd().relative_to(runner.root).parts)

    def keep(path: str) -> bool:
        name = path.removeprefix(prefix)
        return path.startswith(prefix) and everywhere(name) and (not own or any(each(name) for each in own))

    return keep


def _load(runner: Runner) -> Table:
    if runner.config:
        known = [(runner.config, keys) for name, keys in PLACES if name == runner.config.name]
        places = known or [(runner.config, ())]
    else:
        places = [(Path(name), keys) for name, keys in PLACES if runner.is_prek or name.endswith(".yaml")]
    for file, keys in places:
        table = _parse(file) if file.is_file() else {}
        for key in keys:
            table = table.get(key, {})
        if table:
            return table
    return {}


def _parse(file: Path) -> Any:
    if file.suffix == ".toml":
        return parse_toml(read_bytes(file), str(file))
    try:
        return yaml.safe_load(decode(read_bytes(file)))
    except yaml.YAMLError as error:
        raise Error(f"{file} is not valid YAML: {error}") from None


def _entries(config: Table, hook_id: str | None, argv: Sequence[str]) -> list[Table]:
    """A hook may be listed more than once. Its `args`, which end the command line, tell which is running."""

    def args(hook: Table) -> list[str]:
        return [str(word) for word in hook.get("args", ())]

    hooks = [hook for repo in config.get("repos", ()) for hook in repo["hooks"] if hook["id"] == hook_id]
    fitting = [hook for hook in hooks if args(hook) == list(argv[len(argv) - len(args(hook)) :])]
    longest = max((len(args(hook)) for hook in fitting), default=0)
    return [hook for hook in fitting if len(args(hook)) == longest]


def _filter(table: Table) -> Filter:
    included, excluded = _pattern(table.get("files", "")), _pattern(table.get("exclude", "^$"))
    return lambda path: included(path) and not excluded(path)


def _pattern(pattern: str | Table) -> Filter:
    if not isinstance(pattern, str):  # prek's {glob = ...}
        listed = pattern["glob"]
        return lambda path: globs.matches([listed] if isinstance(listed, str) else listed, path)
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise Error(f"the hook's pattern `{pattern}` is not a Python regular expression: {error}") from None
    return lambda path: bool(compiled.search(path))
