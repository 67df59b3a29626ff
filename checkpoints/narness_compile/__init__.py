"""compile: does the code compile and type-check?"""

from narness.api import AnyCheck, Checkpoint, hookimpl
from narness_compile.conflicts import ConflictMarkers
from narness_compile.data_files import DataFiles


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Does the code compile and type-check?"
    return [
        Checkpoint("compile", question, moments={"edit": "fast", "commit": "full", "gate": "full"}, order=20)
    ]


@hookimpl
def narness_checks() -> list[AnyCheck]:
    return [ConflictMarkers(), DataFiles()]
