"""Where rules are kept. A hook asks this before it imports anything else of rules."""

import os

from narness.system import configuration, places

SHARED = configuration.RULES_FOLDER  # in the repository


def might_hold_rules(root: str) -> bool:
    """False for nearly everyone who does not use rules or memory. A wrong yes only costs time."""
    return os.path.isdir(os.path.join(root, SHARED)) or has_personal_state()


def has_personal_state() -> bool:
    return os.path.isdir(os.path.join(places.state_home(), "projects"))
