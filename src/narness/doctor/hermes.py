"""Whether Hermes would load narness, where `narness init` was asked to see to that."""

from collections.abc import Iterator
from pathlib import Path

from narness.doctor.diagnosis import Diagnosis
from narness.setup import hermes_plugin
from narness.setup.hermes_plugin import NAME, TITLE
from narness.setup.receipt import Receipt
from narness.system.errors import Error

INIT = "run `narness init --agent hermes`; if that was meant, add `--uninstall`"


def examine(root: Path) -> Iterator[Diagnosis]:
    if NAME not in Receipt.load(root).agents:
        return
    try:
        if lack := hermes_plugin.missing_package(hermes_plugin.program(), None):
            yield Diagnosis(
                "problem", TITLE, "missing-event", "its Python cannot import narness", f"run `{lack}`"
            )
        elif not hermes_plugin.is_enabled():
            yield Diagnosis("problem", TITLE, "hooks-disabled", "its plugin narness is not enabled", INIT)
        else:
            yield Diagnosis("ok", TITLE, "hooks", "loads narness as a plugin")
    except Error as error:
        yield Diagnosis("problem", TITLE, "settings", str(error), INIT)
