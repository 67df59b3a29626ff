"""A pytest plugin that tells `narness_uses` which test, fixture or test file is running.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest
from narness_uses import path_of, start, uses

start()


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: Any) -> Generator[None, Any, None]:
    is_folder = collector.getparent(pytest.File) is None or type(collector).__name__ == "Package"
    path = None if is_folder else path_of(str(getattr(collector, "path", None) or collector.fspath))
    used: set[str] = set()
    scope = uses.owning(used) if path else None
    yield
    if scope and path:
        scope.end()
        # Another test file that it imported will not be run again when its own turn comes.
        for each in ({use for use in used if use.endswith(".py")} - uses.followed) | {path}:
            uses.imports[each] |= used


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any) -> Generator[None, Any, None]:
    scope = uses.owning(uses.fixtures[fixturedef.argname]) if fixturedef.scope != "function" else None
    yield
    if scope:
        scope.end()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item: Any) -> Generator[None, Any, None]:
    used = uses.tests.setdefault(item.nodeid, set())
    scope, uses.is_testing = uses.owning(used), True
    yield
    uses.end_test(scope)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item: Any) -> None:
    # The request also knows the fixtures that were asked for by a call.
    for name in getattr(getattr(item, "_request", None) or item, "fixturenames", ()):
        uses.seen.update(uses.fixtures.get(name, ()))


@pytest.hookimpl(tryfirst=True)
def pytest_sessionfinish(session: pytest.Session) -> None:
    if not session.config.pluginmanager.hasplugin("dsession"):  # xdist's workers answer for it
        uses.finish()
