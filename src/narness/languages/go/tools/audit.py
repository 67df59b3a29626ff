"""Go's ecosystem. go.mod names the versions that are built; go.sum lists others too."""

import posixpath
import re
from collections.abc import Iterator

from narness.api import Dependency, Ecosystem, Error, OsvScanner, Release, Tree
from narness.languages.go.manifest import numbered_directives

CONFLICT = ("<<<<<<<", "=======", ">>>>>>>")


def _read(tree: Tree, path: str) -> Iterator[Dependency]:
    for number, text in enumerate(tree.text(path).split("\n"), 1):
        if text.startswith(CONFLICT):
            raise Error(f"{path}:{number} has a merge conflict")
    replacements = {}
    for line, words in numbered_directives(tree, path, "replace"):
        if "=>" not in words[1:-1]:
            raise Error(f"{path}:{line} is not a replacement: write `MODULE => OTHER VERSION`")
        arrow = words.index("=>")
        replacements[tuple(words[:arrow])] = line, words[arrow + 1 :]
    for line, words in numbered_directives(tree, path, "require"):
        if len(words) != 2:
            raise Error(f"{path}:{line} is not a requirement: write `MODULE VERSION`")
        place, used = replacements.get(tuple(words)) or replacements.get((words[0],)) or (line, words)
        if len(used) == 2:  # a folder has no version
            name, version = used
            yield Dependency(path, place, name, version[1:] if re.match(r"v\d+\.\d+\.\d", version) else None)


def _upgrade(path: str, release: Release, fixed: str) -> str:
    folder = posixpath.dirname(path)
    command = f"run `go get {release.name}@v{fixed}`{f' in {folder}' if folder else ''}"
    return f"{command}, or edit the `replace` if one pins it"


CHECKS = [OsvScanner(Ecosystem("go", "Go", _read, _upgrade, files=("go.mod",)))]
