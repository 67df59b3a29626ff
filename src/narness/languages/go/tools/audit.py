"""Go's ecosystem. go.mod names the versions that are built; go.sum lists others too."""

import posixpath
import re
from collections.abc import Iterator

from narness.api import Dependency, Ecosystem, Error, OsvScanner, Release, Tree

WORD = re.compile(r'//.*|"[^"]*"|`[^`]*`|=>|[()]|(?:(?!//|=>)[^\s()])+')
CONFLICT = ("<<<<<<<", "=======", ">>>>>>>")


def _read(tree: Tree, path: str) -> Iterator[Dependency]:
    replacements = {}
    for line, words in _directives(tree, path, "replace"):
        if "=>" not in words[1:-1]:
            raise Error(f"{path}:{line} is not a replacement: write `MODULE => OTHER VERSION`")
        arrow = words.index("=>")
        replacements[tuple(words[:arrow])] = line, words[arrow + 1 :]
    for line, words in _directives(tree, path, "require"):
        if len(words) != 2:
            raise Error(f"{path}:{line} is not a requirement: write `MODULE VERSION`")
        place, used = replacements.get(tuple(words)) or replacements.get((words[0],)) or (line, words)
        if len(used) == 2:  # a folder has no version
            name, version = used
            yield Dependency(path, place, name, version[1:] if re.match(r"v\d+\.\d+\.\d", version) else None)


def _directives(tree: Tree, path: str, verb: str) -> Iterator[tuple[int, list[str]]]:
    """The arguments of each, whether it stands alone or in a block."""
    block: list[str] = []
    for number, line in enumerate(tree.text(path).split("\n"), 1):
        if line.startswith(CONFLICT):
            raise Error(f"{path}:{number} has a merge conflict")
        words = [word.strip('"`') for word in WORD.findall(line) if not word.startswith("//")]
        if words[-1:] == ["("]:
            block = words[:-1]
        elif words[-1:] == [")"]:
            block = []
        elif words and (directive := [*block, *words])[0] == verb:
            yield number, directive[1:]


def _upgrade(path: str, release: Release, fixed: str) -> str:
    folder = posixpath.dirname(path)
    command = f"run `go get {release.name}@v{fixed}`{f' in {folder}' if folder else ''}"
    return f"{command}, or edit the `replace` if one pins it"


CHECKS = [OsvScanner(Ecosystem("go", "Go", _read, _upgrade, files=("go.mod",)))]
