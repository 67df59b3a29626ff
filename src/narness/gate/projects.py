"""Which projects a change touches, and which depend on those."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from narness.gate.jobs import Jobs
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


def shares(jobs: Jobs) -> list[Share]:
    """The last is the whole repository, for the checks that belong to no language."""
    context = jobs.context
    found = [
        share for language in context.registry.languages.values() for share in _shares_in(language, jobs)
    ]
    # A stray script does not make a project of a repository that is written in another language.
    evident = [share for share in found if _is_evident(share)]
    chosen = evident or [share for share in found if share.project.sources]
    by_project = {share.project: share for share in chosen}
    for link in context.links:
        for project in _users_of(link, jobs, chosen):
            share = by_project.get(project) or Share(project, (), {})
            by_project[project] = replace(_as_dependent(share, link), links=(*share.links, link))
    by_project |= {share.project: share for share in _dependents(jobs, list(by_project.values()))}
    whole = Share(
        jobs.project(Project, "."),
        context.files,
        context.change,
        links=(*context.links, *context.request.scope.whole),
    )
    return [*by_project.values(), whole]


def _users_of(link: str, jobs: Jobs, touched: Sequence[Share]) -> list[Project]:
    """The projects that hold a submodule or a symbolic link, and those with a file that has its name."""
    context = jobs.context
    search = ["git", "grep", "--no-index", "--exclude-standard", "-IlzF", "-e", posixpath.basename(link)]
    naming = set(process.run(search, context.tree.root, ok=(0, 1)).stdout.split("\0")) - {".gitmodules"}
    projects = (each for language in context.registry.languages.values() for each in _all_in(language, jobs))
    users = [each for each in projects if not naming.isdisjoint(each.files)]
    return list(dict.fromkeys([*(share.project for share in touched if share.project.owns(link)), *users]))


def _as_dependent(share: Share, cause: str) -> Share:
    """With its manifest in scope, which every check takes to mean that its dependencies changed."""
    manifests = share.project.nearest(share.project.manifests)[:1]
    return replace(share, files=tuple(sorted({*share.files, *manifests})), because=cause)


def _shares_in(language: type[Project], jobs: Jobs) -> Iterator[Share]:
    context = jobs.context
    by_folder = defaultdict(list)
    for path in context.touched:
        by_folder[posixpath.dirname(path) or "."].append(path)
    by_root = defaultdict(set)
    for folder, paths in by_folder.items():
        if root := language.root_of(context.tree, folder):
            by_root[root].update(paths)
    for root, owned in sorted(by_root.items()):
        edits = (context.change or {}).items()
        change = {path: edit for path, edit in edits if path in owned or edit.old_path in owned}
        project = jobs.project(language, root)
        if owned.isdisjoint(context.request.scope.whole):
            files = tuple(path for path in context.files if path in owned)
        else:
            files = tuple(path for path in project.files if not context.excluded(path))
        yield Share(project, files, None if context.change is None else change)


def _dependents(jobs: Jobs, touched: Sequence[Share]) -> Iterator[Share]:
    context = jobs.context
    # Listing a large repository is too slow for each edit, and little depends on a project at the root.
    if context.change is None or (
        context.request.moment == "edit" and all(s.project.root == "." for s in touched)
    ):
        return
    for language in dict.fromkeys(type(share.project) for share in touched):
        own = [share for share in touched if type(share.project) is language]
        changed = {*context.touched, *(share.project.root for share in own if _can_reach_others(share))}
        projects = _all_in(language, jobs)
        waiting = {each: set(_upstream(each, projects)) for each in projects} if len(projects) > 1 else {}
        while reached := [each for each, upstream in waiting.items() if upstream & changed]:
            for project in reached:
                cause = min(waiting.pop(project) & changed)
                changed.add(project.root)
                share = next((each for each in own if each.project is project), Share(project, (), {}))
                yield _as_dependent(share, cause)


def _can_reach_others(share: Share) -> bool:
    paths = [*(share.change or ()), *share.links]
    with suppress(Error):  # a broken manifest is reported when its project is checked
        return any(not (share.project.is_test(path) or path.endswith((".md", ".rst"))) for path in paths)
    return True


def _all_in(language: type[Project], jobs: Jobs) -> list[Project]:
    context = jobs.context
    manifests = (path for path in context.tree.files if posixpath.basename(path) in language.manifests)
    folders = {posixpath.dirname(path) or "." for path in manifests if not context.excluded(path)}
    roots = {root for folder in folders if (root := language.root_of(context.tree, folder))}
    return [jobs.project(language, root) for root in sorted(roots)]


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
