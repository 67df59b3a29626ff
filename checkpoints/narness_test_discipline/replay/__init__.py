"""Would the base's tests still pass on this source?"""

from narness_test_discipline.replay.check import Replay
from narness_test_discipline.replay.go import GoDialect
from narness_test_discipline.replay.python import PythonDialect
from narness_test_discipline.replay.rust import RustDialect
from narness_test_discipline.replay.typescript import TypeScriptDialect

__all__ = ["GoDialect", "PythonDialect", "Replay", "RustDialect", "TypeScriptDialect"]
