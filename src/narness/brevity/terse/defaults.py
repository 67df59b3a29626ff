"""Writing a default into a configuration file, which keeps its comments and its layout."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit

from narness.system import configuration, files
from narness.system.errors import Error


def file_for(root: str | None) -> Path:
    """The project's, or with no root the person's."""
    if root is None:
        return Path(configuration.user_file())
    return Path(root, configuration.find(configuration.candidates(root).get)[0])


def save(file: Path, values: Mapping[Sequence[str], object]) -> None:
    """Each value goes to its path of keys under `[terse]`."""
    if file.is_symlink():
        raise Error(
            f"{file} is a symbolic link, which narness does not write through: edit `[terse]` yourself"
        )
    before = files.read_bytes(file) if file.exists() else b"version = 1\n"
    files.parse_toml(before, str(file))
    document = tomlkit.parse(before.decode("utf-8-sig"))
    top = ("tool", "narness") if file.name == configuration.SHARED_FILE else ()
    for path, value in values.items():
        table: Any = document
        for key in (*top, "terse", *path[:-1]):
            table = table.setdefault(key, {})
        table[path[-1]] = value
    is_new_and_own = not file.exists() and str(file) == configuration.user_file()
    with files.writing(file):
        files.rewrite(file, document.as_string().encode(), mode=0o600 if is_new_and_own else None)
