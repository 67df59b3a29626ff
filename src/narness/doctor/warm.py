"""What the warm process keeps, if one is running."""

from collections.abc import Iterator
from pathlib import Path

from narness.doctor.diagnosis import Diagnosis
from narness.system.errors import Error
from narness.warm import control


def examine(root: Path) -> Iterator[Diagnosis]:
    try:
        state = control.ask("status", str(root))
    except Error as error:  # the checks then run cold, with the same verdicts
        yield Diagnosis("note", "warm process", "warm", str(error))
        return
    if state:
        summary, *cold = control.describe(state)
        yield Diagnosis("ok", "warm process", "warm", summary)
        yield from (Diagnosis("note", "warm process", "runs-cold", line) for line in cold)
