"""test: does the code do the right thing?"""

from narness.api import AnyCheck, Checkpoint, Wanted, checks_in, hookimpl


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    return [Checkpoint("test", "Do the tests pass?", moments={"commit": "fast", "gate": "full"}, order=50)]


@hookimpl
def narness_checks(wanted: Wanted) -> list[AnyCheck]:
    return checks_in(__name__, wanted("test"))
