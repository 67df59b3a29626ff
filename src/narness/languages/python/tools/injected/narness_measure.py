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

REQUEST = json.loads(Path(os.environ["NARNESS_COVERAGE"]).read_text())
# A project that turns warnings into errors would fail on these, which a part of the suite often causes.
WARNINGS = [
    "no-data-collected",
    "module-not-imported",
    "module-not-measured",
    "already-imported",
    "no-sysmon",
]

meters: list[Any] = []


def start() -> None:
    if meters:
        return
    settings, source, branch = REQUEST["settings"] or False, REQUEST["source"], REQUEST["branch"]
    meter = import_module("coverage").Coverage(
        config_file=settings, source=source, branch=branch, data_suffix=True
    )
    meters.append(meter)
    meter.set_option("run:disable_warnings", WARNINGS)
    if REQUEST["only_changed"]:
        vars(meter.config).update(source=None, source_pkgs=[], source_dirs=[])
        meter.set_option("run:include", [re.sub(r"[][*]", "?", file) for file in REQUEST["changed"]] or ["/"])
    if REQUEST["lines_suffice"]:
        meter.set_option("run:branch", False)
    if REQUEST["lines_suffice"] and hasattr(sys, "monitoring"):
        os.environ["COVERAGE_CORE"] = "sysmon"
    meter.start()
    if REQUEST["lines_suffice"]:
        os.environ.pop("COVERAGE_CORE", None)


def finish() -> None:
    for meter in meters:
        meter.stop()
        meter.save()


if REQUEST["lines_suffice"] and import_module("narness_cases").REQUEST["record"]:
    # The record's probes tell the same lines at no further cost, for a file that has them.
    import_module("narness_uses").uses.if_unprobed = dict.fromkeys(REQUEST["changed"], start)
else:
    start()
pytest_sessionfinish = finish  # pytest calls the plugins that it loaded first last
