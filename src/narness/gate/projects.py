"""Which projects a case touches."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from narness.gate.bench import Bench
from narness.model.change import Change
from narness.model.project import Project
from narness.system import globs


@dataclass(frozen=True)
class Share:
    """A project, and its part of what is in scope."""

    project: Project
    files: tuple[str, ...]
    change: Change | None


def shares(bench: Bench) -> list[Share]:
    """The last is the whole repository, for the checks that belong to no language."""
    case = bench.case
    found = [share for language in case.registry.languages.values() for share in _shares_in(language, bench)]
    # A stray script does not make a project of a repository that is written in another language.
    evident = [share for share in found if _is_evident(share)]
    chosen = evident or [share for share in found if share.project.sources]
    return [*chosen, Share(bench.project(Project, "."), case.files, case.change)]


def _shares_in(language: type[Project], bench: Bench) -> Iterator[Share]:
    case = bench.case
    by_folder = defaultdict(list)
    for path in case.touched:
        by_folder[posixpath.dirname(path) or "."].append(path)
    by_root = defaultdict(set)
    for folder, paths in by_folder.items():
        if root := language.root_of(case.tree, folder):
            by_root[root].update(paths)
    for root, owned in sorted(by_root.items()):
        edits = (case.change or {}).items()
        change = {path: edit for path, edit in edits if path in owned or edit.old_path in owned}
        files = tuple(path for path in case.files if path in owned)
        yield Share(bench.project(language, root), files, None if case.change is None else change)


def _is_evident(share: Share) -> bool:
    project = share.project
    has_manifest = any(project.tree.exists(project.path(name)) for name in project.manifests)
    paths = [*share.files, *(share.change or ())]
    return has_manifest or any(
        project.speaks(path) or globs.matches(project.lock_files, path) for path in paths
    )
