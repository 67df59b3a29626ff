"""Which projects a case touches, and which depend on those."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from narness.gate.bench import Bench
from narness.model.change import Change
from narness.model.project import Project
from narness.system import globs, process
from narness.system.errors import Error


@dataclass(frozen=True)
class Share:
    """A project, and its part of what is in scope."""

    project: Project
    files: tuple[str, ...]
    change: Change | None
    because: str = ""  # what it depends on that changed
    links: tuple[str, ...] = ()


def shares(bench: Bench) -> list[Share]:
    """The last is the whole repository, for the checks that belong to no language."""
    case = bench.case
    found = [share for language in case.registry.languages.values() for share in _shares_in(language, bench)]
    # A stray script does not make a project of a repository that is written in another language.
    evident = [share for share in found if _is_evident(share)]
    chosen = evident or [share for share in found if share.project.sources]
    by_project = {share.project: share for share in chosen}
    for link in case.links:
        for project in _users_of(link, bench, chosen):
            share = by_project.get(project) or Share(project, (), {})
            by_project[project] = replace(_as_dependent(share, link), links=(*share.links, link))
    by_project |= {share.project: share for share in _dependents(bench, list(by_project.values()))}
    whole = Share(
        bench.project(Project, "."), case.files, case.change, links=(*case.links, *case.request.scope.whole)
    )
    return [*by_project.values(), whole]


def _users_of(link: str, bench: Bench, touched: Sequence[Share]) -> list[Project]:
    """The projects that hold a submodule or a symbolic link, and those with a file that has its name."""
    case = bench.case
    search = ["git", "grep", "--no-index", "--exclude-standard", "-IlzF", "-e", posixpath.basename(link)]
    naming = set(process.run(search, case.tree.root, ok=(0, 1)).stdout.split("\0")) - {".gitmodules"}
    projects = (each for language in case.registry.languages.values() for each in _all_in(language, bench))
    users = [each for each in projects if not naming.isdisjoint(each.files)]
    return list(dict.fromkeys([*(share.project for share in touched if share.project.owns(link)), *users]))


def _as_dependent(share: Share, cause: str) -> Share:
    """With its manifest in scope, which every check takes to mean that its dependencies changed."""
    manifests = share.project.nearest(share.project.manifests)[:1]
    return replace(share, files=tuple(sorted({*share.files, *manifests})), because=cause)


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
        project = bench.project(language, root)
        if owned.isdisjoint(case.request.scope.whole):
            files = tuple(path for path in case.files if path in owned)
        else:
            files = tuple(path for path in project.files if not case.excluded(path))
        yield Share(project, files, None if case.change is None else change)


def _dependents(bench: Bench, touched: Sequence[Share]) -> Iterator[Share]:
    case = bench.case
    # Listing a large repository is too slow for each edit, and little depends on a project at the root.
    if case.change is None or (case.request.moment == "edit" and all(s.project.root == "." for s in touched)):
        return
    for language in dict.fromkeys(type(share.project) for share in touched):
        own = [share for share in touched if type(share.project) is language]
        changed = {*case.touched, *(share.project.root for share in own if _can_reach_others(share))}
        projects = _all_in(language, bench)
        waiting = {each: set(_upstream(each, projects)) for each in projects} if len(projects) > 1 else {}
        while reached := [each for each, upstream in waiting.items() if upstream & changed]:
            for project in reached:
                cause = min(waiting.pop(project) & changed)
                changed.add(project.root)
                share = next((each for each in own if each.project is project), Share(project, (), {}))
                yield _as_dependent(share, cause)


def _can_reach_others(share: Share) -> bool:
    paths = [*(share.change or ()), *share.links]
    return any(not (share.project.is_test(path) or path.endswith((".md", ".rst"))) for path in paths)


def _all_in(language: type[Project], bench: Bench) -> list[Project]:
    case = bench.case
    manifests = (path for path in case.tree.files if posixpath.basename(path) in language.manifests)
    folders = {posixpath.dirname(path) or "." for path in manifests if not case.excluded(path)}
    roots = {root for folder in folders if (root := language.root_of(case.tree, folder))}
    return [bench.project(language, root) for root in sorted(roots)]


def _upstream(project: Project, projects: Sequence[Project]) -> Iterator[str]:
    # A broken manifest is its own project's trouble, and is reported when that project is checked.
    with suppress(Error):
        for each in project.upstream(projects):
            if each != project.root and not (project.tree.exists(each) and project.owns(each)):
                yield each


def _is_evident(share: Share) -> bool:
    project = share.project
    has_manifest = any(project.tree.exists(project.path(name)) for name in project.manifests)
    paths = [*share.files, *(share.change or ())]
    return has_manifest or any(
        project.speaks(path) or globs.matches(project.lock_files, path) for path in paths
    )
