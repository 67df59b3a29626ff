"""Simple tools as data, in one small file each."""

from narness.api import AnyCheck, Config, hookimpl
from narness.catalogue.shellcheck import SHELLCHECK

TOOLS = (SHELLCHECK,)


@hookimpl
def narness_checks(config: Config) -> list[AnyCheck]:
    """A project's own command for the same program takes a tool's place."""
    own = {word for command in config.commands for word in (command.id, *command.run)}
    return [each for each in TOOLS if each.tool not in own]
