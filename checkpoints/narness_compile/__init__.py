"""compile: does the code compile and type-check?"""

from narness.api import AnyCheck, Checkpoint, Wanted, checks_in, hookimpl


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Does the code compile and type-check?"
    return [
        Checkpoint("compile", question, moments={"edit": "fast", "commit": "full", "gate": "full"}, order=20)
    ]


@hookimpl
def narness_checks(wanted: Wanted) -> list[AnyCheck]:
    return checks_in(__name__, wanted("compile"))
