"""What a project itself defines, going by names, since a type checker's message gives no more."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from narness.languages.python.project import PythonProject

DEFINITION = re.compile(r"^[ \t]*(?:async )?(def|class) (\w+)(?:\[.*?\])?(?:\(([^)]*)\))?", re.MULTILINE)
DECORATOR = re.compile(r"^[ \t]*@([\w.]+)", re.MULTILINE)
HARMLESS_DECORATORS = frozenset(
    {"abstractmethod", "classmethod", "dataclass", "final", "override", "staticmethod"}
)
HARMLESS_BASES = frozenset({"", "object", "ABC", "Exception", "NamedTuple"})
CHANGES_IMPORTS = re.compile(rb"sys\.modules\[|sys\.meta_path|__path__")
DEEPEST = 8  # classes of the same name can make a chain of bases endless


class Definition(NamedTuple):
    path: str
    bases: list[str]
    is_decorated: bool


class Definitions:
    def __init__(self, project: PythonProject) -> None:
        self._project = project
        self._found: dict[tuple[str, str], list[Definition]] = defaultdict(list)

    def files_of(self, module: str) -> list[str]:
        place = module.replace(".", "/")
        ends = (f"/{place}.py", f"/{place}/__init__.py")
        return [path for path in self._sources if f"/{path}".endswith(ends)]

    def may_be_found(self, module: str) -> bool:
        """Whether it would be, if a folder that is no package were on the search path, as pytest arranges."""
        place = module.replace(".", "/")
        tops = (path[: path.rindex(place)] for path in self.files_of(module))
        return any(not self._project.tree.exists(f"{top}__init__.py") for top in tops)

    def is_hidden_from_checkers(self, module: str) -> bool:
        """Whether a module is compiled, or belongs to an installed package that makes up its modules."""
        project, parts = self._project, module.lstrip(".").split(".")
        if not all(part.isidentifier() for part in parts):
            return False
        if any(path.endswith(f"/{parts[-1]}.pyx") for path in project.files):
            return True
        for folder in (*project.installed_packages(), project.folder, project.folder / "src"):
            if any(folder.glob(f"{'/'.join(parts)}.*so")):
                return True
        above = ["/".join(parts[:depth]) for depth in range(1, len(parts))]
        files = (
            folder / f"{place}{end}"
            for folder in project.installed_packages()
            for place in above
            for end in (".py", "/__init__.py")
        )
        return any(file.is_file() and CHANGES_IMPORTS.search(file.read_bytes()) for file in files)

    def is_plain_function(self, name: str, owner: str | None) -> bool:
        """Whether its parameters are what its `def` says. A class stands for its constructor."""
        if owner is None and self._named("class", name):
            name, owner = "__init__", name
        elif owner is None and name.startswith("__"):  # an older ty does not say whose it is
            return False
        found = self._named("def", name)
        if owner:
            classes = self._named("class", owner)
            if name == "__init__" and any(each.is_decorated for each in classes):
                return False
            found = [each for each in found if any(each.path == other.path for other in classes)]
        return bool(found) and not any(each.is_decorated for each in found)

    def is_plain_class(self, name: str, depth: int = 0) -> bool:
        """Whether all that its instances have is written in the project. A mixin counts on other classes."""
        found = self._named("class", name)
        if not found or depth > DEEPEST or "Mixin" in name:
            return False
        bases = {base for each in found for base in each.bases} - HARMLESS_BASES - {name}
        return not any(each.is_decorated for each in found) and all(
            self.is_plain_class(base, depth + 1) for base in bases
        )

    def is_decorated_class(self, name: str) -> bool:
        """Whether a decorator rewrites a class of this name."""
        return any(each.is_decorated for each in self._named("class", name))

    @cached_property
    def _sources(self) -> list[str]:
        """Those of the repository's other projects too."""
        return list(filter(self._project.speaks, self._project.tree.files))

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {path: self._project.tree.text(path) for path in self._sources}

    def _named(self, kind: str, name: str) -> list[Definition]:
        if name and (kind, name) not in self._found:
            needle = f"{kind} {name}"
            self._found[kind, name] = [
                _definition(path, text, match)
                for path, text in self._texts.items()
                if needle in text
                for match in DEFINITION.finditer(text)
                if match.group(1, 2) == (kind, name)
            ]
        return self._found[kind, name]


def _definition(path: str, text: str, match: re.Match[str]) -> Definition:
    # Its decorators stand between it and the blank line or the definition before it.
    start = max(text.rfind(mark, 0, match.start()) for mark in ("\n\n", "def ", "class "))
    decorators = DECORATOR.findall(text[max(start, 0) : match.start()])
    bases = [each.strip().partition("[")[0].rpartition(".")[2] for each in (match[3] or "").split(",")]
    is_decorated = not HARMLESS_DECORATORS.issuperset(each.rpartition(".")[2] for each in decorators)
    return Definition(path, bases, is_decorated)
