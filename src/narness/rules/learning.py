"""Whether narness learns from a person's prompts, and who decided that. Every prompt's hook asks."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from narness.rules import folders
from narness.system import configuration, places
from narness.system.errors import Error

if TYPE_CHECKING:
    from narness.system.state import State

KILL_SWITCH = "NARNESS_NO_LEARNING"
VARIABLE = "NARNESS_LEARNING"
CHOICE = "your choice"


class Decision(NamedTuple):
    on: bool
    source: str


def decide(root: str) -> Decision:
    for setting, source in _sources(root):
        if isinstance(setting, bool):
            return Decision(setting, source)
        if setting is not None:
            raise Error(f"{source}: `rules.learning` must be true or false, not {setting!r}")
    return Decision(False, "the default")


def choose(root: str, on: bool) -> None:
    with _choices(root).updating() as data:
        data["learning"] = on


def _sources(root: str) -> Iterator[tuple[object, str]]:
    """The strongest first."""
    yield False if configuration.is_killed(KILL_SWITCH) else None, f"the kill switch, {KILL_SWITCH}"
    yield configuration.switch(VARIABLE), f"the environment, {VARIABLE}"
    for whose, folder in (
        *(("organisation", f) for f in places.config_dirs()),
        ("user", places.config_home()),
    ):
        file = os.path.join(folder, "policy.toml")
        yield configuration.section_of(file, "rules").get("learning"), f"the {whose} policy, {file}"
    if folders.has_personal_state():
        yield _choices(root).read().get("learning"), CHOICE
    name, table = configuration.section(root, "rules")
    yield table.get("learning"), f"the project file, {name}"
    if folders.has_personal_state():
        from pathlib import Path

        from narness.rules import link

        if (linked := link.state(Path(root)).read()) and not linked["denied"]:
            yield linked["workspace"]["learning"], f"the workspace, {linked['workspace']['name']}"


def _choices(root: str) -> "State":
    from pathlib import Path

    from narness.system.state import State, of_project

    return State(of_project(Path(root)) / "choices.json", precious=True)
