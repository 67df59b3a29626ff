"""The files whose syntax errors narness reports in another way."""

import posixpath

from narness.api import Tree, installed_languages


def is_reported_elsewhere(tree: Tree, path: str) -> bool:
    """No check of a project runs while its manifest does not parse, and each says so."""
    folder, name = posixpath.dirname(path) or ".", posixpath.basename(path)
    owners = (each for each in installed_languages().values() if name in each.manifests)
    is_manifest = name.endswith((".json", ".toml")) and any(
        each.root_of(tree, folder) == folder for each in owners
    )
    return is_manifest or path == "narness.toml"
