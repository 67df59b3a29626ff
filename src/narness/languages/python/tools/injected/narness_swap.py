"""Putting a mutant in place in a process that has imported the module already.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations
import __future__

import ast
import gc
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType


class Swapper:
    def __init__(self, sources: dict[str, bytes]) -> None:
        """Going through memory is slow, so it is done once, before the forks."""
        functions = (each for each in gc.get_objects() if type(each) is FunctionType)
        self.live = [each for each in functions if each.__code__.co_filename in sources]
        self.modules = {file: ast.parse(source).body for file, source in sources.items()}

    def changes(self, file: str, text: str, line: int) -> list[tuple[FunctionType, CodeType]]:
        """The live functions around a line, each with its mutated code. Only their statement is compiled."""
        body = self.modules[file]
        top = next(each for each in body if line <= (each.end_lineno or 0))
        first = min(each.lineno for each in (top, *getattr(top, "decorator_list", ())))
        futures = (
            each.names for each in body if isinstance(each, ast.ImportFrom) and each.module == "__future__"
        )
        flags = sum({getattr(__future__, name.name).compiler_flag for names in futures for name in names})
        part = "\n" * (first - 1) + "\n".join(text.split("\n")[first - 1 : top.end_lineno])
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            codes = {
                identity(each): each for each in inner(compile(part, file, "exec", flags, dont_inherit=True))
            }
        own = (
            each
            for each in self.live
            if each.__code__.co_filename == file and each.__code__.co_name != "<lambda>"
        )
        return [(each, codes[identity(each.__code__)]) for each in own if identity(each.__code__) in codes]


def identity(code: CodeType) -> tuple[str, int]:
    return code.co_name, code.co_firstlineno


def inner(code: CodeType) -> Iterator[CodeType]:
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield each
            yield from inner(each)
