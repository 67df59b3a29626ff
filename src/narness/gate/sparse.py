"""When a sparse checkout lacks files that the verdict depends on."""

import posixpath
from collections.abc import Collection, Iterable, Iterator

from narness.gate.worktree import WorkTree
from narness.model.project import PROSE, Project, join, within
from narness.model.tree import Tree
from narness.system import configuration
from narness.system.errors import Error
from narness.system.globs import matches

MOST_FILES = 100_000  # that a snapshot adds to a sparse checkout


def needs_every_file(
    work: WorkTree, tree: Tree, changed: Collection[str], languages: Iterable[type[Project]], notes: list[str]
) -> bool:
    """Whether to judge a snapshot that is not sparse. Without `languages`, only the changed files count."""
    languages = list(languages)
    settings = (path for path in work.absent if changed and languages and configuration.is_settings(path))
    essential = min(work.absent.intersection(changed) or settings, default=None)
    if not (lacking := essential or min(_rest_of_projects(work, tree, changed, languages), default=None)):
        return False
    if not work.repository.is_partial and len(work.absent) <= MOST_FILES:
        notes.append(f"the sparse checkout lacks {lacking}, so a copy with every file is checked")
        return True
    advice = f"to check it, run: git sparse-checkout add {posixpath.dirname(lacking) or lacking}"
    if essential:
        raise Error(f"{lacking} is outside the sparse checkout; {advice}")
    notes.append(f"{lacking} is outside the sparse checkout, so it is not checked; {advice}")
    return False


def _rest_of_projects(
    work: WorkTree, tree: Tree, changed: Collection[str], languages: Iterable[type[Project]]
) -> Iterator[str]:
    """The absent source, manifests and data of the projects that the change touches."""
    for language in languages:
        roots = {path: language.root_of(tree, posixpath.dirname(path) or ".") for path in changed}
        touched = {
            root
            for path, root in roots.items()
            if root
            if path.endswith(language.suffixes) or any(tree.exists(join(root, n)) for n in language.manifests)
        }
        for path in work.absent if touched else ():
            is_code = path.endswith(language.suffixes) or posixpath.basename(path) in language.manifests
            is_data = not work.repository.is_partial and not matches(PROSE, path)  # a test may read it
            if (is_code or is_data) and any(within(path, root) for root in touched):
                yield path
