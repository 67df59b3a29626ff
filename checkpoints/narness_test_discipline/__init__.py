"""test-discipline: does the changed code have a test, and was no test weakened?"""

from collections.abc import Iterator

from narness.api import AnyCheck, Checkpoint, Config, Wanted, hookimpl, installed_dialects
from narness_test_discipline.hooks import HooksKept
from narness_test_discipline.loosening import SettingsKept
from narness_test_discipline.options import DisciplineOptions
from narness_test_discipline.pipelines import PipelinesKept


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Does the changed code have a test, and was no test weakened?"
    return [
        Checkpoint(
            "test-discipline",
            question,
            DisciplineOptions,
            moments={"edit": "fast", "commit": "full", "gate": "full"},
            order=70,
        )
    ]


@hookimpl
def narness_checks(config: Config, wanted: Wanted) -> Iterator[AnyCheck]:
    for dialect in installed_dialects(wanted("test-discipline")):
        from narness_test_discipline import diff, untested
        from narness_test_discipline.gaming import Gaming
        from narness_test_discipline.mutation import Mutation
        from narness_test_discipline.replay.check import Replay

        if dialect.finder:
            yield untested.UntestedSource(dialect.reader.language, dialect.finder)
        yield from (diff.ReadDiff(dialect.reader), Replay(dialect), Mutation(dialect), Gaming(dialect))
    if any(command.names_tests for command in config.commands):
        from narness_test_discipline.replay import check, commands

        yield check.Replay(commands.CommandDialect())
    yield from (HooksKept(), SettingsKept(), PipelinesKept())
