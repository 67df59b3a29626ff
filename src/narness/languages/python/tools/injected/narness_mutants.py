"""A plugin of pytest or of `narness_unittest` that tries mutants in place of running the tests.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import traceback
import unittest
from collections.abc import Iterator, Sequence
from typing import Any

from narness_forks import REQUEST, Forks

NUMBERS = {(file, id.partition("::")[2] or id): number for number, (file, id) in enumerate(REQUEST["tests"])}
BY_ID = {id: number for number, (_, id) in enumerate(REQUEST["tests"])}

failures: list[str] = []


def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> None:
    if hasattr(early_config.known_args_namespace, "numprocesses"):
        args.append("-n0")


def pytest_runtest_logreport(report: Any) -> None:
    if report.failed:
        failures.append(getattr(report, "narness", {}).get("message") or report.longreprtext or "failed")


def pytest_runtestloop(session: Any) -> bool:
    def run(items: Sequence[Any]) -> Iterator[str | None]:
        try:
            for item, following in zip(items, [*items[1:], None]):  # noqa: B905
                item.repr_failure = lambda *args, **options: ""  # drawing one takes longer than most tests
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
                yield next(iter(failures), None)
                if failures:
                    break
        finally:
            session._setupstate.teardown_exact(None)

    names = {
        (str(getattr(item, "path", None) or item.fspath), item.nodeid.partition("::")[2]): item
        for item in session.items
    }
    Forks({NUMBERS[name]: item for name, item in names.items() if name in NUMBERS}, run).try_all()
    return True


def run_suite(suite: Any, result: Any, *args: Any) -> Any:
    def flat(tests: Any) -> Iterator[Any]:
        for each in tests:
            yield from flat(each) if isinstance(each, unittest.BaseTestSuite) else [each]

    def run(tests: Sequence[Any]) -> Iterator[str | None]:
        suites.run = plain_run
        own: Any = unittest.TestResult()
        own._exc_info_to_string = lambda error, test: "".join(traceback.format_exception_only(*error[:2]))
        own._testRunEntered = True  # so that a class's fixtures last from one test to the next
        for test in tests:
            plain_run(unittest.TestSuite([test]), own)
            yield next((message for _, message in (*own.failures, *own.errors)), None)
            if own.failures or own.errors:
                break
        own._testRunEntered = False
        plain_run(unittest.TestSuite(), own)

    Forks({BY_ID[test.id()]: test for test in flat(suite) if test.id() in BY_ID}, run).try_all()
    return result


def begin() -> None:
    suites.run = run_suite


def finish() -> None:
    pass


suites: Any = unittest.TestSuite
plain_run = suites.run
