"""What the tests share with those of any plugin, and where the checkout is."""

import re
from pathlib import Path

from narness.testing import BIN, Repo

__all__ = ["BIN", "CHECKOUT", "Repo", "mangled_text"]

CHECKOUT = Path(__file__).parent.parent


def mangled_text(text, chance):
    """A copy with a few words lost or misplaced, and sometimes cut short."""
    pieces = re.findall(r"\w+|.", text, re.S)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(pieces))
        pieces[at : at + chance.randint(0, 3)] = chance.choices(pieces, k=chance.randint(0, 2))
    return "".join(pieces[: chance.choice([None, None, chance.randrange(len(pieces))])])
