"""test: does the code do the right thing?"""

from narness.api import AnyCheck, Checkpoint, hookimpl
from narness_test.go import GoTest
from narness_test.python import Pytest
from narness_test.rust import CargoTest, Nextest
from narness_test.typescript import Jest, Vitest


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    return [Checkpoint("test", "Do the tests pass?", moments={"commit": "fast", "gate": "full"}, order=50)]


@hookimpl
def narness_checks() -> list[AnyCheck]:
    return [Pytest(), Nextest(), CargoTest(), GoTest(), Vitest(), Jest()]
