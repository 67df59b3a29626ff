"""The built-in guard: commands that skip git's hooks."""

import re
from collections.abc import Iterator, Sequence

from narness.system.shell import ShellCall, Variables
from narness.system.wrappers import split_options

ID = "skips-git-hooks"
WHY = "bypasses git's hooks, which run this project's checks"
FIX = "leave that out, and fix what the hooks report. If a hook is broken or must change, ask the person"

HOOKS_PATH = "core.hookspath"
GIT_VALUED = ("-c", "-C", "--git-dir", "--work-tree", "--namespace", "--config-env")
CONFIG_VALUED = ("-f", "--file", "--blob", "--type", "--default", "--comment")
# The commands that run hooks, each with the letters of its short options that take a value.
HOOKED = {
    "am": "Cp",
    "cherry-pick": "mX",
    "commit": "cCFmt",
    "merge": "FmsX",
    "pull": "sX",
    "push": "o",
    "rebase": "CsxX",
    "revert": "mX",
}
LONG_VALUED = ("--message", "--file", "--author", "--date", "--trailer", "--exec", "--push-option")
ATTACHED_VALUE = "Su"  # as in `-uno`


def skipped_by(calls: Sequence[ShellCall]) -> str | None:
    """What skips the hooks, in words."""
    ways = [way for call in calls if call.program == "git" for way in _in_git(call)]
    if calls and calls[-1].program == "export":  # it can only be meant for a later command
        ways += [*_redirections(calls[-1].environment), *_switches(calls[-1].environment)]
    return ways[0] if ways else None


def _in_git(call: ShellCall) -> Iterator[str]:
    options, rest = split_options(call.arguments, GIT_VALUED)
    name, *arguments = rest or [""]
    yield from _redirections(call.environment)
    settings = (option.lower().removeprefix("--config-env=") for option in options)
    if any(setting.startswith(f"{HOOKS_PATH}=") for setting in settings):
        yield "setting `core.hooksPath`"
    if name == "config" and _changes_hooks_path(arguments):
        yield "changing `core.hooksPath`"
    if name in HOOKED:
        yield from _switches(call.environment)
        if flag := _no_verify(name, arguments):
            yield f"`{flag}`"


def _redirections(environment: Variables) -> Iterator[str]:
    for name, value in environment.items():
        if re.fullmatch(r"GIT_CONFIG_(KEY_\d+|PARAMETERS)", name) and HOOKS_PATH in value.lower():
            yield f"setting `core.hooksPath` in `{name}`"


def _switches(environment: Variables) -> Iterator[str]:
    """Those of pre-commit, husky and lefthook."""
    if environment.get("SKIP"):
        yield "`SKIP=`"
    for name in ("HUSKY", "LEFTHOOK"):
        if environment.get(name) in ("0", "false"):
            yield f"`{name}={environment[name]}`"


def _changes_hooks_path(arguments: Sequence[str]) -> bool:
    options, rest = split_options(arguments, CONFIG_VALUED)
    if rest and rest[0] in ("set", "unset"):
        _, rest = split_options(rest[1:], CONFIG_VALUED)
        writes = True
    elif any(option.startswith("--get") for option in options):
        writes = False
    else:
        writes = len(rest) > 1 or any(option.startswith("--unset") for option in options)
    return writes and bool(rest) and rest[0].lower() == HOOKS_PATH


def _no_verify(name: str, arguments: Sequence[str]) -> str | None:
    found = None
    for option in _options(arguments, HOOKED[name]):
        abbreviates = option.startswith("--no-v") and "--no-verify".startswith(option)
        if abbreviates or (option == "-n" and name in ("commit", "am")):
            found = option
        elif option == "--verify":
            found = None
    return found


def _options(arguments: Sequence[str], valued: str) -> Iterator[str]:
    """Without their values, and with a cluster such as `-an` taken apart."""
    words = iter(arguments)
    for word in words:
        if word == "--":
            return
        if word in LONG_VALUED:
            next(words, None)
        elif word.startswith("--"):
            yield word
        elif cluster := re.match(rf"-([^\W{valued}{ATTACHED_VALUE}]*)([{valued}]\Z)?", word):
            yield from (f"-{letter}" for letter in cluster[1])
            if cluster[2]:
                next(words, None)
