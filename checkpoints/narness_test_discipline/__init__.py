"""test-discipline: does the changed code have a test, and was no test weakened?"""

from narness.api import AnyCheck, Checkpoint, hookimpl
from narness_test_discipline.diff import ReadDiff
from narness_test_discipline.go import GoTests
from narness_test_discipline.hooks import HooksKept
from narness_test_discipline.loosening import SettingsKept
from narness_test_discipline.python import PythonTests
from narness_test_discipline.reading import GoReader, PythonReader, RustReader, TypeScriptReader
from narness_test_discipline.replay import GoDialect, PythonDialect, Replay, RustDialect, TypeScriptDialect
from narness_test_discipline.rust import RustTests
from narness_test_discipline.typescript import TypeScriptTests
from narness_test_discipline.untested import UntestedSource


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Does the changed code have a test, and was no test weakened?"
    return [
        Checkpoint(
            "test-discipline", question, moments={"edit": "fast", "commit": "full", "gate": "full"}, order=70
        )
    ]


@hookimpl
def narness_checks() -> list[AnyCheck]:
    return [
        UntestedSource("python", PythonTests()),
        UntestedSource("rust", RustTests()),
        UntestedSource("go", GoTests()),
        UntestedSource("typescript", TypeScriptTests()),
        ReadDiff(PythonReader()),
        ReadDiff(RustReader()),
        ReadDiff(TypeScriptReader()),
        ReadDiff(GoReader()),
        Replay(PythonDialect()),
        Replay(RustDialect()),
        Replay(TypeScriptDialect()),
        Replay(GoDialect()),
        HooksKept(),
        SettingsKept(),
    ]
