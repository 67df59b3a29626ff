"""The case before the gate: which version is judged, against which base, over which files."""

import codecs
import os
import posixpath
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from narness.gate import changes, config, revisions
from narness.gate.registry import Registry
from narness.gate.request import Request
from narness.gate.snapshot import snapshot
from narness.gate.worktree import WorkTree
from narness.model.change import Change
from narness.model.check import AnyCheck, Wanted
from narness.model.config import Config
from narness.model.project import folders_above, join
from narness.model.tree import Tree
from narness.system import configuration, files, globs
from narness.system.errors import Error, Skip
from narness.system.git import REGULAR, Differences, Repository
from narness.system.store import open_store, tidy

SETTINGS = re.compile(r"^\.|\.(toml|ini|cfg|jsonc?|ya?ml|mod|work)$")


@dataclass(frozen=True)
class Base:
    """A version to compare with."""

    id: str
    differences: Differences  # links and submodules too
    edits: Change  # in scope or not


class Case:
    def __init__(self, request: Request, registry: Registry, held: ExitStack) -> None:
        self.request = request
        self.registry = registry
        self.notes: list[str] = []
        self.temp = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="narness-"))).resolve()
        found = Repository.find(request.folder)
        repository = found or Repository.stand_in(self._root_outside_git(), self.temp / "git")
        self.store = open_store(repository.root) or self.temp
        held.callback(tidy, self.store)
        self.repository = (
            repository.writing_to(self.temp / "objects", request.scope.objects) if found else repository
        )
        self.work = WorkTree(self.repository, registry.litter)
        self.paths = {self._relative(path) for path in request.scope.paths}

        self.tree_id = revisions.subject(self.work, request.scope)  # None: the work tree as it stands
        self.tree = Tree(self.work.root, self.work.root, self.work.files)
        self._marked: list[str] = []
        if self.tree_id:
            self.tree = held.enter_context(self.snapshot(self.tree_id, "change"))
        self.configure(config.load(config.reader(self.tree), registry))

        self.bases = [self._base(each) for each in revisions.bases(self.work, request.scope)] if found else []
        self._expect_paths_to_exist()
        if self.base and not (request.agent or request.scope.names_a_change):
            self._widen_if_unchanged(self.base)
        self._hide_byte_order_marks(held)

    def configure(self, settings: Config) -> None:
        self.config = settings
        self.broken = dict(self.registry.broken)
        for derived in ("change", "files", "touched"):
            vars(self).pop(derived, None)

    def adopt_invariants(self) -> None:
        """Add those that plugins bring to the configuration, once the gate has guarded that."""
        if self.request.trying:
            self.config = replace(self.config, invariants=(self.request.trying,))
            return
        ours, *others = [base.edits for base in self.bases] or [{}]
        change = {path: edit for path, edit in ours.items() if all(path in other for other in others)}
        adopted = list(self.config.invariants)
        for each in self.registry.invariants(
            self.broken, tree=self.tree, change=change, by_agent=self.request.agent, notes=self.notes
        ):
            if each.language in (None, *self.registry.languages):
                adopted.append(each)
            else:
                self.notes.append(
                    f"`{each.id}` is not enforced: no plugin knows the language `{each.language}`"
                )
        self.config = replace(self.config, invariants=tuple(adopted))

    def checks(self, wanted: Wanted | None = None) -> list[AnyCheck]:
        """At least the wanted ones; by default all."""
        return self.registry.checks(
            self.config, wanted or (lambda _: list(self.registry.languages)), self.broken
        )

    @property
    def base(self) -> Base | None:
        return self.bases[0] if self.bases else None

    @cached_property
    def change(self) -> Change | None:
        """The edits in scope. In a merge, a file that one parent already had is not the author's."""
        if not self.base:
            return None
        ours, *incoming = (base.edits for base in self.bases)
        return {
            path: replace(edit, incoming=tuple(other[path] for other in incoming))
            for path, edit in ours.items()
            if (self.named(path) or self.named(edit.old_path or path)) and not self.excluded(path)
            if all(path in other for other in incoming)
        }

    @cached_property
    def files(self) -> tuple[str, ...]:
        """The files in scope that exist."""
        if self.change is not None:
            return tuple(path for path, edit in self.change.items() if not edit.deleted)
        listed = (
            sorted(self.paths) if self.paths and all(map(self.tree.exists, self.paths)) else self.tree.files
        )
        return tuple(filter(self.in_scope, listed))

    @cached_property
    def touched(self) -> tuple[str, ...]:
        """Every path that puts its project up for checking, even one that a merge brought in."""
        changed = filter(self.in_scope, self.base.differences) if self.base else ()
        return tuple(sorted({*self.files, *changed}))

    def named(self, path: str) -> bool:
        return not self.paths or not self.paths.isdisjoint([path, *folders_above(path)])

    def excluded(self, path: str) -> bool:
        keep = self.request.scope.keep
        return globs.matches(self.config.exclude, path) or not (keep is None or keep(path))

    def in_scope(self, path: str) -> bool:
        return self.named(path) and not self.excluded(path)

    @contextmanager
    def snapshot(self, tree_id: str, slot: str) -> Iterator[Tree]:
        with snapshot(self.work, tree_id, slot, self.store, self.temp) as tree:
            for language in self.registry.languages.values():
                language.furnish(tree, self.work.ignored)
            self._unmark(tree)
            yield tree

    @contextmanager
    def turn_to_test(self, root: str) -> Iterator[None]:
        """Two runs of one suite at once could meet on a port or a file, and fail each other."""
        with ExitStack() as held:
            with suppress(OSError):
                held.enter_context(files.locked(self.store / "suites" / files.digest(root)))
            yield

    def as_git_tree(self) -> str:
        return self.tree_id or self.work.write_tree(unstaged=True, untracked=True)

    def altered(self, replaced: Mapping[str, bytes | None]) -> str:
        """The id of the judged tree with some changed files replaced, or for None deleted."""
        differences = self.base.differences if self.base else {}
        blobs = {}
        for path, content in replaced.items():
            modes = (blob.mode for blob in differences.get(path, ()) if blob and blob.is_file)
            mode = next(modes, REGULAR)
            blobs[path] = None if content is None else self.repository.store(content, path, mode)
        return self.repository.compose(self.as_git_tree(), blobs)

    def _root_outside_git(self) -> Path:
        folder, scope = self.request.folder.resolve(), self.request.scope
        if scope.names_a_change:
            raise Error(f"{folder} is not in a git repository, so it has no index and no base")
        self.notes.append("not in a git repository, so everything is checked (as with --all)")
        marks = [
            configuration.OWN_FILE,
            *(name for each in self.registry.languages.values() for name in each.manifests),
        ]
        for above in (folder, *folder.parents):
            if any((above / name).is_file() for name in marks):
                return above
        if self.request.agent:
            raise Skip("the file is in no repository and no project")
        return folder

    def _relative(self, path: Path) -> str:
        # A link that leads out of the repository is still a path in it.
        for candidate in (path.resolve(), path.parent.resolve() / path.name):
            if candidate.is_relative_to(self.work.root):
                return candidate.relative_to(self.work.root).as_posix()
        raise Error(f"{path} is outside the repository, {self.work.root}")

    def _base(self, base_id: str) -> Base:
        if self.tree_id:
            differences = self.repository.differences(base_id, self.tree_id)
        else:
            differences = self.work.differences(base_id)
        return Base(base_id, differences, changes.edits(self.repository, differences, self.tree))

    def _expect_paths_to_exist(self) -> None:
        for path in sorted(self.paths):
            if not (os.path.lexists(self.tree.root / path) or self.request.agent):
                differences = self.base.differences if self.base else ()
                if not any(path in (each, *folders_above(each)) for each in differences):
                    raise Error(f"no such file or folder: {path}")

    def _widen_if_unchanged(self, base: Base) -> None:
        if not any(map(self.named, base.differences)):
            self.notes.append("nothing changed, so everything is checked (as with --all)")
            self.bases = []

    def _hide_byte_order_marks(self, held: ExitStack) -> None:
        """Many tools refuse or misread settings that start with a mark, so they are shown a copy without."""
        folders = {posixpath.dirname(path) for path in self.touched}
        above = {each for folder in folders for each in folders_above(join(folder, "_"))}
        listed = ((folder, os.listdir(at)) for folder in above if (at := self.tree.root / folder).is_dir())
        nearby = (join(folder, name) for folder, names in listed for name in names if SETTINGS.search(name))
        if marked := [path for path in nearby if _is_marked(self.tree, path)]:
            known = {name for check in self.checks() for name in check.settings}
            known.update(name for language in self.registry.languages.values() for name in language.manifests)
            self._marked = [path for path in marked if posixpath.basename(path) in known]
        if self._marked and not self.tree_id:
            self.tree_id = self.as_git_tree()
            self.tree = held.enter_context(self.snapshot(self.tree_id, "change"))
        self._unmark(self.tree)

    def _unmark(self, tree: Tree) -> None:
        for path in self._marked:
            if _is_marked(tree, path):
                (tree.root / path).write_bytes(tree.read(path).removeprefix(codecs.BOM_UTF8))


def _is_marked(tree: Tree, path: str) -> bool:
    # A link could lead out of a snapshot, to a file that is not narness's to rewrite.
    file = tree.root / path
    with suppress(OSError):
        if file.is_file():
            with open(file, "rb") as stream:
                return stream.read(3) == codecs.BOM_UTF8 and file.resolve() == file
    return False
