"""A copy of the tree, for the tools that must build or generate files before they can check."""

import json
import os
import posixpath
import re
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from narness.api import Job, Tree, join, stamp, within
from narness.languages.typescript import NODE_MODULES, installation
from narness.languages.typescript.project import TypeScriptProject

CODE = re.compile(r"\.([cm]?[jt]sx?|json|vue|svelte)$")
TYPES = re.compile(r"\.[cm]?tsx?$|(^|/)(package|tsconfig[^/]*)\.json$")
BUNDLES = re.compile(r"(^|/)(\.[^/]+|dist|build|out|coverage)/")
WRITTEN = (".map", ".tsbuildinfo")


def refreshed(job: Job[TypeScriptProject], outputs: Collection[str]) -> Tree:
    """The job's copy, brought up to date. It lacks the tree's `outputs`, and keeps its own from last time."""
    tree, root, record = job.tree, job.scratch / "copy", job.scratch / "copy.json"
    listed = set(tree.files)
    folders = list(_walk(tree, [path for path in outputs if not any(within(f, path) for f in listed)]))
    files = (join(folder, name) for folder, names in folders for name in names)
    stamps = {path: str(stamp(tree.root / path)) for path in files if _is_needed(job, path, listed)}
    links = dict(link for folder, _ in folders for link in _packages(tree, folder, root))
    now = {**stamps, **links}
    before = json.loads(record.read_text()) if record.exists() else {}
    record.unlink(missing_ok=True)  # so that a run which is killed leaves no copy that looks whole
    changed = {path for path in {*now, *before} if now.get(path) != before.get(path)}
    # What was built from a file that is gone, or with other settings, would stay behind.
    if not before or any(path not in listed or path.endswith(".json") for path in changed):
        if root.exists():
            shutil.rmtree(root)
        changed = set(now)
    for path in changed:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).unlink(missing_ok=True)
        if path in stamps and CODE.search(path):
            shutil.copyfile(tree.root / path, root / path)
        else:
            (root / path).symlink_to(links.get(path) or tree.root / path)
    record.write_text(json.dumps(now))
    return Tree(root, tree.home, lambda: stamps)


def _is_needed(job: Job[TypeScriptProject], path: str, listed: set[str]) -> bool:
    """Code, also where git ignores it because it is generated, and the project's other files."""
    if path in listed:
        return bool(CODE.search(path)) or (within(path, job.project.root) and not path.endswith(WRITTEN))
    is_source = CODE.search(path) or posixpath.basename(path).startswith(".env")
    return bool(TYPES.search(path) or (is_source and not BUNDLES.search(path))) and job.tree.exists(path)


def _walk(tree: Tree, left_out: Collection[str]) -> Iterator[tuple[str, list[str]]]:
    """Each folder with its files' names. Links are followed, since a snapshot has ignored files as links."""
    unwanted = {".git", NODE_MODULES, *tree.by_products.names}
    for top, folders, names in os.walk(tree.root, followlinks=True):
        here = os.path.relpath(top, tree.root)
        above = (tree.root / here / "_").parents
        folders[:] = [
            name
            for name in folders
            if name not in unwanted
            and join(here, name) not in left_out
            and (path := Path(top, name)) not in tree.checkouts
            and not (
                path.is_symlink() and any(each.resolve().is_relative_to(path.resolve()) for each in above)
            )
        ]
        yield here, names


def _packages(tree: Tree, folder: str, root: Path) -> Iterator[tuple[str, str]]:
    """A link for each installed package. A workspace's own lead into the copy."""
    modules = tree.root / folder / NODE_MODULES
    for entry in installation.entries(modules) if modules.is_dir() else ():
        if entry.is_dir() and not entry.name.startswith("."):
            target = Path(entry.path).resolve()
            if target.is_relative_to(tree.root) and NODE_MODULES not in target.relative_to(tree.root).parts:
                target = root / target.relative_to(tree.root)
            yield os.path.relpath(entry.path, tree.root), str(target)
