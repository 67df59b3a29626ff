"""What one run is about: the version that is judged, its bases, the configuration and the files in scope."""

import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from narness.gate import byte_order_marks, changes, config, kept_status, revisions, sparse
from narness.gate.registry import Registry
from narness.gate.request import Request
from narness.gate.snapshot import Snapshots
from narness.gate.surroundings import Surroundings
from narness.gate.worktree import WorkTree
from narness.model.change import Change
from narness.model.check import AnyCheck, Wanted
from narness.model.config import Config
from narness.model.project import folders_above
from narness.model.tree import Tree
from narness.system import configuration, files, globs, parsed, temporary
from narness.system.display import count
from narness.system.errors import Error, Skip
from narness.system.git import REGULAR, Differences, Repository
from narness.system.store import open_store, tidy


@dataclass(frozen=True)
class Base:
    """A version to compare with."""

    id: str
    differences: Differences  # links and submodules too
    edits: Change  # in scope or not


class Context:
    def __init__(self, request: Request, registry: Registry, held: ExitStack) -> None:
        self.request = request
        self.registry = registry
        self.notes: list[str] = []
        self.errors: list[str] = []  # why some rules cannot be enforced
        self.reads: dict[str, Sequence[int]] = {}  # the files elsewhere that tests read, with their stamps
        self.read_inside: set[str] = set()  # the repository's own files that they read
        if not kept_status.current:  # a warm process does this between its calls
            temporary.remove_abandoned()
        self.temp = held.enter_context(temporary.folder())
        found = Repository.find(request.folder)
        repository = found or Repository.stand_in(self._root_outside_git(), self.temp / "git")
        self.store = open_store(repository.root) or self.temp
        if self.store != self.temp:
            held.callback(tidy, self.store)
            if request.cache:
                held.enter_context(parsed.kept_in(self.store))
        self.repository = (
            repository.writing_to(self.temp / "objects", request.scope.objects) if found else repository
        )
        is_edit = bool(found) and request.moment == "edit" and request.scope.is_work_tree
        self.work = WorkTree(self.repository, registry.by_products, for_an_edit=is_edit)
        self.surroundings = Surroundings(self.work, registry.languages.values())
        self.paths = {self._relative(path) for path in request.scope.paths}

        self.tree_id = revisions.subject(self.work, request)  # None: the work tree as it stands
        self.tree = Tree(
            self.work.root, self.work.root, lambda: self.work.files, by_products=registry.by_products
        )
        ids = revisions.bases(self.work, request.scope) if found else []
        differences = [self.differences(each) for each in ids]
        self._marked: list[str] = []
        self._choose_tree(
            [*(path for each in differences[:1] for path in each if self.named(path)), *request.scope.whole],
            held,
        )
        self.bases = [
            Base(id, each, changes.edits(self.repository, each, self.tree))
            for id, each in zip(ids, differences, strict=True)
        ]
        self.unloadable: Error | None = None  # why the tree's own configuration is not in use
        self.configure(request.config or self._load_configuration())
        self._expect_paths_to_exist()
        if self.base and not (request.agent or request.scope.names_a_change):
            self._widen_if_unchanged(self.base)
        if self.snapshots.sparse and not self.base:
            self.notes.append(f"the sparse checkout leaves {count(len(self.work.absent), 'file')} unchecked")
        self._remove_byte_order_marks(held)

    def _choose_tree(self, changed: Sequence[str], held: ExitStack) -> None:
        """Judge a snapshot where the work tree holds another version, or lacks what the checks need."""
        languages = self.registry.languages.values()
        relevant = () if self.request.mid_edit else languages
        widened = sparse.needs_every_file(self.work, self.tree, changed, relevant, self.notes)
        is_sparse = bool(self.work.absent) and not widened
        self.snapshots = Snapshots(self.work, self.surroundings, self.store, self.temp, is_sparse)
        if self.tree_id or widened or (self.tree.main and self._needs_main_checkout(changed)):
            self.tree_id = self.as_git_tree()
            self.tree = held.enter_context(self.snapshot(self.tree_id, self.slot))

    def _needs_main_checkout(self, changed: Sequence[str]) -> bool:
        folders = {posixpath.dirname(path) or "." for path in changed or self.tree.files}
        return any(
            language.needs_snapshot(self.tree, root)
            for language in self.registry.languages.values()
            for root in filter(None, {language.root_of(self.tree, folder) for folder in folders})
        )

    def _load_configuration(self) -> Config:
        """An agent that breaks the configuration must not turn the gate off for the rest of its work."""
        try:
            return config.load(config.reader(self.tree), self.registry)
        except Error as error:
            rest = self.base and self.base.edits.keys() - {configuration.OWN_FILE}
            if not (self.request.agent and rest and self.base_configs):
                raise
            self.unloadable = error
            return self.base_configs[0]

    @cached_property
    def base_configs(self) -> list[Config]:
        """Each base's configuration. Empty if one does not load, since that guarded nothing."""
        with suppress(Error):
            return [
                config.load(config.base_reader(self.tree, base.edits), self.registry) for base in self.bases
            ]
        return []

    @property
    def slot(self) -> str:
        """The name under which the judged tree's snapshot and its tools' caches are kept."""
        return "rerun" if self.request.scope.tree else "change" if self.tree_id else "work"

    def configure(self, settings: Config) -> None:
        self.config = settings
        self.broken = dict(self.registry.broken)
        for derived in ("change", "files", "links", "touched"):
            vars(self).pop(derived, None)

    def add_plugin_invariants(self) -> None:
        """Add those that plugins bring to the configuration, once that has been compared with the base's."""
        if self.request.trying:
            self.config = replace(self.config, invariants=(self.request.trying,))
            return
        ours, *others = [base.edits for base in self.bases] or [{}]
        change = {path: edit for path, edit in ours.items() if all(path in other for other in others)}
        adopted = list(self.config.invariants)
        for each in self.registry.invariants(
            self.broken,
            tree=self.tree,
            change=change,
            by_agent=self.request.agent,
            notes=self.notes,
            errors=self.errors,
        ):
            if each.language in (None, *self.registry.languages):
                adopted.append(each)
            else:
                known = ", ".join(self.registry.languages)
                self.errors.append(f"`{each.id}` is for the language `{each.language}`; narness has {known}")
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
    def links(self) -> tuple[str, ...]:
        """The submodules and symbolic links in scope that changed."""
        differences = self.base.differences.items() if self.base else ()
        changed = (path for path, blobs in differences if any(blob and not blob.is_file for blob in blobs))
        return tuple(filter(self.in_scope, changed))

    @cached_property
    def touched(self) -> tuple[str, ...]:
        """Every path that puts its project up for checking, even one that a merge brought in."""
        changed = filter(self.in_scope, self.base.differences) if self.base else ()
        return tuple(sorted({*self.files, *changed, *self.request.scope.whole}))

    def named(self, path: str) -> bool:
        return not self.paths or not self.paths.isdisjoint([path, *folders_above(path)])

    def excluded(self, path: str) -> bool:
        keep = self.request.scope.keep
        return globs.matches(self.config.exclude, path) or not (keep is None or keep(path))

    def in_scope(self, path: str) -> bool:
        return self.named(path) and not self.excluded(path)

    @contextmanager
    def snapshot(self, tree_id: str, slot: str, *, keep_marks: bool = False) -> Iterator[Tree]:
        """A checkout of a tree. Its settings files lose their byte-order marks, unless `keep_marks`."""
        with self.snapshots.holding(tree_id, slot) as tree:
            for language in self.registry.languages.values():
                language.furnish(tree, self.work.ignored)
            byte_order_marks.remove(tree, () if keep_marks else self._marked)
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

    def differences(self, base_id: str) -> Differences:
        if self.tree_id:
            return self.repository.differences(base_id, self.tree_id)
        return self.work.differences(base_id)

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

    def _remove_byte_order_marks(self, held: ExitStack) -> None:
        """Many tools refuse or misread settings that start with a mark, so they are shown a copy without."""
        if marked := byte_order_marks.near(self.tree, self.touched):
            known = {name for check in self.checks() for name in check.settings}
            known.update(name for language in self.registry.languages.values() for name in language.manifests)
            self._marked = [path for path in marked if posixpath.basename(path) in known]
        if self._marked and not self.tree_id:
            self.tree_id = self.as_git_tree()
            self.tree = held.enter_context(self.snapshot(self.tree_id, self.slot))
        byte_order_marks.remove(self.tree, self._marked)
