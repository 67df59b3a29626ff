"""The built-in guard: commands that remove narness or git's hooks."""

import re
from collections.abc import Iterator, Sequence

from narness.system.shell import ShellCall, as_typed

ID = "removes-hooks"
WHY = "removes the hooks that run this project's checks"
FIX = "leave them in place, and fix what they report. If a hook is broken or must go, ask the person"

RUNNERS = ("pre-commit", "pre_commit", "prek", "lefthook", "husky")
FOLDER = r"(?:\.git/hooks|\.githooks|\.husky(?:/_)?|--git-path hooks\)|--git(?:-common)?-dir\)/hooks)"
NAME = r"(?:pre-commit|pre-push|pre-merge-commit|commit-msg|(?:pre-)?\*)"
HOOK = re.compile(rf"{FOLDER}(?:/{NAME}?)?$|\.narness/narness$")
OVERWRITTEN = re.compile(rf"(?<!>)>\|? *\S*{FOLDER}/{NAME}(?![\w.-])")
PHRASE = re.compile(r"""'[^']* [^']*'|"[^"]* [^"]*\"""")  # such as a commit's message
TAKES_EXECUTION = re.compile(r"[ugoa]*(-\w*x\w*|=[rw]*)|0?[0246][0-7][0-7]")


def attempted_by(calls: Sequence[ShellCall], script: str) -> str | None:
    """What removes the hooks, in words."""
    overwritten = OVERWRITTEN.search(PHRASE.sub("", script))
    return f"`{overwritten[0]}`" if overwritten else next(_ways(calls), None)


def _ways(calls: Sequence[ShellCall]) -> Iterator[str]:
    is_inside = False  # the hooks' folder
    for call in calls:
        program, *arguments = as_typed(call)
        paths = [
            f".git/hooks/{each}" if is_inside else each for each in arguments if not each.startswith("-")
        ]
        if {"-h", "--help", "--dry-run"} & {*arguments}:
            continue
        if program == "cd":
            is_inside = bool(arguments and re.search(rf"{FOLDER}/?$", arguments[-1]))
        elif program == "narness" and arguments[:1] == ["init"] and "--uninstall" in arguments:
            yield "`narness init --uninstall`"
        elif program in RUNNERS and "uninstall" in arguments[:2]:
            yield f"`{program} uninstall`"
        elif hook := next(filter(HOOK.search, _harmed(program, arguments, paths)), None):
            yield f"`{program}` of {hook}"


def _harmed(program: str, arguments: Sequence[str], paths: Sequence[str]) -> Sequence[str]:
    """The paths that a command deletes, empties, replaces or makes unable to run."""
    if program in ("rm", "unlink", "rmdir", "truncate", "shred", "trash", "mv"):
        return paths
    if program in ("cp", "ln") and "/dev/null" in arguments:
        return paths[-1:]
    if program == "chmod" and any(map(TAKES_EXECUTION.fullmatch, arguments)):
        return paths
    deletes = program == "find" and "-delete" in arguments and "sample" not in "".join(arguments)
    return paths if deletes or (program == "git" and "rm" in arguments[:1]) else ()
