"""format: is the code in the fixed style?"""

from narness.api import Checkpoint, hookimpl


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Is the code in the fixed style?"
    return [
        Checkpoint("format", question, moments={"edit": "fast", "commit": "full", "gate": "full"}, order=10)
    ]
