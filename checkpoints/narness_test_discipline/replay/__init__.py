"""Would the base's tests still pass on this source?"""

from narness_test_discipline.replay.check import Replay
from narness_test_discipline.replay.python import PythonDialect
from narness_test_discipline.replay.rust import RustDialect

__all__ = ["PythonDialect", "Replay", "RustDialect"]
