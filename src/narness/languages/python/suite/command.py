"""A command that runs tests, as the project's interpreter would be given it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from narness.api import Invocation, join

MENTION = r"py\.?test|unittest|manage\.py|django|tests?\w*\.py|make\b.*test|\b[tn]ox\b"
PYTHON = re.compile(r"(python|pypy)[\d.]*|.*\$.*python.*", re.I)
MODULES = {"py.test": "pytest", "django-admin": "django", "django-admin.py": "django"}
SCRIPT = re.compile(r"(run_?)?tests?(_\w+)?\.py")
VALUED = {"python": ("-W", "-X"), "coverage": ("--source", "--rcfile", "--omit", "--include", "--data-file")}
# These would stop at the first failure, wait for a person, or run tests where narness cannot see them.
UNWANTED = re.compile(r" (-f|--failfast|--pdb|--parallel([= ](\d+|auto))?)(?= |$)".replace(" ", "\0"))


@dataclass(frozen=True)
class Command:
    folder: str  # from the repository's root
    words: tuple[str, ...]  # `-m` and a module, or a script, and then the arguments
    python_options: tuple[str, ...] = ()
    invocation: Invocation | None = field(default=None, compare=False)  # None if the files only suggest it

    @property
    def source(self) -> str | None:
        return self.invocation.source if self.invocation else None

    @property
    def script(self) -> str | None:
        return None if self.words[0] == "-m" else join(self.folder, self.words[0])

    @property
    def is_pytest(self) -> bool:
        return self.words[:2] == ("-m", "pytest")

    @property
    def is_django(self) -> bool:
        return self.words[:2] == ("-m", "django") or posixpath.basename(self.words[0]) == "manage.py"

    @property
    def is_known(self) -> bool:
        return not any("$" in word for word in self.words)

    @property
    def pattern(self) -> str:
        """For the names of the files in which it looks for tests."""
        return self.option("-p", "--pattern") or "test*.py"

    def option(self, *flags: str) -> str | None:
        words = [part for word in self.words for part in word.split("=", 1)]
        return next((value for word, value in pairwise(words) if word in flags), None)

    def is_like(self, other: Command) -> bool:
        """Whether the two stand in one file, and run tests with the same settings."""

        def setting(command: Command) -> object:
            variables = command.invocation and command.invocation.variables
            return command.source, command.option("--settings"), variables

        return setting(self) == setting(other)


def as_test_command(invocation: Invocation) -> Command | None:
    """None for a command that runs no tests."""
    words = [word for word in invocation.words if word not in ("$@", "$*", "")]
    python_options: Sequence[str] = ()
    if words and PYTHON.fullmatch(invocation.program):
        python_options, words = _leading_options(words[1:], VALUED["python"])
    elif words and not (invocation.program.endswith(".py") and invocation.program not in MODULES):
        words = ["-m", MODULES.get(invocation.program, invocation.program), *words[1:]]
    if words[:3] == ["-m", "coverage", "run"]:
        _, words = _leading_options(words[3:], VALUED["coverage"])
    if words and (name := posixpath.basename(words[0])) in ("pytest", *MODULES):  # a program's own path
        words = ["-m", MODULES.get(name, name), *words[1:]]
    match words:
        case ["-m", "pytest" | "py.test", *arguments]:
            return Command(invocation.folder, ("-m", "pytest", *arguments), (), invocation)
        case ["-m", "unittest", *_] | ["-m", "django", "test", *_]:
            pass
        case [script, "test", *_] if posixpath.basename(script) == "manage.py":
            pass
        case [script, *_] if SCRIPT.fullmatch(posixpath.basename(script)):
            pass
        case _:
            return None
    wanted = UNWANTED.sub("", "\0".join(words)).split("\0")
    return Command(invocation.folder, tuple(wanted), tuple(python_options), invocation)


def _leading_options(words: list[str], valued: Sequence[str]) -> tuple[list[str], list[str]]:
    """The options before `-m` or a script, and the rest."""
    index = 0
    while index < len(words) and words[index].startswith("-") and words[index] != "-m":
        if re.fullmatch(r"-[bBEIOsSuv]+m", words[index]):  # as in `-Im`
            return words[:index], ["-m", *words[index + 1 :]]
        index += 2 if words[index] in valued else 1
    # Isolation would hide the modules that narness adds.
    return [word for word in words[:index] if word not in ("-I", "-E")], words[index:]
