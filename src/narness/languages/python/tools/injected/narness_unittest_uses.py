"""A plugin of `narness_unittest` that tells `narness_uses` which test or class is running.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import unittest
from typing import Any

from narness_uses import start, uses

scopes: list[Any] = []


def start_test(test: Any) -> None:
    """A suite calls this before each test's fixtures. The test before it has ended by then."""
    end_test()
    used = uses.tests.setdefault(test.id(), set())
    scopes.append(uses.owning(used))
    uses.is_testing = True


def end_test() -> None:
    while scopes:
        uses.end_test(scopes.pop())


def around_fixture(name: str) -> None:
    plain = getattr(unittest.TestSuite, name)

    def wrapper(suite: Any, test: Any, result: Any) -> None:
        if name == "_handleModuleFixture":
            start_test(test)
        kind = type(test)
        shared = uses.fixtures[kind.__module__ if name == "_handleModuleFixture" else repr(kind)]
        scope = uses.owning(shared)
        try:
            plain(suite, test, result)
        finally:
            scope.end()
            uses.seen.update(shared)

    setattr(unittest.TestSuite, name, wrapper)


def finish() -> None:
    end_test()
    uses.finish()


start()
around_fixture("_handleModuleFixture")
around_fixture("_handleClassSetUp")
