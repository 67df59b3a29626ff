"""What the tests share with those of any plugin, and where the checkout is."""

from pathlib import Path

from narness.testing import BIN, Repo

__all__ = ["BIN", "CHECKOUT", "Repo"]

CHECKOUT = Path(__file__).parent.parent
