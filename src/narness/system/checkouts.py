"""The work trees that share a repository, read from git's folder. Hooks import this, so it starts no git."""

import os
from contextlib import suppress


def common_dir(root: str) -> str:
    """The folder that a work tree shares with the others."""
    link = os.path.join(root, ".git")
    git_dir = os.path.join(root, _line(link).removeprefix("gitdir: ") or link)
    return os.path.realpath(os.path.join(git_dir, _line(os.path.join(git_dir, "commondir"))))


def main(root: str) -> str | None:
    """The main checkout, which a bare repository lacks."""
    folder, name = os.path.split(common_dir(root))
    return folder if name == ".git" else None


def others(root: str) -> list[str]:
    """Every work tree of the repository but this one."""
    found = [main(root)]
    with suppress(OSError):
        for entry in os.scandir(os.path.join(common_dir(root), "worktrees")):
            if link := _line(os.path.join(entry.path, "gitdir")):
                found.append(os.path.dirname(os.path.realpath(os.path.join(entry.path, link))))
    return sorted(each for each in found if each and each != root and os.path.isdir(each))


def _line(file: str) -> str:
    with suppress(OSError), open(file, "rb") as stream:
        return os.fsdecode(stream.read()).rstrip("\r\n")
    return ""
