"""What a file imports, and the names by which it can be imported.

A name is either dotted, as in `shop.price`, or a place from the repository's root, as in `/src/shop/price`,
which is what a relative import gives. Imports are read from the text: that is many times faster than parsing,
works on a file with a syntax error, and errs only by finding too many.
"""

import posixpath
import re
import sys
from collections.abc import Collection, Iterator
from itertools import accumulate

from narness.api import Project, folders_above, join

STATEMENT = re.compile(
    r"(?:^|[;:])[ \t]*+(?:from\b([\w. \t]+?))?\bimport\b[ \t]*(\((?:#.*|[^)#])*|[^;#\n]*)",
    re.MULTILINE,
)
DOTTED_STRING = re.compile(r"""["'](\w+(?:\.\w+)+|\w+(?=:\w))[\w:.]*["']""")
BARE_STRING = re.compile(r"""["'](\w+)["']""")
LOADERS = ("import_module", "__import__", "importorskip", "pytest_plugins")


def imported_by(path: str, text: str) -> set[str]:
    """Importing a module also runs its packages. A string such as `"shop.price.net"` counts as an import."""
    names = {f"/{folder}" for folder in folders_above(path)[:-1]}
    dotted = set(DOTTED_STRING.findall(text))
    if any(loader in text for loader in LOADERS):
        dotted.update(BARE_STRING.findall(text))
    for name in _statements(text):
        if name.startswith("."):
            relative = name.lstrip(".")
            package = posixpath.normpath(f"/{path}" + "/.." * (len(name) - len(relative)))
            names.update(accumulate([package, *relative.split(".")], posixpath.join))
        else:
            dotted.add(name)
    for name in dotted:
        names.update(accumulate(name.split("."), "{}.{}".format))
    return names


def names_of(project: Project, path: str) -> set[str]:
    """Any folder but a package may be on the search path, and tests put even packages there."""
    known: dict[str, set[str]] = project.kept.setdefault(names_of, {})
    return set(known.get(path) or known.setdefault(path, _names_of(project, path)))


def _names_of(project: Project, path: str) -> set[str]:
    place = place_of(path)
    names = {f"/{place}"}
    for folder in folders_above(place):
        is_package = project.tree.exists(join(folder, "__init__.py"))
        name = (place if folder == "." else place[len(folder) + 1 :]).replace("/", ".")
        may_be_root = not is_package or folder == project.root or project.is_test(path)
        if may_be_root and name.partition(".")[0] not in sys.stdlib_module_names:
            names.add(name)
    return names


def imports_from(project: Project, imported: Collection[str], path: str, name: str) -> bool:
    """Whether a name of a module, or without one the module, is among what `imported_by` gave."""
    modules = names_of(project, path)
    wanted = (f"{each}{'/' if each[0] == '/' else '.'}{name}" for each in modules) if name else modules
    return any(each in imported for each in wanted)


def place_of(path: str) -> str:
    """A module's path without its suffix, or a package's folder."""
    return posixpath.splitext(path)[0].removesuffix("/__init__")


def _statements(text: str) -> Iterator[str]:
    for module, listed in STATEMENT.findall(text.replace("\\\n", " ")):
        module = "".join(module.split())
        prefix = module if module.endswith(".") or not module else f"{module}."
        for item in re.sub(r"#.*|\(", "", listed).split(","):
            if words := item.split():
                yield prefix + words[0]
