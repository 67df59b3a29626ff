"""A pytest plugin that narrows a run as narness asks, and writes down what became of each test.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import io
import os
import re
from collections.abc import Generator, Iterable
from typing import Any

import pytest
from narness_cases import LEFT_OUT, REQUEST, REUSED, describe, stale_copy, tier_of, write_report

pytest_plugins = ["narness_reads", *(["narness_pytest_uses"] if REQUEST["record"] else [])]

OUTPUT_MB = 256
# Options that would run part of the suite, wait for a person, or write a report into the tree.
TURNED_OFF = ("lf", "stepwise", "stepwise_skip", "testmon", "usepdb", "looponfail", "xmlpath", "htmlpath")


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    early_config.known_args_namespace.cov_source = []  # idles pytest-cov: coverage is another checkpoint
    outcome = yield
    failure = outcome.excinfo[1] if outcome.excinfo else None
    if failure and failure.__cause__ and type(failure).__name__ == "ConftestImportFailure":
        file = str(failure.path)
        write_report([{"id": "", "file": file, "outcome": "broken", **describe(failure.__cause__, file)}])


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> None:
    for name in TURNED_OFF:
        if hasattr(config.option, name):
            setattr(config.option, name, None)
    if tier := REQUEST["tier"]:  # asking for a tier overrides a default that leaves it out
        config.option.markexpr = re.sub(rf"\bnot {tier}\b", f"({tier} or not {tier})", config.option.markexpr)
    limit_captured_output()
    # Not `-o cache_dir`, which is an unknown setting where a project turns the cache off.
    config._inicache["cache_dir"] = REQUEST["cache"]
    if not hasattr(config, "workerinput"):  # xdist's workers report to their controller
        config.pluginmanager.register(Recorder(config))


@pytest.hookimpl(hookwrapper=True)
def pytest_pycollect_makemodule() -> Generator[None, Any, None]:
    outcome = yield
    module = None if outcome.excinfo else outcome.get_result()
    if module and file_of(module) in LEFT_OUT:
        module.collect = list  # so it is never imported


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    if problem := stale_copy():
        pytest.exit(problem)
    if only := set(REQUEST["only"]):
        items[:] = [item for item in items if item.nodeid in only]
    items[:] = [item for item in items if not (REUSED and name_of(item) in REUSED)]
    if REQUEST["tier"]:
        items[:] = [item for item in items if tier_of(file_of(item), marks_of(item)) == REQUEST["tier"]]
    if first := set(REQUEST["first"]):
        # Whole files move, since a test may rely on those before it in its file.
        items.sort(key=lambda item: file_of(item) not in first)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    report = (yield).get_result()
    file = file_of(item)
    report.narness = {"file": file, "line": (item.location[1] or 0) + 1}
    if report.failed and call.excinfo and (hasattr(report.longrepr, "reprcrash") or not report.longrepr):
        report.narness.update(describe(call.excinfo.value, file))


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    report = (yield).get_result()
    file = file_of(collector)
    report.narness = {"file": file}
    if report.failed and (call := getattr(report, "call", None)):
        error = call.excinfo.value
        is_wrapped = (
            isinstance(error, collector.CollectError) or type(error).__name__ == "ConftestImportFailure"
        )
        file = str(getattr(error, "path", file)) if is_wrapped else file
        report.narness = {"file": file, **describe((error.__cause__ or error) if is_wrapped else error, file)}


class Recorder:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.cases: dict[str, dict[str, Any]] = {}
        self.unfinished: set[str] = set()
        self.stopped = ""

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.unfinished.update(item.nodeid for item in session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Iterable[str]) -> None:
        self.unfinished.update(set(ids) - set(self.cases))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.record(report, "broken" if report.failed else "skipped")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed or report.skipped or (report.passed and report.when == "call"):
            self.unfinished.discard(report.nodeid)
            self.record(report, report.outcome)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.stopped = str(excinfo.value) or excinfo.typename

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.stopped = excinfo.exconly()

    def pytest_sessionfinish(self) -> None:
        write_report(list(self.cases.values()), self.stopped, len(self.unfinished))

    def record(self, report: pytest.TestReport | pytest.CollectReport, outcome: str) -> None:
        if self.cases.get(report.nodeid, {}).get("outcome") != "failed":  # the first failure is the cause
            self.cases[report.nodeid] = {
                "id": report.nodeid,
                "file": str(self.config.rootpath / report.nodeid.partition("::")[0]),
                "outcome": outcome,
                "line": 1,
                "seconds": getattr(report, "duration", 0),
                "message": report.longreprtext if report.failed else "",
                **getattr(report, "narness", {}),
            }


def limit_captured_output() -> None:
    """narness watches the files that pytest captures output in. `capsys` keeps it in memory."""
    from _pytest import capture

    def write(stream: Any, text: str) -> int:
        if stream.buffer.tell() > OUTPUT_MB << 20:
            write_report([], f"a test printed more than the limit of {OUTPUT_MB} MB")
            os._exit(1)  # the test might catch an exception
        return io.TextIOWrapper.write(stream, text)

    kind: Any = capture.CaptureIO
    kind.write = write


def file_of(node: Any) -> str:
    return str(getattr(node, "path", None) or node.fspath)  # pytest 6 has only the latter


def name_of(item: pytest.Item) -> tuple[str, str]:
    return file_of(item), item.nodeid.partition("::")[2]


def marks_of(item: pytest.Item) -> list[str]:
    return [marker.name for marker in item.iter_markers()]
