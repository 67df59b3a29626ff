"""test-discipline: does the changed code have a test, and was no test weakened?"""

from narness.api import AnyCheck, Checkpoint, Wanted, checks_in, hookimpl
from narness_test_discipline.hooks import HooksKept
from narness_test_discipline.loosening import SettingsKept
from narness_test_discipline.pipelines import PipelinesKept


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Does the changed code have a test, and was no test weakened?"
    return [
        Checkpoint(
            "test-discipline", question, moments={"edit": "fast", "commit": "full", "gate": "full"}, order=70
        )
    ]


@hookimpl
def narness_checks(wanted: Wanted) -> list[AnyCheck]:
    return [*checks_in(__name__, wanted("test-discipline")), HooksKept(), SettingsKept(), PipelinesKept()]
