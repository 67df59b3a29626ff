"""From two versions of a tree to the edits between them, with renames followed."""

import posixpath
import re
from collections import defaultdict
from functools import cache, partial
from itertools import pairwise

from narness.model.change import Edit
from narness.model.tree import Tree
from narness.system.errors import Error
from narness.system.files import decode
from narness.system.git import Blob, Differences, Repository

WORD = re.compile(r"\w+")
ALIKE = 0.5
MOST_COMPARISONS = 40_000


def edits(repository: Repository, differences: Differences, tree: Tree) -> dict[str, Edit]:
    """Links and submodules are left out: there is nothing in them for a tool to read."""
    old = {path: blob for path, (blob, _) in differences.items() if blob and blob.is_file}
    new = {path: blob for path, (_, blob) in differences.items() if blob and blob.is_file}
    gone = {path: blob for path, blob in old.items() if path not in new}
    renamed = _renames(repository, tree, gone, {path: blob for path, blob in new.items() if path not in old})

    def edit(path: str) -> Edit:
        origin = path if path in old else renamed.get(path)
        read = partial(repository.read, old[origin], origin) if origin else bytes
        return Edit(path, origin, path not in new, tree, read)

    return {path: edit(path) for path in sorted({*new, *gone} - set(renamed.values()))}


def _renames(
    repository: Repository, tree: Tree, gone: dict[str, Blob], added: dict[str, Blob]
) -> dict[str, str]:
    """New path to old. git's own search skips untracked files, and loses one that was reformatted."""
    renamed: dict[str, str] = {}
    by_id = defaultdict(list)
    for path, blob in gone.items():
        by_id[blob.id].append(path)
    for path, blob in added.items():
        if twins := by_id[blob.id]:
            namesakes = [twin for twin in twins[:100] if posixpath.basename(twin) == posixpath.basename(path)]
            renamed[path] = (namesakes or twins)[0]
            twins.remove(renamed[path])

    @cache
    def phrases(path: str) -> frozenset[tuple[str, str]]:
        try:
            words = WORD.findall(
                decode(repository.read(gone[path], path)) if path in gone else tree.text(path)
            )
        except Error:
            return frozenset()
        return frozenset(pairwise(words))

    def likeness(new: str, old: str) -> float:
        return 2 * len(phrases(new) & phrases(old)) / (len(phrases(new)) + len(phrases(old)) or 1)

    news, olds = added.keys() - renamed.keys(), gone.keys() - set(renamed.values())
    few = len(news) * len(olds) <= MOST_COMPARISONS

    def kind(path: str) -> str:
        return posixpath.splitext(path)[1] if few else posixpath.basename(path)

    by_kind = defaultdict(list)
    for path in olds:
        by_kind[kind(path)].append(path)
    pairs = [(likeness(new, old), new, old) for new in news for old in by_kind[kind(new)][:200]]
    for score, new, old in sorted(pairs, reverse=True):
        if score >= ALIKE and new not in renamed and old in olds:
            renamed[new] = old
            olds.remove(old)
    return renamed
