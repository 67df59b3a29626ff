"""format: is the code in the fixed style?"""

from narness.api import AnyCheck, Checkpoint, Wanted, checks_in, hookimpl


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Is the code in the fixed style?"
    return [
        Checkpoint("format", question, moments={"edit": "fast", "commit": "full", "gate": "full"}, order=10)
    ]


@hookimpl
def narness_checks(wanted: Wanted) -> list[AnyCheck]:
    return checks_in(__name__, wanted("format"))
