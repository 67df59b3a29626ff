"""A project's own guards: its `[[guards]]`, and those of its rules."""

import os
import re
import time
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile

from narness.model.config import Guard
from narness.system import configuration, schema
from narness.system.errors import Error
from narness.system.shell import ShellCall

REGEX_SECONDS = 1


def first_met(
    calls: Sequence[ShellCall], files: Mapping[str, bytes], of_rules: Sequence[object]
) -> tuple[Guard | None, list[str]]:
    """Also why any guard could not be applied. A broken one leaves the others in force."""
    troubles: list[str] = []
    try:
        tables = _configured(files)
    except Error as error:
        tables, troubles = [], [str(error)]
    for source, where, table in [*tables, *(("a rule", "check", each) for each in of_rules)]:
        try:
            if meets(guard := schema.load(Guard, table, where), calls):
                return guard, troubles
        except Error as error:
            troubles.append(f"{source}: {error}")
    return None, troubles


def meets(guard: Guard, calls: Sequence[ShellCall], search: Callable[[str], object] | None = None) -> bool:
    """`search` is the guard's regex, if another engine has compiled it."""
    lines = [
        " ".join([call.program, *call.arguments]) for call in calls if _is_named(guard.command.split(), call)
    ]
    if not (lines and guard.regex):
        return bool(lines)
    return any(map(search, lines)) if search else _search(guard.id, guard.regex, lines)


def _configured(files: Mapping[str, bytes]) -> list[tuple[str, str, object]]:
    name, table = configuration.find(files.get)
    entries = schema.expect_table(table, "tool.narness").get("guards", [])
    if not isinstance(entries, list):
        raise Error(f"{name}: `guards` must be a list: write [[guards]]")
    return [(name, f"guards[{number}]", entry) for number, entry in enumerate(entries, 1)]


def _is_named(words: Sequence[str], call: ShellCall) -> bool:
    program, *rest = words
    options = [word for word in rest if word.startswith("-")]
    return (
        os.path.basename(program) == call.program
        and _starts_with([word for word in rest if word not in options], call.arguments)
        and all(_has_option(option, call.arguments) for option in options)
    )


def _starts_with(operands: Sequence[str], arguments: Sequence[str]) -> bool:
    """Options may come between, and so may their values, as in `git -C dir push`."""
    wanted = list(operands)
    may_be_value = False
    for word in arguments:
        if wanted and word == wanted[0]:
            del wanted[0]
        elif not (may_be_value or word.startswith(("-", "+"))):
            break
        may_be_value = word.startswith("-") and "=" not in word
    return not wanted


def _has_option(option: str, arguments: Sequence[str]) -> bool:
    return any(
        option in (word, word.partition("=")[0])
        or (len(option) == 2 and re.fullmatch(r"-[A-Za-z]+", word) and option[1] in word[1:])
        for word in takewhile("--".__ne__, arguments)
    )


def _search(name: str, pattern: str, lines: Sequence[str]) -> bool:
    import regex  # unlike `re`, it can give up

    deadline = time.monotonic() + REGEX_SECONDS
    try:
        return any(regex.search(pattern, line, timeout=max(deadline - time.monotonic(), 0)) for line in lines)
    except regex.error as error:
        raise Error(f"the regex of guard `{name}` is not valid: {error}") from None
    except TimeoutError:
        raise Error(
            f"the regex of guard `{name}` took more than {REGEX_SECONDS} s: "
            "remove its nested or overlapping repeats"
        ) from None
