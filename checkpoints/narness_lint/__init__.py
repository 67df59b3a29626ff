"""lint: is the code badly written?"""

from narness.api import AnyCheck, Checkpoint, Wanted, checks_in, hookimpl


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Is the code free of what a linter objects to?"
    return [
        Checkpoint("lint", question, moments={"edit": "fast", "commit": "full", "gate": "full"}, order=30)
    ]


@hookimpl
def narness_checks(wanted: Wanted) -> list[AnyCheck]:
    return checks_in(__name__, wanted("lint"))
