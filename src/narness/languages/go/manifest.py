"""go.mod and go.work, which share one syntax."""

import posixpath
import re
from collections.abc import Iterator

from narness.api import Tree, join

MANIFEST = "go.mod"
WORKSPACE = "go.work"
WORD = re.compile(r'//.*|"([^"]*)"|`([^`]*)`|(=>|[()]|(?:(?!//|=>)[^\s()])+)')


def directives(tree: Tree, path: str, verb: str) -> Iterator[list[str]]:
    """The arguments of each line with this verb, alone or in a block."""
    return (words for _, words in numbered_directives(tree, path, verb) if words)


def numbered_directives(tree: Tree, path: str, verb: str) -> Iterator[tuple[int, list[str]]]:
    """The same with their line numbers, and with the lines that lack arguments."""
    block: list[str] = []
    for number, line in enumerate(tree.text(path).split("\n"), 1):
        words = [word for groups in WORD.findall(line) if (word := "".join(groups))]
        if words[-1:] in (["("], [")"]):
            block = words[:-1] if words[-1] == "(" else []
        elif words and (whole := block + words)[0] == verb:
            yield number, whole[1:]


def members(tree: Tree, workspace: str) -> list[str]:
    return [join(posixpath.dirname(workspace), words[0]) for words in directives(tree, workspace, "use")]


def replacements(tree: Tree, path: str) -> list[str]:
    """The folders that stand in for modules."""
    targets = (words[-1] for words in directives(tree, path, "replace") if words[-2:-1] == ["=>"])
    return [join(posixpath.dirname(path), target) for target in targets]
