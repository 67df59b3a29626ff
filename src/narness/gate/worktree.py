"""The person's work tree at one instant, as `git status` saw it."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import translate
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from narness.gate import kept_status
from narness.model.project import folders_above
from narness.system import checkouts, drafts, process
from narness.system.by_products import ByProducts
from narness.system.errors import Error
from narness.system.files import digest, stamp
from narness.system.git import REGULAR, SUBMODULE, SYMLINK, Blob, Differences, Repository
from narness.system.limits import FILE_BYTES

SMALL_FOLDER = 500  # files
LISTING = ("ls-files", "-z", "-v", "--stage")
STATUS = (
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--untracked-files=all",
    "--ignored=matching",
    "--ignore-submodules=none",
)
# In `ls-files -v --stage`: an entry that is marked assume-unchanged or skip-worktree, a file, and a link.
MARKED = re.compile("\0([a-zS]) [^\t]*\t([^\0]*)")
TRACKED_FILE = re.compile("\0. 100[^\t]*\t([^\0]*)")
LINK = re.compile(f"\0. {SYMLINK} [^\t]*\t([^\0]*)")


class WorkTree:
    def __init__(self, repository: Repository, by_products: ByProducts, *, for_an_edit: bool = False) -> None:
        self.repository = repository
        self.root = repository.root
        self.by_products = by_products
        self.head: str | None = None
        self.in_head: dict[str, Blob | None] = {}  # for each path that may differ from HEAD
        self.modes: dict[str, str] = {}  # as git sees them, which core.fileMode affects
        self.unstaged: set[str] = set()
        self.conflicted: set[str] = set()
        self.untracked: set[str] = set()
        self.ignored: set[str] = set()
        self.absent: set[str] = set()  # tracked, and left out by a sparse checkout
        self._staged: dict[str, Blob | None] = {}
        self._overlooked: list[str] = []  # git was told to assume that these are as the index has them
        kept = kept_status.current if for_an_edit else None
        known = kept.of(repository) if kept else None
        self.entries = known.entries if known else "\0" + repository.git(*LISTING).stdout
        for mark, path in MARKED.findall(self.entries):
            if mark in "Ss" and not os.path.lexists(f"{self.root}/{path}"):
                self.absent.add(path)
            else:
                self._overlooked.append(path)
        status = known.lines if known else self._status()
        self._read_status(status)
        if kept and not known:
            kept.keep(repository, kept_status.Status(self.entries, status), can_follow=not self._overlooked)

    @contextmanager
    def _draft(self) -> Iterator[Repository]:
        """A copy of the index in which git overlooks no file."""
        with self.repository.draft() as draft:
            for flag in ("--no-assume-unchanged", "--no-skip-worktree") if self._overlooked else ():
                draft.git("update-index", flag, "-z", "--stdin", stdin=_listed(self._overlooked))
            yield draft

    def _status(self) -> list[str]:
        if not self._overlooked:
            return self.repository.fields("status", *STATUS)
        with self._draft() as draft:
            return draft.fields("status", *STATUS)

    def _read_status(self, status: list[str]) -> None:
        is_by_product = cache(self._is_by_product)
        for entry in status:
            kind, rest = entry.split(" ", 1)
            if kind == "#" and rest.startswith("branch.oid") and not rest.endswith("(initial)"):
                self.head = rest.split()[1]
            elif kind == "1":
                sides, _, head_mode, staged_mode, mode, head_id, staged_id, path = rest.split(" ", 7)
                self.in_head[path], self.modes[path] = Blob.of(head_mode, head_id), mode
                self._staged[path] = Blob.of(staged_mode, staged_id)
                if sides[1] != ".":
                    self.unstaged.add(path)
            elif kind == "u":
                _, _, _, our_mode, _, mode, _, our_id, _, path = rest.split(" ", 9)
                self.in_head[path], self.modes[path] = Blob.of(our_mode, our_id), mode
                self.conflicted.add(path)
            elif kind in "?!" and drafts.NAME.search(rest):
                with suppress(OSError):
                    drafts.discard(self.root / rest)
            elif kind == "!" or (kind == "?" and rest.endswith("/")):  # the latter is a nested repository
                self.ignored.add(rest.removesuffix("/"))
            elif kind == "?":
                if folder := next(filter(is_by_product, reversed(folders_above(rest)[:-1])), None):
                    self.ignored.add(folder)
                else:
                    self.in_head.setdefault(rest, None)
                    self.untracked.add(rest)
        # An environment that ignores itself, as uv's does, is listed by its contents.
        for outer in [posixpath.dirname(each) for each in self.ignored if each.endswith("/.gitignore")]:
            if self.by_products.is_environment(self.root / outer) and f"\t{outer}/" not in self.entries:
                self.ignored = {outer, *(each for each in self.ignored if not each.startswith(f"{outer}/"))}

    @cached_property
    def links(self) -> list[str]:
        """Its symbolic links that git does not ignore."""
        new = (path for path in self.untracked if (self.root / path).is_symlink())
        return [*LINK.findall(self.entries), *new]

    @cached_property
    def _other_checkouts(self) -> set[Path]:
        return set(map(Path, checkouts.others(str(self.root))))

    def _is_by_product(self, folder: str) -> bool:
        return self._is_cache(folder) or self.by_products.is_environment(self.root / folder)

    def _is_cache(self, path: str) -> bool:
        if self.by_products.is_environment(self.root / path):
            return False
        is_named = bool(_any_of(self.by_products.names).match(os.path.basename(path)))
        is_checkout = self.root / path in self._other_checkouts  # as agents keep them, in `.claude/worktrees`
        return is_named or is_checkout or (self.root / path / "CACHEDIR.TAG").exists()

    @cached_property
    def build_inputs(self) -> list[str]:
        """The ignored files and folders that a build may need: all but caches."""
        is_cache = cache(self._is_cache)
        return sorted(
            path for path in self.ignored if not any(map(is_cache, [path, *folders_above(path)[:-1]]))
        )

    def small_folder(self, path: str) -> list[str] | None:
        """The files and empty folders at an ignored path. None for an environment, or for too many."""
        if self.by_products.is_environment(self.root / path) or (self.root / path).is_symlink():
            return None
        found = list(islice(self._walk(path), SMALL_FOLDER + 1))
        return found if len(found) <= SMALL_FOLDER else None

    def _walk(self, path: str) -> Iterator[str]:
        if (self.root / path).is_symlink() or not (self.root / path).is_dir():
            yield path
        elif not self._is_cache(path) and os.access(self.root / path, os.R_OK):
            if not (names := sorted(os.listdir(self.root / path))):
                yield path
            for name in names:
                yield from self._walk(f"{path}/{name}")

    @cached_property
    def input_stamps(self) -> dict[str, list[int]]:
        paths = (file for path in self.build_inputs for file in self.small_folder(path) or [path])
        return {path: list(stamp(self.root / path)) for path in paths}

    @cached_property
    def inputs_key(self) -> str:
        return digest(self.input_stamps)

    @cached_property
    def contents(self) -> dict[str, Blob | None]:
        """What each path that may differ from HEAD holds now."""
        found: dict[str, Blob | None] = {}
        readable = []
        for path in self.in_head:
            file = self.root / path
            if path in self.absent:
                found[path] = self._staged[path]
            elif self.modes.get(path) == SUBMODULE:
                found[path] = self._submodule(file) or self._staged.get(path)
            elif file.is_symlink():
                target = os.fsencode(os.readlink(file))
                found[path] = Blob(SYMLINK, self.repository.ask("hash-object", "--stdin", stdin=target))
            elif not file.is_file():
                found[path] = None
            elif file.stat().st_size > FILE_BYTES or not os.access(file, os.R_OK):
                found[path] = Blob(REGULAR, digest(stamp(file)))
            else:
                readable.append(path)
        for batch in process.batches(readable):
            ids = self.repository.ask("hash-object", "--", *batch).split()
            found |= {path: Blob(self._mode(path), id) for path, id in zip(batch, ids, strict=True)}
        return found

    def _mode(self, path: str) -> str:
        if path not in self.untracked:
            return self.modes[path]
        return "100755" if os.access(self.root / path, os.X_OK) else REGULAR

    def _submodule(self, folder: Path) -> Blob | None:
        """Its commit, or a key if it has uncommitted work. None if it is not checked out."""
        repository = Repository.find(folder)
        if not (repository and repository.root == folder):
            return None
        inner = WorkTree(repository, self.by_products)
        return Blob(SUBMODULE, inner.head if inner.head and not inner.in_head else inner.key)

    @cached_property
    def key(self) -> str:
        """The same whenever the content is."""
        return digest(self.head, sorted(self.contents.items()))

    @cached_property
    def files(self) -> set[str]:
        tracked = set(TRACKED_FILE.findall(self.entries))
        now = {path for path, blob in self.contents.items() if blob and blob.is_file}
        return ((tracked - self.contents.keys()) | now) - self.absent

    def differences(self, base: str) -> Differences:
        committed = self.repository.differences(base, self.head) if self.head and base != self.head else {}
        if not self.head:
            committed = self.repository.differences(base, self.repository.empty_tree())
        for path, now in self.contents.items():
            committed[path] = (committed[path][0] if path in committed else self.in_head[path], now)
        return {path: (old, new) for path, (old, new) in committed.items() if old != new}

    def write_tree(self, *, unstaged: bool, untracked: bool) -> str:
        """The id of a tree that holds the index, and on request the rest."""
        if self.conflicted and not unstaged:
            raise Error(f"{min(self.conflicted)} has an unresolved conflict: resolve it, then `git add` it")
        paths = (self.unstaged | self.conflicted if unstaged else set()) | (
            self.untracked if untracked else set()
        )
        with self._draft() as draft:
            if listed := _listed(sorted(filter(self._fits, paths))):
                draft.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed)
            return draft.ask("write-tree", "--missing-ok")

    def _fits(self, path: str) -> bool:
        return path not in self.untracked or (stamp(self.root / path) or (0,))[0] <= FILE_BYTES


@cache
def _any_of(names: frozenset[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, names)) or "(?!)")


def _listed(paths: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))
