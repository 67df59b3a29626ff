"""Hermes loads narness from its own environment, for all projects, so nothing is written to this one."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

import yaml

from narness.setup.changes import Run, Step, read
from narness.system import process
from narness.system.errors import Error

NAME, TITLE = "hermes", "Hermes"
ENABLE = ("plugins", "enable", "narness", "--no-allow-tool-override")
DISABLE = ("plugins", "disable", "narness")
# The program is a Python script, or a shell script that starts one.
INTERPRETER = re.compile(r"""(/[^\s"']*/bin)/(?:python[\d.]*|hermes)\b""")


def install(requirement: str) -> Iterator[Step]:
    hermes = program()
    if lack := missing_package(hermes, requirement):
        raise Error(f"Hermes's Python cannot import narness: run `{lack}`, and then this again")
    if not is_enabled():
        yield Run(hermes, ENABLE)
        yield "Hermes then runs narness in every project. Each person enables it on their own machine."


def uninstall() -> Iterator[Step]:
    if is_enabled():
        yield Run(program(), DISABLE)


def program() -> Path:
    if not (found := shutil.which(NAME)):
        raise Error("`hermes` is not on PATH: install Hermes, and run this again")
    return Path(found)


def is_enabled() -> bool:
    file = Path(os.environ.get("HERMES_HOME") or Path.home() / ".hermes", "config.yaml")
    try:
        plugins = (yaml.safe_load(read(file) or "") or {}).get("plugins") or {}
        return "narness" in (plugins.get("enabled") or ()) and "narness" not in (
            plugins.get("disabled") or ()
        )
    except (yaml.YAMLError, AttributeError, TypeError):
        raise Error(f"{file} is not a YAML mapping with lists under `plugins`: correct it") from None


def missing_package(hermes: Path, requirement: str | None) -> str | None:
    """The command that installs narness beside Hermes, if it is not there."""
    with hermes.open(errors="replace") as stream:
        folders = [*INTERPRETER.findall(stream.read(1000)), hermes.resolve().parent]
    if not (python := next((each for folder in folders if (each := Path(folder, "python")).exists()), None)):
        return None  # Hermes itself then says whether it finds the plugin
    if not process.run([python, "-I", "-c", "import narness"], python.parent, ok=None).code:
        return None
    wanted = requirement or "PATH_TO_A_CLONE_OF_NARNESS"
    has_pip = python.with_name("pip").exists()
    installer = (
        [str(python), "-m", "pip", "install"] if has_pip else ["uv", "pip", "install", "-p", str(python)]
    )
    return shlex.join([*installer, wanted])
