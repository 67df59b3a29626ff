"""Python's type checkers."""

from narness_compile.python.mypy import Mypy
from narness_compile.python.pyright import Pyright
from narness_compile.python.ty import Ty

CHECKS = [Mypy(), Pyright(), Ty()]
