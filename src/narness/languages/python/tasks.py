"""The commands that a project's workflows and task runners run, Python's own runners included."""

import ast
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from narness.api import (
    NEUTRAL_ARGUMENTS,
    Error,
    Invocation,
    Project,
    invocations,
    invocations_in,
    is_task_file,
    join,
    parse_toml,
    read_script,
)

# pyproject.toml holds the tasks of tox, poe, Hatch, PDM, pixi and taskipy.
FILES = ("tox.ini", "tox.toml", "setup.cfg", "noxfile.py", "pyproject.toml", "pixi.toml", "Pipfile")
FACTORS = re.compile(r"^\s*[\w{},!.-]+: +")  # what makes a line of tox.ini hold for some environments only
PLACEHOLDER = re.compile(r"(?<!\$)\{([^{}]*)\}")


def commands(project: Project, mentioning: str) -> list[Invocation]:
    """Those of the files in which a regex is found."""
    return [*own_commands(project, mentioning), *invocations(project, mentioning)]


def own_commands(project: Project, mentioning: str) -> Iterator[Invocation]:
    for path in project.nearest(FILES):
        if re.search(mentioning, text := project.tree.text(path)):
            yield from commands_in(path, text)


def holds_commands(path: str) -> bool:
    return posixpath.basename(path) in FILES or is_task_file(path)


def commands_in(path: str, text: str) -> list[Invocation]:
    """Those of one version of a file. Its own runner says what is wrong with one that does not parse."""
    return list(_parsed(path, text)) if posixpath.basename(path) in FILES else invocations_in(path, text)


@lru_cache(maxsize=32)  # each tool asks, and a warm process asks at each edit
def _parsed(path: str, text: str) -> list[Invocation]:
    import configparser

    name = posixpath.basename(path)
    with suppress(configparser.Error, Error, SyntaxError, ValueError):
        if name == "noxfile.py":
            return list(_nox(path, text))
        if name.endswith((".ini", ".cfg")):
            return list(_tox(path, text))
        table = parse_toml(text.encode(), path)
        return list(_tasks(path, table.get("tool", {}) if name == "pyproject.toml" else table))
    return []


def running(project: Project, command: str) -> str | None:
    """The first file that runs a command with no settings of its own, which narness would not apply."""
    start = tuple(command.split())
    calls = [
        each
        for each in commands(project, r"\W+".join(start))
        if (each.program, *each.words[1 : len(start)]) == start
    ]
    options = {word for each in calls for word in each.words if word.startswith("-")}
    return calls[0].source if calls and NEUTRAL_ARGUMENTS.issuperset(options) else None


def _tox(path: str, text: str) -> Iterator[Invocation]:
    import configparser

    file = configparser.ConfigParser(interpolation=None, strict=False)
    file.read_string(text)

    def value(section: str, *keys: str) -> str:
        own = (file.get(each, key, fallback=None) for each in (section, "testenv") for key in keys)
        written = next((each for each in own if each is not None), "")
        written = re.sub(r"\{\[(.+?)\](\w+)\}", lambda found: file.get(*found.groups(), fallback=""), written)
        return written.replace("\\\n", " ")

    for section in file.sections():
        if section.startswith("testenv") and file.has_option(section, "commands"):
            lines = (
                _filled(path, line).partition("=") for line in value(section, "setenv", "set_env").split("\n")
            )
            variables = {name.strip(): each.strip() for name, _, each in lines if name.strip().isidentifier()}
            script = "\n".join(
                FACTORS.sub("", line).lstrip(" -") for line in value(section, "commands").split("\n")
            )
            folder = join(
                posixpath.dirname(path),
                re.sub(r"^\{tox(inidir|_root)\}", ".", value(section, "changedir", "change_dir")),
            )
            yield from read_script(path, _filled(path, script), variables, folder)


def _filled(path: str, text: str) -> str:
    """With the placeholders of tox, Hatch and PDM as they are when no argument is given."""
    root = join(Invocation.ROOT, posixpath.dirname(path))
    known = dict.fromkeys(("toxinidir", "tox_root", "root"), root) | {"/": "/", ":": ":"}
    known |= dict.fromkeys(("envpython", "env_python", "basepython"), "python")
    known |= dict.fromkeys(("envbindir", "env_bin_dir"), "bin")

    def value(found: re.Match[str]) -> str:
        name, _, rest = found[1].partition(":")
        if name in ("posargs", "args", "tty"):
            return "" if name == "tty" else rest
        if name == "env" and ":" in rest:
            return rest.partition(":")[2]
        return known.get(found[1], "$UNKNOWN").replace(Invocation.ROOT, "\0")

    while PLACEHOLDER.search(text):  # the innermost first
        text = PLACEHOLDER.sub(value, text)
    return text.replace("\0", Invocation.ROOT)


def _nox(path: str, text: str) -> Iterator[Invocation]:
    def word(node: ast.expr | None) -> str:
        return str(node.value) if isinstance(node, ast.Constant) else Invocation.UNKNOWN

    for function in (each for each in ast.parse(text).body if isinstance(each, ast.FunctionDef)):
        variables: dict[str, str] = {}
        for node in ast.walk(function):
            match node:
                case ast.Assign([ast.Subscript(ast.Attribute(attr="env"), name)], value):
                    variables[word(name)] = word(value)
        for node in ast.walk(function):
            match node:
                case ast.Call(ast.Attribute(attr="run"), arguments, keywords):
                    words = [word(each) for each in arguments if not isinstance(each, ast.Starred)]
                    tables = (each.value for each in keywords if isinstance(each.value, ast.Dict))
                    own = {
                        word(k): word(v)
                        for each in tables
                        for k, v in zip(each.keys, each.values, strict=True)
                    }
                    yield from read_script(
                        path, shlex.join(words), variables | own, posixpath.dirname(path) or "."
                    )


def _tasks(path: str, table: Mapping[str, Any]) -> Iterator[Invocation]:
    """Task runners agree on the shape: a table of commands, with a table of variables beside or inside it."""
    shared = _variables(path, table)
    for key, value in table.items():
        if key in ("tasks", "scripts") and isinstance(value, dict):
            for task in value.values():
                own = task if isinstance(task, dict) else {"cmd": task}
                script = own.get("cmd") or own.get("shell") or ""
                # In a task's table a list is one command's words, and elsewhere it is several commands.
                separator = " " if isinstance(task, dict) else "\n"
                script = separator.join(map(str, script)) if isinstance(script, list) else str(script)
                yield from _read(path, script, shared | _variables(path, own))
        elif key == "commands" and isinstance(value, list):  # tox's
            for words in (each for each in value if isinstance(each, list)):
                flat = (
                    w
                    for each in words
                    for w in (each.get("default", ()) if isinstance(each, dict) else [each])
                )
                yield from _read(path, shlex.join(map(str, flat)), shared)
        elif key == "legacy_tox_ini":
            yield from _tox(path, str(value))
        elif isinstance(value, dict) and key != "poetry":  # its scripts are entry points
            yield from _tasks(path, value)


def _variables(path: str, table: Mapping[str, Any]) -> dict[str, str]:
    tables = (table[key] for key in ("env", "env-vars", "set_env") if isinstance(table.get(key), dict))
    return {name: _filled(path, v) for each in tables for name, v in each.items() if isinstance(v, str)}


def _read(path: str, script: str, variables: Mapping[str, str]) -> Iterator[Invocation]:
    return read_script(path, _filled(path, script), variables, posixpath.dirname(path) or ".")
