"""A plugin that starts coverage.py as it is imported, which is before any of the project's code.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

import json
import os
from pathlib import Path

import coverage

REQUEST = json.loads(Path(os.environ["NARNESS_COVERAGE"]).read_text())

meter = coverage.Coverage(
    config_file=REQUEST["settings"] or False,
    source=REQUEST["source"],
    branch=REQUEST["branch"],
    data_suffix=True,
)
# A project that turns warnings into errors would fail on these, which a part of the suite often causes.
meter.set_option(
    "run:disable_warnings",
    ["no-data-collected", "module-not-imported", "module-not-measured", "already-imported", "no-sysmon"],
)
meter.start()


def finish() -> None:
    meter.stop()
    meter.save()


pytest_sessionfinish = finish  # pytest calls the plugins that it loaded first last
