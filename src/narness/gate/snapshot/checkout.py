"""The tracked files of a snapshot, and the repository that its tools and tests find in it."""

import json
import os
import re
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from narness.system import files, process
from narness.system.errors import Error
from narness.system.git import SUBMODULE, WITHOUT_LFS, Repository, alternates_line

PLAIN_INDEX = (
    "-c",
    "core.fsmonitor=false",
    "-c",
    "core.untrackedCache=false",
    "-c",
    "index.sparse=false",
)
POINTER = re.compile(rb"version https://git-lfs\S+\n(?:ext-.*\n)*oid sha256:((\w\w)(\w\w)\w+)")
# The source's settings, such as its remotes, but for those that tie a repository to its own folder.
SETTINGS = """\
[include]
path = {source}
[core]
repositoryformatversion = 1
bare = false
fsmonitor = false
sparseCheckout = false
hooksPath = /dev/null
[extensions]
objectformat = {algorithm}
"""


def check_out(
    source: Repository, tree_id: str, folder: Path, head: str | None, *, sparse: bool
) -> Repository:
    """The source's settings do the checkout, but the folder gets its own repository for tools to find."""
    git_dir = folder / ".git"
    _imitate(source, git_dir, tree_id, head)
    copy = replace(source, root=folder, index=git_dir / "index")
    options = [*PLAIN_INDEX, *WITHOUT_LFS, *(() if sparse else ("-c", "core.sparseCheckout=false"))]
    copy.git(*options, "read-tree", "--reset", "-u", "--no-recurse-submodules", tree_id)
    copy.git(*options, "clean", "-ffdxq")
    if (source.common_dir / "lfs").is_dir():
        _fill_in_lfs_files(source, copy)
    for path, blob in copy.listing() if (folder / ".gitmodules").exists() else ():
        if blob.mode == SUBMODULE and (source.root / path / ".git").exists():
            inner = Repository.find(source.root / path)
            if not (inner and inner.resolve(blob.id)):
                raise Error(f"the submodule {path} lacks the commit {blob.id}: run `git fetch` in it")
            check_out(inner, blob.id, folder / path, inner.resolve("HEAD"), sparse=False)
    return copy


def git_files(folder: Path) -> list[Path]:
    """Those that a build script may watch, to learn of a new commit."""
    git_dir = folder / ".git"
    return [
        *(git_dir / name for name in ("HEAD", "index", "packed-refs", "refs")),
        *git_dir.glob("refs/**/*"),
    ]


def _imitate(source: Repository, git_dir: Path, tree_id: str, head: str | None) -> None:
    """A repository with the source's objects, tags, branches and settings, which writes to none of them."""
    shutil.rmtree(git_dir / "refs", ignore_errors=True)  # a test may have made some
    for kind in ("heads", "tags"):
        (git_dir / "refs" / kind).mkdir(parents=True)
    refs = source.git("for-each-ref", "--format=%(HEAD)%(objectname) %(refname)").raw.splitlines()
    commit = source.resolve(tree_id) or head
    branches = (ref.split()[1] for ref in refs if commit == head and ref.startswith(b"*"))
    branch = next(branches, None if commit else b"refs/heads/main")
    settings = SETTINGS.format(
        source=json.dumps(str(source.common_dir / "config"), ensure_ascii=False),
        algorithm="sha1" if len(tree_id) == 40 else "sha256",
    )
    contents = {
        "HEAD": b"ref: %b\n" % branch if branch else f"{commit}\n".encode(),
        "config": os.fsencode(settings),
        "packed-refs": b"".join(ref[1:] + b"\n" for ref in refs),
        "objects/info/alternates": alternates_line(source.private_objects or source.common_dir / "objects"),
    }
    if branch and commit:  # cargo runs a build script every time if a file that it watches is missing
        contents[os.fsdecode(branch)] = f"{commit}\n".encode()
    for name, content in contents.items():
        files.write(git_dir / name, content)
    (git_dir / "shallow").unlink(missing_ok=True)
    if source.is_shallow:
        shutil.copy(source.common_dir / "shallow", git_dir)


def _fill_in_lfs_files(source: Repository, copy: Repository) -> None:
    """Those that the work tree has too, as far as that takes no download."""
    asked = ["ls-files", "-z", ":(attr:filter=lfs)"]
    wanted = []
    for path in copy.git(*asked, env={"GIT_LITERAL_PATHSPECS": None}).stdout.split("\0")[:-1]:
        stored = _lfs_object(copy.root / path)
        if stored and (source.common_dir / stored).exists() and not _lfs_object(source.root / path):
            (copy.root / path).unlink()
            wanted.append(path)
    for batch in process.batches(wanted):
        copy.git(*PLAIN_INDEX, "checkout-index", "-u", "--", *batch, env={"GIT_LFS_SKIP_SMUDGE": None})


def _lfs_object(file: Path) -> str | None:
    """Where git's folder keeps the content that a pointer stands for. None for any other file."""
    with suppress(OSError), open(file, "rb") as stream:
        if pointer := POINTER.match(stream.read(1024)):
            return os.fsdecode(b"lfs/objects/%b/%b/%b" % (pointer[2], pointer[3], pointer[1]))
    return None
