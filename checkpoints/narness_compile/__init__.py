"""compile: does the code compile and type-check?"""

from narness.api import Checkpoint, hookimpl


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Does the code compile and type-check?"
    return [
        Checkpoint("compile", question, moments={"edit": "fast", "commit": "full", "gate": "full"}, order=20)
    ]
