"""A plugin that starts coverage.py as it is imported, which is before any of the project's code.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

import json
import os
import re
import sys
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


def start() -> Any:
    settings = REQUEST["settings"] or False
    is_plain = not any(
        getattr(coverage.Coverage(config_file=settings).config, name, None) for name in SPECIAL
    )
    meter: Any = coverage.Coverage(
        config_file=settings, source=REQUEST["source"], branch=REQUEST["branch"], data_suffix=True
    )
    meter.set_option("run:disable_warnings", WARNINGS)
    wants_monitoring = False
    if REQUEST["only_changed"]:
        vars(meter.config).update(source=None, source_pkgs=[], source_dirs=[])
        meter.set_option("run:include", [re.sub(r"[][*]", "?", file) for file in REQUEST["changed"]] or ["/"])
        if is_plain:
            meter.set_option("run:branch", False)
            wants_monitoring = hasattr(sys, "monitoring") and "COVERAGE_CORE" not in os.environ
    if wants_monitoring:
        os.environ["COVERAGE_CORE"] = "sysmon"
    meter.start()
    if wants_monitoring:
        del os.environ["COVERAGE_CORE"]
    return meter


def finish() -> None:
    meter.stop()
    meter.save()


meter = start()
pytest_sessionfinish = finish  # pytest calls the plugins that it loaded first last
