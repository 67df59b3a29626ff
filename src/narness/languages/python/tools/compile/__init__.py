"""Python's type checkers."""

from narness.languages.python.tools.compile.mypy import Mypy
from narness.languages.python.tools.compile.pyright import Basedpyright, Pyright
from narness.languages.python.tools.compile.ty import Ty

CHECKS = [Mypy(), Basedpyright(), Pyright(), Ty()]
