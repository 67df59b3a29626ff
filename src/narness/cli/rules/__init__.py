"""`narness rules`."""

import os
from pathlib import Path

from narness.cli.parser import Actions
from narness.cli.rules import deciding, importing, linking, looking, proposing, reviewing, writing
from narness.system import places


def main(argv: list[str]) -> int:
    actions = Actions("narness rules", "What a person corrects once becomes a team rule, then a check.")
    for group in (proposing, reviewing, deciding, looking, importing, writing, linking):
        group.register(actions)
    return actions.run(argv, root=Path(places.project_root(os.getcwd())))
