from narness.languages.python.tools.test.pytest_runner import Pytest
from narness.languages.python.tools.test.unittest_runner import Unittest

CHECKS = [Pytest(), Unittest()]
