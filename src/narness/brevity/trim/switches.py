"""Whether to trim at all. A hook asks this before it loads the rest."""

from narness.system import configuration

SWITCH = "NARNESS_TRIM"
KILL_SWITCH = "NARNESS_NO_TRIM"


def is_killed() -> bool:
    return configuration.is_killed(KILL_SWITCH) or configuration.switch(SWITCH) is False


def is_on_in_hooks(root: str) -> bool:
    if is_killed():
        return False
    return bool(configuration.switch(SWITCH) or configuration.section(root, "trim")[1].get("enabled"))
