"""Settings files that start with a byte-order mark."""

import codecs
import os
import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress

from narness.model.project import folders_above, join
from narness.model.tree import Tree

SETTINGS = re.compile(r"^\.|\.(toml|ini|cfg|jsonc?|ya?ml|mod|work)$")


def near(tree: Tree, paths: Iterable[str]) -> list[str]:
    """Those in the folders of these paths, and above."""
    folders = {posixpath.dirname(path) for path in paths}
    above = {each for folder in folders for each in folders_above(join(folder, "_"))}
    listed = ((folder, os.listdir(at)) for folder in above if (at := tree.root / folder).is_dir())
    nearby = (join(folder, name) for folder, names in listed for name in names if SETTINGS.search(name))
    return [path for path in nearby if _is_marked(tree, path)]


def remove(snapshot: Tree, paths: Iterable[str]) -> None:
    for path in paths:
        if _is_marked(snapshot, path):
            (snapshot.root / path).write_bytes(snapshot.read(path).removeprefix(codecs.BOM_UTF8))


def _is_marked(tree: Tree, path: str) -> bool:
    # A link could lead out of a snapshot, to a file that is not narness's to rewrite.
    file = tree.root / path
    with suppress(OSError):
        if file.is_file():
            with open(file, "rb") as stream:
                return stream.read(3) == codecs.BOM_UTF8 and file.resolve() == file
    return False
