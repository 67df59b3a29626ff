"""Reading tests by their syntax: a model, a comparison, and one reader for each language."""

from narness_test_discipline.reading.go import GoReader
from narness_test_discipline.reading.model import Assertion, Mark, Pair, Reader, Strictness, Test
from narness_test_discipline.reading.pairing import pair
from narness_test_discipline.reading.python import PythonReader
from narness_test_discipline.reading.rust import RustReader
from narness_test_discipline.reading.typescript import TypeScriptReader

__all__ = [
    "Assertion",
    "GoReader",
    "Mark",
    "Pair",
    "PythonReader",
    "Reader",
    "RustReader",
    "Strictness",
    "Test",
    "TypeScriptReader",
    "pair",
]
