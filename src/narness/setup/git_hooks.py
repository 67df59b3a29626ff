"""git's own hooks: the commit moment at commit, and the gate at push."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from narness.model.config import Config
from narness.setup import launcher, stamp
from narness.setup.changes import Move, Step, Write
from narness.setup.source import Source
from narness.system import files, process
from narness.system.errors import Error
from narness.system.git import Repository

CALLS = {
    "pre-commit": "check --moment commit --staged",
    "pre-push": 'pre-push "$@"',
    "commit-msg": 'commit-msg "$@"',
}
KEPT = ".before-narness"  # the suffix of the hook that was there first
READS_OWN_NAME = re.compile(r"\A#!(.*\b(?:ba|da|z)?sh\b.*)\n(?s:.*)(?:basename[ \"-]*\$\{?0|\$\{0##)")


def wanted(settings: Config | None) -> list[str]:
    return [name for name in CALLS if name != "commit-msg" or (settings and settings.commit_msg.enabled)]


def in_effect(repository: Repository) -> dict[str, Path]:
    """By the hook's name: the file that git would run, whether or not it exists."""
    # Not through Repository.git, which turns hooks off.
    named = process.run(["git", "rev-parse", "--git-path", "hooks"], repository.root).stdout
    folder = Path(os.path.normpath(repository.root / named.removesuffix("\n")))
    # husky generates `_`, whose files run those of the same name one folder up.
    return {name: (folder.parent if _is_huskys(folder) else folder) / name for name in CALLS}


def path_setting(repository: Repository) -> str:
    """The scope and the value of `core.hooksPath`, with a tab between them. Empty if it is not set."""
    command = ["git", "config", "--show-scope", "core.hooksPath"]
    return process.run(command, repository.root, ok=(0, 1)).stdout.strip()


def content(file: Path) -> str:
    """A hook may be any program, so this is for recognising it, not for rewriting it."""
    return files.decode(files.read_bytes(file)) if file.is_file() else ""


def install(repository: Repository, name: str, source: Source | None) -> Iterator[Step]:
    file = _own_file(repository, name)
    kept = file.with_name(name + KEPT)
    if not os.path.lexists(file) or stamp.MARK in content(file):
        yield from stamp.keep(file, _script(name, kept, source), repository.root)
    elif re.search(r"^[^#\n]*\bnarness (check|pre-push|commit-msg)", content(file), re.MULTILINE):
        yield f"Your {name} hook calls narness already, so it stays as it is."
    elif os.path.lexists(kept):
        raise Error(f"{file} and {kept} both hold a hook of yours: merge them into the first")
    else:
        yield Move(file, kept)
        yield Write(file, None, stamp.stamped(_script(name, file, source)), executable=True)


def uninstall(repository: Repository, name: str) -> Iterator[Step]:
    # pre-commit keeps a hook that it finds in its place, and goes on running it.
    hook = in_effect(repository)[name]
    for file in (hook, hook.with_suffix(".legacy")):
        kept = hook.with_name(name + KEPT)
        if stamp.MARK in content(file):
            yield from stamp.keep(file, None, repository.root)
            if stamp.is_untouched(content(file)) and os.path.lexists(kept):
                yield Move(kept, file)


def _own_file(repository: Repository, name: str) -> Path:
    file = in_effect(repository)[name]
    scope, _, path = path_setting(repository).partition("\t")
    is_shared = scope in ("global", "system") and not file.is_relative_to(repository.root)
    if is_shared or file.parent.is_char_device():
        cause = "every repository shares" if is_shared else "turns hooks off"
        raise Error(
            f"no {name} hook was written: `core.hooksPath` is {path}, which {cause}. "
            "Run `git config core.hooksPath .githooks`, or pass --no-git-hooks"
        )
    return file


def _is_huskys(folder: Path) -> bool:
    return folder.name == "_" and (folder / "h").exists()


def _script(name: str, earlier: Path, source: Source | None) -> str:
    """It needs no launcher, since it also runs on branches that have none."""
    kept = f'"${{0%/*}}/{name}{KEPT}"'
    test, call = "-x", f'{kept} "$@"'
    if _is_huskys(earlier.parent / "_"):
        test, call = "-f", f"sh -e {call}"
    elif (found := READS_OWN_NAME.match(content(earlier))) and "husky.sh" not in found.string:
        call = f'{found[1].strip()} -c \'. {kept}\' "$0" "$@"'
    chain = f"if [ {test} {kept} ]; then\n    {{}} || exit\nfi\n"
    if name == "pre-push":  # both need what git writes on stdin
        replay = "printf '%s' \"${refs%.}\" | "
        chain = f"refs=$(cat; echo .)\n{chain.replace('{}', replay + call)}exec <<END\n${{refs%.}}\nEND\n"
    return (
        f"#!/bin/sh\n{chain.replace('{}', call)}"
        "# A linked work tree may have no environment of its own.\n"
        "root=.\n"
        '[ -d .git ] || [ -d .venv ] || [ -d venv ] || root="$(git rev-parse --git-common-dir)/.."\n'
        f"set -- {CALLS[name]}\n{launcher.search(source)}"
    )
