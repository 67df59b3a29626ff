"""A plugin that starts coverage.py as it is imported, which is before any of the project's code.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import json
import os
import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import coverage

REQUEST = json.loads(Path(os.environ["NARNESS_COVERAGE"]).read_text())
# With these, other processes add their data, or the project has chosen how to measure.
SPECIAL = ("parallel", "patch", "concurrency", "plugins", "dynamic_context", "core", "timid")
# A project that turns warnings into errors would fail on these, which a part of the suite often causes.
WARNINGS = [
    "no-data-collected",
    "module-not-imported",
    "module-not-measured",
    "already-imported",
    "no-sysmon",
]


def configured() -> tuple[Any, bool]:
    """The meter, and whether it is free to find the changed files' lines in the cheapest way."""
    settings = REQUEST["settings"] or False
    own = coverage.Coverage(config_file=settings).config
    meter: Any = coverage.Coverage(
        config_file=settings, source=REQUEST["source"], branch=REQUEST["branch"], data_suffix=True
    )
    meter.set_option("run:disable_warnings", WARNINGS)
    if not REQUEST["only_changed"]:
        return meter, False
    vars(meter.config).update(source=None, source_pkgs=[], source_dirs=[])
    meter.set_option("run:include", [re.sub(r"[][*]", "?", file) for file in REQUEST["changed"]] or ["/"])
    if "COVERAGE_CORE" in os.environ or any(getattr(own, name, None) for name in SPECIAL):
        return meter, False
    meter.set_option("run:branch", False)
    return meter, True


def start() -> None:
    if not started:
        started.append(True)
        meter.start()


def finish() -> None:
    if started:
        meter.stop()
        meter.save()


meter, is_free = configured()
started: list[bool] = []
if is_free and hasattr(sys, "monitoring"):
    os.environ["COVERAGE_CORE"] = "sysmon"
    start()
    del os.environ["COVERAGE_CORE"]
elif is_free and import_module("narness_cases").REQUEST["record"]:
    # Tracing would double the time. The record's probes tell the same lines, for a file that has them.
    import_module("narness_uses").uses.if_unprobed = dict.fromkeys(REQUEST["changed"], start)
else:
    start()
pytest_sessionfinish = finish  # pytest calls the plugins that it loaded first last
