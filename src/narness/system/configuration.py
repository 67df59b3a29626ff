"""Where settings are written. A hook reads one table through this, without loading the gate."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from narness.system import places
from narness.system.errors import Error

OWN_FILE = "narness.toml"
SHARED_FILE = "pyproject.toml"
RULES_FOLDER = ".narness/rules"
SWITCHES = dict.fromkeys(("1", "on", "true", "yes"), True) | dict.fromkeys(("0", "off", "false", "no"), False)

T = TypeVar("T")
Reader = Callable[[str], bytes | None]
Table = dict[str, Any]


def candidates(root: str) -> dict[str, bytes]:
    """The content of each file that can configure a project, by name."""
    found = {name: _content(os.path.join(root, name)) for name in (OWN_FILE, SHARED_FILE)}
    return {name: content for name, content in found.items() if content is not None}


def is_settings(path: str) -> bool:
    """Whether a file in the repository can say what narness checks."""
    return path in (OWN_FILE, SHARED_FILE) or path.startswith(f"{RULES_FOLDER}/")


def find(read: Reader) -> tuple[str, Any]:
    """The file that holds the configuration, and its table."""
    from narness.system.files import parse_toml

    own, shared = read(OWN_FILE), read(SHARED_FILE)
    # A shared file that does not mention narness is none of its business, even if it is broken.
    embedded = None
    if shared and b"narness" in shared:
        embedded = parse_toml(shared, SHARED_FILE).get("tool", {}).get("narness")
    if own is not None and embedded is not None:
        raise Error(f"both {OWN_FILE} and [tool.narness] in {SHARED_FILE} configure narness: keep one")
    return (SHARED_FILE, embedded) if embedded is not None else (OWN_FILE, parse_toml(own or b"", OWN_FILE))


def section(root: str, name: str) -> tuple[str, Table]:
    """One table of a project's configuration, and its file. Nothing is parsed unless it may be there."""
    contents = candidates(root)
    if not any(
        name.encode() in content and (file == OWN_FILE or b"tool.narness" in content)
        for file, content in contents.items()
    ):
        return OWN_FILE, {}
    file, table = find(contents.get)
    return file, _part(table, name, file)


def settings(root: str, name: str, shape: type[T]) -> T:
    """One table of a project's configuration, in its shape."""
    file, table = section(root, name)
    return checked(shape, table, name, file)


def checked(shape: type[T], table: Table, name: str, file: str) -> T:
    from narness.system import schema

    try:
        return schema.load(shape, table, name)
    except Error as error:
        raise Error(f"{file}: {error}") from None


def user_file() -> str:
    return os.path.join(places.config_home(), "config.toml")


def section_of(file: str, name: str) -> Table:
    """One table of a file outside the project. Empty if there is no such file."""
    if (content := _content(file)) is None:
        return {}
    from narness.system.files import parse_toml

    table = parse_toml(content, file)
    if table.get("version", 1) != 1:
        raise Error(f"{file}: `version` is {table['version']!r}, and this narness reads 1: upgrade narness")
    return _part(table, name, file)


def switch(variable: str) -> bool | None:
    """An environment variable that turns something on or off. None if it is unset."""
    if not (value := os.environ.get(variable, "").strip().lower()):
        return None
    if value not in SWITCHES:
        raise Error(f"{variable} must be `on` or `off`, not `{value}`")
    return SWITCHES[value]


def is_killed(variable: str) -> bool:
    """A kill switch errs on the side of off: any value counts, but for one that says no."""
    return SWITCHES.get(os.environ.get(variable, "").strip().lower() or "0", True)


def _part(table: object, name: str, file: str) -> Table:
    part = table.get(name, {}) if isinstance(table, dict) else None
    if not isinstance(part, dict):
        raise Error(f"{file}: `{name}` must be a table")
    return part


def _content(path: str) -> bytes | None:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return None
    with open(path, "rb") as stream:
        return stream.read()
