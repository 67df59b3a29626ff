"""Python's type checkers."""

from narness_compile.python.mypy import Mypy
from narness_compile.python.pyright import Basedpyright, Pyright
from narness_compile.python.ty import Ty

CHECKS = [Mypy(), Basedpyright(), Pyright(), Ty()]
