"""Finding the copy of a tool that has the version which the project asks for."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from narness.api import Error, Supervisor, digest, hook_environments, run_program
from narness.languages.python.installation import PROBE_SECONDS
from narness.languages.python.pins import Pin
from narness.languages.python.user_folders import xdg


class Copy(NamedTuple):
    program: Path | None  # of another version, if `lack` says so
    pin: Pin | None = None
    lack: str = ""  # what is wrong
    remedy: str = ""  # the command that mends it


class Download(NamedTuple):
    """An environment for `narness init` to make."""

    folder: Path
    requirements: tuple[str, ...]
    source: str  # the file that asks for it

    @property
    def receipt(self) -> Path:
        """It is written last."""
        return self.folder / "narness-receipt.txt"


def download(pin: Pin) -> Download | None:
    """None where the version is unknown, or the project's package manager is the one to install it."""
    if pin.is_dependency or not pin.specifiers:
        return None
    requirements = tuple(dict.fromkeys([pin.requirement, *(pin.hook.dependencies if pin.hook else ())]))
    folder = xdg("data") / "narness/tools" / f"{pin.tool}-{digest(requirements)[:16]}"
    return Download(folder, requirements, pin.source)


def matching(pin: Pin, usual: Iterable[Path]) -> Path | None:
    """`usual` are the copies that would serve if nothing were pinned."""
    environments = list(hook_environments(pin.hook)) if pin.hook else []
    if (fetched := download(pin)) and fetched.receipt.exists():
        environments.append(fetched.folder)
    for environment in environments:
        program = environment / "bin" / pin.tool
        if program.is_file() and (environment / "bin/python").exists():  # its Python may have been removed
            return program
    # Another copy would lack the hook's plugins.
    if not pin.specifiers or (pin.tool == "flake8" and pin.hook and pin.hook.dependencies):
        return None
    return next((each for each in usual if (found := version(each)) and pin.allows(found)), None)


def version(program: Path) -> str | None:
    """Read from the record of its installation, since starting it can take half a second."""
    pattern = f"lib/python*/site-packages/{program.name}-[0-9]*.dist-info"
    if len(records := {each.stem for each in program.resolve().parent.parent.glob(pattern)}) == 1:
        return records.pop().partition("-")[2]
    try:
        said = run_program([program, "--version"], program.parent, supervisor=Supervisor(PROBE_SECONDS))
    except Error:
        return None
    found = re.search(r"\d+\.\d[\w.]*", said.stdout)
    return found[0] if found else None
