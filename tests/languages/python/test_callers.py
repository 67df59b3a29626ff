"""The fast form checks the files that can see a changed name, and finds in them what the full form does."""

import pytest

from python_support import make_environment
from support import BIN

pytestmark = pytest.mark.slow

CORE = '''\
from dataclasses import dataclass

__all__ = ["rate", "Till"]
TEXT = """

def other(): ...
"""


def net(gross: int) -> int:
    return gross


def rate() -> int:
    return 1


class Till:
    def __init__(self, start: int) -> None:
        amount = start
        self.amount = amount

    def write(self, text: str, /) -> int:
        return 0

    def _lock(self) -> None: ...

    def _ring(self) -> None: ...


@dataclass
class Pair:
    left: int
    right: str
'''
USERS = {
    "core": CORE,
    "bystander": "import core\nfrom os import sep\n\nrate = 1\nprint(core.TEXT, sep, rate)\n",
    "alias": "from core import net as plain\n",
    "by_alias": "from alias import plain\n\nplain(1)\n",
    "dotted": "import core\n\ncore.net(1)\n",
    "star": "from core import *\n",
    "by_star": "from star import rate\n\nRATE = rate()\n",
    "by_value": "from by_star import RATE\n\nx: int = RATE\n",
    "maker": "import core\n\n\ndef make() -> 'core.Till':\n    return core.Till(1)\n",
    "printer": "from maker import make\n\nprint(file=make())\n",
    "counter": "from maker import make\n\nx: int = make().amount\n",
    "locker": "from maker import make\n\nmake()._lock()\n",
    "bell": (
        "from typing import Protocol\n\n\nclass Bell(Protocol):\n    def _ring(self) -> None: ...\n\n\n"
        "def sound(bell: Bell) -> None: ...\n"
    ),
    "ringer": "from bell import sound\nfrom maker import make\n\nsound(make())\n",
    "paired": "from core import Pair\n\nPair(1, '')\n",
}
TILL = "maker printer counter locker ringer"
# What is replaced, and by what; the files that then break; and the others that are checked.
EDITS = [
    ("self.amount = amount", "self.amount = amount\n        self._n = 1", "", ""),
    ("def rate", "from os import sep\n\n\ndef added() -> str:\n    return sep\n\n\ndef rate", "", ""),
    ("str, /) -> int", "str, /, *, loud: bool = False) -> int", "", ""),
    ("gross: int", "gross: int, tax: int", "by_alias dotted", "alias"),
    ("int:\n    return 1", "str:\n    return ''", "by_value", "by_star"),
    ('"rate", ', "", "by_star", "by_value"),
    ("def _lock(self)", "def _lock(self, key: str)", "locker", ""),
    ("text: str", "text: int", "printer", TILL),
    ("amount = start", "amount = str(start)", "counter", TILL),
    ("    left: int\n    right: str", "    right: str\n    left: int", "paired", ""),
    ("def _ring(self)", "def _ring(self, times: int)", "ringer", " ".join(USERS.keys() - {"bell"})),
]


def test_each_edit_reaches_what_it_can_break_and_little_else(repo, tmp_path):
    make_environment(repo.root / ".venv")
    spy, log = repo.root / ".venv/bin/ty", tmp_path / "arguments"
    spy.write_text(f'#!/bin/sh\n[ "$PWD" = "{repo.root}" ] && echo "$@" >> "{log}"\nexec "{BIN}/ty" "$@"\n')
    spy.chmod(0o755)
    repo.commit({".gitignore": ".venv\n", "ty.toml": "", **{f"{name}.py": USERS[name] for name in USERS}})
    for old, new, broken, others in EDITS:
        assert CORE.count(old) == 1
        log.write_text("")
        fast = repo.write({"core.py": CORE.replace(old, new)}).check("--only", "compile", "--fast")
        checked = {word[:-3] for word in log.read_text().split() if word.endswith(".py")}
        assert checked == {"core", *broken.split(), *others.split()}, new
        assert {path[:-3] for path, _, _ in fast.located} == set(broken.split()), new
        whole = repo.run(BIN / "ty", "check", "--output-format=concise").stdout.splitlines()
        assert {line.partition(".py:")[0] for line in whole if ".py:" in line} == set(broken.split()), new


def test_a_name_that_thousands_of_files_have_still_reaches_its_caller(repo):
    files = {f"many/m{number}.py": "def rate(): ...\n" for number in range(2001)}
    repo.commit(
        files | {"ty.toml": "", "core.py": "def rate(): ...\n", "user.py": "import core\n\ncore.rate()\n"}
    )
    checked = repo.write({"core.py": "def rate(day): ...\n"}).check("--only", "compile", "--fast")
    assert [path for path, _, _ in checked.located] == ["user.py"]
