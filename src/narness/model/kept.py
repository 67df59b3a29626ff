"""What a check keeps from one run to the next, to spare work where little has changed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from narness.model.change import Edit


@dataclass(frozen=True)
class Kept:
    data: Any = None
    """What was saved last. None if nothing was, or if packages, variables or settings have changed since."""
    changed: Mapping[str, Edit | None] = field(default_factory=dict)
    """The project's inputs that have changed since then. None where the earlier text is not known."""
    save: Callable[[Any], None] = lambda data: None
    """Takes plain data about the tree as it is now. It is dropped if somebody writes there meanwhile."""
