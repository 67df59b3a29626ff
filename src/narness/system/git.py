"""A git repository, read without ever being written to."""

from __future__ import annotations

import os
import shutil
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from narness.system import files, process, temporary
from narness.system.errors import Error
from narness.system.limits import FILE_BYTES, MB
from narness.system.process import Argument, Environment, Output

SUBMODULE = "160000"
SYMLINK = "120000"
REGULAR = "100644"
RECENT_BLOBS = 16
OVERRIDDEN = (
    "core.hooksPath=/dev/null",
    "core.splitIndex=false",
    "core.safecrlf=false",
    "core.ignoreStat=false",
)
# Git LFS would download each file that it lacks.
WITHOUT_LFS = ("-c", "filter.lfs.process=", "-c", "filter.lfs.smudge=", "-c", "filter.lfs.required=false")

_recent: dict[tuple[Path, str, str], bytes] = {}  # an agent edits the same few files again and again


class Blob(NamedTuple):
    mode: str
    id: str

    @classmethod
    def of(cls, mode: str, id: str) -> Blob | None:
        return cls(mode, id) if int(mode) else None

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


Differences = dict[str, tuple[Blob | None, Blob | None]]  # by path: old and new


@dataclass(frozen=True)
class Repository:
    root: Path
    git_dir: Path
    index: Path
    private_objects: Path | None = None  # where objects that narness makes go, to keep them out of git_dir

    @classmethod
    def find(cls, folder: Path) -> Repository | None:
        explicit = {name: os.environ.get(name) for name in ("GIT_DIR", "GIT_WORK_TREE")}
        located = {name: os.path.abspath(value) for name, value in explicit.items() if value}
        env = {**_own_variables(), **(located if len(located) == len(explicit) else {})}
        marks = [
            files.stamp(above / ".git/config") or files.stamp(above / ".git")
            for above in (folder, *folder.parents)
        ]
        found = _discover(folder.resolve(), tuple(env.items()), tuple(marks))
        return found and cls(*found, _index_in_use(*found))

    @classmethod
    def stand_in(cls, root: Path, git_dir: Path) -> Repository:
        """An empty repository, kept elsewhere, over a folder that git does not know."""
        process.run(["git", "init", "-q", "--bare", "--template=", git_dir], root)
        return cls(root, git_dir, git_dir / "index")

    @property
    def common_dir(self) -> Path:
        """What linked worktrees share."""
        pointer = self.git_dir / "commondir"
        return (self.git_dir / pointer.read_text().strip()).resolve() if pointer.exists() else self.git_dir

    @property
    def is_shallow(self) -> bool:
        return (self.common_dir / "shallow").exists()

    @property
    def is_partial(self) -> bool:
        """Whether git downloads old or unused files only when they are asked for."""
        return any((self.common_dir / "objects/pack").glob("*.promisor"))

    def writing_to(self, objects: Path, also_reading: Path | None = None) -> Repository:
        readable = filter(None, [self.common_dir / "objects", also_reading])
        files.write(objects / "info/alternates", b"".join(map(alternates_line, readable)))
        return replace(self, private_objects=objects)

    def git(
        self,
        *args: Argument,
        stdin: bytes = b"",
        ok: Container[int] | None = (0,),
        env: Environment | None = None,
    ) -> Output:
        variables = {
            **_own_variables(),
            "GIT_DIR": str(self.git_dir),
            "GIT_WORK_TREE": str(self.root),
            "GIT_INDEX_FILE": str(self.index),
            "GIT_OBJECT_DIRECTORY": str(self.private_objects) if self.private_objects else None,
            **(env or {}),
        }
        quiet = [word for setting in OVERRIDDEN for word in ("-c", setting)]
        return process.run(["git", *quiet, *args], self.root, env=variables, stdin=stdin, ok=ok)

    def ask(self, *args: Argument, stdin: bytes = b"") -> str:
        return self.git(*args, stdin=stdin).stdout.strip()

    def fields(self, *args: Argument) -> list[str]:
        """The output of a command that was given -z."""
        return self.git(*args).stdout.split("\0")[:-1]

    def resolve(self, ref: str, kind: str = "commit") -> str | None:
        found = self.git("rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{{kind}}}", ok=None)
        return None if found.code else found.stdout.strip()

    def empty_tree(self) -> str:
        return self.ask("hash-object", "-t", "tree", "--stdin")

    def read(self, blob: Blob, path: str) -> bytes:
        """A blob as a checkout at that path would write it, but for an LFS file, which is its pointer."""
        key = (self.root, blob.id, path)
        command = [*WITHOUT_LFS, "cat-file", "--filters", f"--path={path}", blob.id]
        content = _recent.pop(key, None) or self.git(*command).raw
        if len(content) < MB:
            _recent[key] = content
            for old in list(_recent)[:-RECENT_BLOBS]:
                _recent.pop(old, None)
        if len(content) > FILE_BYTES:
            raise Error(f"{path} was over the limit of {FILE_BYTES // MB} MB: list it under `exclude`")
        return content

    def store(self, content: bytes, path: str, mode: str = REGULAR) -> Blob:
        return Blob(mode, self.ask("hash-object", "-w", f"--path={path}", "--stdin", stdin=content))

    def differences(self, old: str, new: str) -> Differences:
        fields = self.fields("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", old, new)
        found: Differences = {}
        for header, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_id, new_id, _ = header[1:].split()
            found[path] = (Blob.of(old_mode, old_id), Blob.of(new_mode, new_id))
        return found

    def listing(self) -> Iterator[tuple[str, Blob]]:
        """What the index holds."""
        for entry in self.fields("ls-files", "-z", "--stage"):
            header, path = entry.split("\t", 1)
            yield path, Blob(*header.split()[:2])

    def stage(self, entries: Mapping[str, Blob | None]) -> None:
        gone = Blob("0", "0" * len(self.empty_tree()))
        lines = "".join(f"{' '.join(blob or gone)}\t{path}\0" for path, blob in entries.items())
        self.git("update-index", "-z", "--index-info", stdin=os.fsencode(lines))

    @contextmanager
    def draft(self, tree: str | None = None) -> Iterator[Repository]:
        """This repository with a throwaway index, which starts as a tree or as the real index."""
        with temporary.folder() as folder:
            draft = replace(self, index=folder / "index")
            if tree:
                draft.git("read-tree", tree)
            elif self.index.exists():
                shutil.copy2(self.index, draft.index)  # git needs its time to spot a same-second edit
            yield draft

    def compose(self, tree: str, entries: Mapping[str, Blob | None]) -> str:
        """The id of a tree with some paths replaced."""
        if not entries:
            return tree
        with self.draft(tree) as draft:
            draft.stage(entries)
            return draft.ask("write-tree", "--missing-ok")


@lru_cache(maxsize=16)
def _discover(
    folder: Path, env: tuple[tuple[str, str | None], ...], marks: object
) -> tuple[Path, Path] | None:
    """The work tree's root and its git folder. The answer holds while the `marks` do."""
    command = ["git", "rev-parse", "--is-inside-work-tree", "--show-cdup", "--absolute-git-dir"]
    output = process.run(command, folder, env=dict(env), ok=None)
    if "not a git repository" in output.stderr or output.stdout.startswith("false"):
        return None
    if output.code:
        raise output.failure("cannot open the repository")
    _, up, git_dir = output.stdout.removesuffix("\n").split("\n", 2)
    return (folder / up).resolve(), Path(git_dir)


def alternates_line(objects: Path) -> bytes:
    quoted = str(objects).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return os.fsencode(f'"{quoted}"\n')


def _own_variables() -> Environment:
    # Settings given as `git -c`, such as safe.directory, still apply to narness's own calls.
    given = {name: os.environ.get(name) for name in ("GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT")}
    return {**given, "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C"}


def _index_in_use(root: Path, git_dir: Path) -> Path:
    """Under `commit -a` and `commit PATH`, git gives its hooks another index."""
    if given := os.environ.get("GIT_INDEX_FILE"):
        index = (root / given).resolve()
        if index.parent == git_dir.resolve() or ".git" not in index.parts:  # not another repository's
            return index
    return git_dir / "index"


def visible_files(root: Path) -> list[str]:
    """Tracked files, and untracked ones that are not ignored. Empty outside git."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    return process.run(listing, root, ok=None).stdout.split("\0")[:-1]
