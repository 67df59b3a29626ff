"""How Go ties tests to source."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from narness.api import TestFinder, of_kind
from narness.languages.go.project import GoProject


class GoTests(TestFinder[GoProject]):
    def __init__(self, project: GoProject) -> None:
        super().__init__(project)
        self._files_naming: dict[str, dict[str, list[str]]] = {}  # by package, then by word

    def has_logic(self, path: str) -> bool:
        return bool(self.project.parse(path).find(kind="block"))

    def is_tested(self, path: str) -> bool:
        if self.project.tree.exists(_test_file(path)):
            return True
        return self.is_reached(path, self._users, lambda each: each.endswith("_test.go"))

    def advice(self, path: str) -> str:
        return f"add {_test_file(path)}, or call this file's code from a test"

    def _users(self, path: str) -> Iterator[str]:
        """The files that name something of this one's, in its package or by import."""
        names, package = _offered(self.project, path), self.project.package_of(path)
        if "init" in names:  # it runs for whoever imports its package
            yield from self._files_seeing[package]
        if package not in self._files_naming:
            index = self._files_naming[package] = defaultdict[str, list[str]](list)
            for file in self._files_seeing[package]:
                for word in set(re.findall(r"\w+", self.project.tree.text(file))):
                    index[word].append(file)
        for name in sorted(names):
            yield from self._files_naming[package].get(name, ())

    @cached_property
    def _files_seeing(self) -> dict[str, list[str]]:
        """By package: its own files, and those that import it."""
        found = defaultdict(list)
        for file in self.project.built_sources:
            for package in {self.project.package_of(file), *self.project.imported_packages(file)}:
                found[package].append(file)
        return found


def _test_file(path: str) -> str:
    return f"{path.removesuffix('.go')}_test.go"


def _offered(project: GoProject, path: str) -> set[str]:
    """The names by which other code can reach a file. A method is also reached through its type."""
    root = project.parse(path)
    kinds = ("function_declaration", "method_declaration", "type_spec", "var_spec")
    declared = root.find_all(**of_kind(*kinds))
    items = [item for item in declared if all(each.kind() != "block" for each in item.ancestors())]
    receivers = filter(None, (item.field("receiver") for item in items))
    names = [
        *(item.field("name") for item in items),
        *(each.find(kind="type_identifier") for each in receivers),
    ]
    return {name.text() for name in names if name} - {"_"}
