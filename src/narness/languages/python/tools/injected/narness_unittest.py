"""Runs a project's own command for unittest or Django, narrowed as narness asks, and reports on each test.

    python -m narness_unittest [-p PLUGIN]... (-m MODULE | SCRIPT) [ARGUMENT]...

Every such runner ends in `TestSuite.run`, so that is where it steps in. A plugin is a module with
`finish()`, and maybe `begin()`.
It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import os
import runpy
import sys
import traceback
import unittest
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from time import monotonic
from typing import Any

from narness_cases import LEFT_OUT, REQUEST, REUSED, describe, stale_copy, tier_of, write_report

OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSubTest": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}
ONLY = frozenset(REQUEST["only"])


class Recorder:
    def __init__(self) -> None:
        self.cases: dict[str, dict[str, Any]] = {}
        self.waiting: dict[str, Any] = {}  # the tests that are still to run, by id
        self.stopped = ""
        self.started = monotonic()
        self.is_running = False

    def run(self, original: Callable[..., Any], suite: Any, result: Any, *args: Any, **kwargs: Any) -> Any:
        if self.is_running:  # a part of the suite, or one that a test made
            return original(suite, result, *args, **kwargs)
        self.stopped = self.stopped or stale_copy()
        self.waiting.update((test.id(), test) for test in narrowed(suite))
        result.failfast = False
        for name in OUTCOMES:
            setattr(result, name, partial(self.note, name, getattr(result, name)))
        self.is_running = True
        try:
            return original(suite, result, *args, **kwargs)
        finally:
            self.is_running = False

    def note(self, name: str, original: Callable[..., None], test: Any, *details: Any) -> None:
        outcome = OUTCOMES[name]
        error = details[-1][1] if outcome == "failed" and details and details[-1] else None
        if name != "addSubTest" or error:
            test = getattr(test, "test_case", test)  # a skipped subtest stands for its test
            for each in self.tests_behind(test):
                self.record(each, outcome, error, details[0] if name == "addSubTest" else None)
        original(test, *details)

    def tests_behind(self, test: Any) -> list[Any]:
        """A fixture of a class or a module reports as `setUpClass (shop.tests.Prices)`, for its tests."""
        if isinstance(test, unittest.TestCase):
            return [test]
        start = test.id().partition("(")[2].rstrip(")") + "."
        waiting = [each for name, each in self.waiting.items() if name.startswith(start)]
        return waiting or [each["test"] for name, each in self.cases.items() if name.startswith(start)][-1:]

    def record(self, test: Any, outcome: str, error: BaseException | None, subtest: Any) -> None:
        self.waiting.pop(test.id(), None)
        seconds, self.started = monotonic() - self.started, monotonic()
        if self.cases.get(test.id(), {}).get("outcome") == "failed":  # the first failure is the cause
            return
        file, line = place_of(test)
        case = {"test": test, "id": test.id(), "file": file, "line": line, "seconds": seconds}
        case.update(outcome=outcome, message="", name=f"{type(test).__name__}::{test._testMethodName}")
        if hasattr(test, "narness_error"):
            case.update(
                id=test._testMethodName, name="", outcome="broken", **describe(test.narness_error, file)
            )
        elif error:
            case.update(describe(error, file))
            if subtest:
                case["message"] += f"in the subtest {subtest.id()[len(test.id()) :].strip()}"
        elif outcome == "failed":
            case["message"] = "it passed, though it is marked as an expected failure"
        self.cases[test.id()] = case

    def crashed(self, error: BaseException, script: str) -> None:
        """What ends a run before its first test, such as Django's system checks, breaks all of them."""
        cause = error.__context__ or error if isinstance(error, SystemExit) else error
        if self.cases or self.waiting or isinstance(cause, SystemExit):
            return
        file = next(iter(own_files(cause)), script)
        case = {"id": "", "name": "", "file": file, "line": 1, "outcome": "broken", **describe(cause, file)}
        self.cases[""] = case

    def write(self) -> None:
        cases = [{key: value for key, value in each.items() if key != "test"} for each in self.cases.values()]
        write_report(cases, self.stopped, len(self.waiting))


def narrowed(suite: Any) -> Iterator[Any]:
    """Take the tests that were not asked for out of a suite, and give the others."""
    suite._tests = [each for each in suite if isinstance(each, unittest.BaseTestSuite) or is_wanted(each)]
    for each in suite:
        yield from narrowed(each) if isinstance(each, unittest.BaseTestSuite) else [each]


def is_wanted(test: Any) -> bool:
    file, _ = place_of(test)
    if file in LEFT_OUT or (file, test.id()) in REUSED or (ONLY and test.id() not in ONLY):
        return False
    method = getattr(test, test._testMethodName, None)
    tags = [*getattr(method, "tags", ()), *getattr(test, "tags", ())] if REQUEST["tier"] else []  # Django's
    return not REQUEST["tier"] or hasattr(test, "narness_error") or tier_of(file, tags) == REQUEST["tier"]


def place_of(test: Any) -> tuple[str, int]:
    if hasattr(test, "narness_error"):
        module = os.sep + test._testMethodName.replace(".", os.sep)
        files = own_files(test.narness_error)
        own = (each for each in files if each.endswith((f"{module}.py", f"{module}/__init__.py")))
        return next(own, None) or next(iter(files), REQUEST["folder"]), 1
    if doctest := getattr(test, "_dt_test", None):
        return os.path.abspath(doctest.filename or "."), (doctest.lineno or 0) + 1
    function: Any = getattr(test, "_testFunc", None)
    module = sys.modules.get((function or type(test)).__module__)
    file = os.path.abspath(getattr(module, "__file__", None) or ".")
    code = getattr(function or getattr(test, test._testMethodName, None), "__code__", None)
    return file, code.co_firstlineno if code and code.co_filename == file else 1


def own_files(error: BaseException) -> list[str]:
    """The project's files that led to an error, the outermost first."""
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    files += [error.filename] if isinstance(error, SyntaxError) and error.filename else []
    found = (os.path.abspath(each) for each in files if not each.startswith("<"))
    return [each for each in found if each.startswith(REQUEST["folder"]) and "-packages/" not in each]


def keep_import_errors() -> None:
    """unittest turns a module that fails to import into a test, which holds the error only as text."""
    loader: Any = unittest.loader
    original = loader._make_failed_test

    def make_failed_test(name: str, error: Exception, *args: Any) -> Any:
        suite, message = original(name, error, *args)
        next(iter(suite)).narness_error = sys.exc_info()[1] or error
        return suite, message

    loader._make_failed_test = make_failed_test


def start(words: list[str]) -> None:
    if words[0] == "-m":
        sys.argv = words[1:]
        runpy.run_module(words[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = words
        sys.path[0] = os.path.dirname(os.path.abspath(words[0]))
        runpy.run_path(os.path.abspath(words[0]), run_name="__main__")


def main(words: list[str]) -> None:
    plugins = [import_module("narness_reads")]
    if REQUEST["record"]:
        plugins.append(import_module("narness_unittest_uses"))
    while words[0] == "-p":
        plugins.append(import_module(words[1]))
        words = words[2:]
    for plugin in plugins:
        getattr(plugin, "begin", bool)()
    recorder, original = Recorder(), unittest.TestSuite.run
    suites: Any = unittest.TestSuite
    suites.run = lambda *args, **kwargs: recorder.run(original, *args, **kwargs)
    keep_import_errors()
    script, process = REQUEST["folder"] if words[0] == "-m" else os.path.abspath(words[0]), os.getpid()
    try:
        start(words)
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            recorder.crashed(error, script)
        raise
    finally:
        if os.getpid() == process:  # a test may have forked
            recorder.write()
            for plugin in reversed(plugins):
                plugin.finish()


if __name__ == "__main__":
    main(sys.argv[1:])
