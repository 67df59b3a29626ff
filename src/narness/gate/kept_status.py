"""What git said of the work tree, kept by a warm process for as long as git would list the same paths.

An agent edits the same files again and again. Their content is always read afresh: only the list is kept.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from narness.system import places
from narness.system.errors import Error
from narness.system.files import stamp
from narness.system.git import SUBMODULE, Repository
from narness.system.notices import Notices
from narness.system.watch import settled_stamp

MOST_FAILURES = 3  # to follow the work tree, in a row. Then it is too large, or on another machine
RULES = (".gitignore", ".gitattributes")
GIT_READS = ("GIT_", "HOME", "XDG_CONFIG_HOME", "PATH")  # how its variables' names start
NAMES_A_FILE = (".path", "core.excludesfile", "core.attributesfile")  # how such settings' names end
# In git's folder, these say nothing of the status. A lock file tells of itself again when it takes effect.
IRRELEVANT = (".lock", "/FETCH_HEAD", "/ORIG_HEAD", "/COMMIT_EDITMSG")


class Status:
    def __init__(self, entries: str, lines: list[str]) -> None:
        self.entries = entries  # of `git ls-files`
        self.lines = lines  # of `git status --porcelain=v2`

    @cached_property
    def skipped(self) -> set[str]:
        """The folders that git ignores whole."""
        return {line[2:-1] for line in self.lines if line.startswith("! ") and line.endswith("/")}

    @cached_property
    def _modes(self) -> dict[str, str | None]:
        """The listed files that a rewrite leaves listed alike, each with any mode that it shows."""
        rows = (line.split(" ", 8) for line in self.lines if line[:2] == "1 " and line[3] == "M")
        others = {line[2:]: None for line in self.lines if line[0] in "?!"}
        return {row[8]: row[5] for row in rows} | others

    def holds_after(self, root: str, path: str) -> bool:
        """Whether git would list the same, now that something has happened to a file."""
        if os.path.basename(path) in RULES:
            return False
        try:
            mode = os.lstat(f"{root}/{path}").st_mode
        except OSError:  # as with the temporary file of a program that saves by renaming
            is_listed = any(line.removesuffix("/").endswith(f" {path}") for line in self.lines)
            return not (is_listed or f"\t{path}\0" in self.entries)
        shown = "100755" if mode & stat.S_IXUSR else "100644"
        return stat.S_ISREG(mode) and self._modes.get(path, "") in (None, shown)


class KeptStatus:
    def __init__(self) -> None:
        self._notices = Notices()
        self._status: Status | None = None
        self._skipped: set[str] = set()  # the folders that are not followed
        self._settings: list[str] = []
        self._state: object = None  # as it was when the following began
        self._is_following = False
        self._unfollowed: tuple[Repository, Status] | None = None
        self._failures = 0

    def of(self, repository: Repository) -> Status | None:
        """None if git must be asked. Its answer is then for `keep`."""
        paths, root = self._notices.paths(), str(repository.root)
        if paths is None or self._state_of(repository) != self._state:
            self._is_following, self._status = False, None
        own = (f"{repository.git_dir}/", f"{repository.common_dir}/")
        for path in paths or ():
            if path.startswith(own):
                holds = path.endswith(IRRELEVANT)
            else:
                holds = bool(self._status and self._status.holds_after(root, path.removeprefix(f"{root}/")))
            self._status = self._status if holds else None
        return self._status

    def keep(self, repository: Repository, status: Status, *, can_follow: bool) -> None:
        if not can_follow or f" {SUBMODULE} " in status.entries:
            return
        if self._is_following and self._skipped <= status.skipped:
            self._status = status
        elif self._failures < MOST_FAILURES:
            self._is_following, self._unfollowed = False, (repository, status)

    def follow(self) -> None:
        """Start to follow the work tree, if that is due. It takes a while, so it is for between two calls."""
        if self._unfollowed:
            (repository, status), self._unfollowed = self._unfollowed, None
            with suppress(Error, OSError):
                self._follow(Repository(repository.root, repository.git_dir, repository.index), status)

    def _follow(self, repository: Repository, status: Status) -> None:
        self._settings, self._skipped = sorted(set(_settings(repository))), status.skipped
        self._state = self._state_of(repository)
        self._notices.start_afresh()
        root, common = repository.root, repository.common_dir
        trees = [str(each) for each in (root, common / "refs/heads", common / "reftable") if each.is_dir()]
        flat = {repository.git_dir, repository.git_dir / "reftable", common, common / "refs", common / "info"}
        skipped = {f"{root}/{folder}" for folder in status.skipped}
        self._is_following = all(self._notices.follow(str(each)) for each in flat if each.is_dir()) and all(
            self._follow_all(each, skipped) for each in trees
        )
        self._failures = 0 if self._is_following else self._failures + 1

    def _follow_all(self, top: str, skipped: set[str]) -> bool:
        pending = [top]
        for folder in pending:  # grows as it is read
            if not self._notices.follow(folder):
                return False
            for entry in os.scandir(folder):
                if entry.is_dir(follow_symlinks=False):
                    pending += [entry.path] if entry.name != ".git" and entry.path not in skipped else []
                elif entry.is_file(follow_symlinks=False) and not self._notices.follow(entry.path):
                    return False
        return True

    def _state_of(self, repository: Repository) -> object:
        """All else that shapes git's answer. With a settings file too young to tell, it equals no other."""
        stamps = [object() if (each := settled_stamp(file)) is None else each for file in self._settings]
        variables = {name: value for name, value in os.environ.items() if name.startswith(GIT_READS)}
        if repository.index.parent != repository.git_dir:
            return object()
        return repository.root, repository.index, stamp(repository.root)[-1:], stamps, variables


def _settings(repository: Repository) -> Iterator[str]:
    """The files that git's settings come from or name, and those that would count if they were made."""
    own = os.path.join(os.path.dirname(places.config_home()), "git")
    yield from (f"{own}/{name}" for name in ("config", "ignore", "attributes"))
    yield from (os.path.expanduser("~/.gitconfig"), "/etc/gitconfig", "/etc/gitattributes")
    yield from filter(None, map(os.environ.get, ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM")))
    yield from (f"{repository.git_dir}/config.worktree", f"{repository.common_dir}/info/exclude")
    fields = repository.fields("config", "--list", "--show-origin", "-z")
    for origin, setting in zip(fields[::2], fields[1::2], strict=True):
        source = os.path.join(repository.root, origin.removeprefix("file:"))
        yield from [source] if origin.startswith("file:") else []
        name, _, value = setting.partition("\n")
        if name.endswith(NAMES_A_FILE):
            start = os.path.dirname(source) if name.startswith("include") else repository.root
            yield os.path.join(start, os.path.expanduser(value))


current: KeptStatus | None = None  # None in an ordinary process


def install() -> KeptStatus:
    global current
    current = KeptStatus()
    return current
