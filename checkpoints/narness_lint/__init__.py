"""lint: is the code badly written?"""

from narness.api import Checkpoint, hookimpl


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Is the code free of what a linter objects to?"
    return [
        Checkpoint("lint", question, moments={"edit": "fast", "commit": "full", "gate": "full"}, order=30)
    ]
