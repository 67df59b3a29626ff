"""test: does the code do the right thing?"""

from narness.api import Checkpoint, hookimpl


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    return [Checkpoint("test", "Do the tests pass?", moments={"commit": "fast", "gate": "full"}, order=50)]
