"""A Maven build, with all its modules."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from narness.api import (
    Change,
    FileImpact,
    Project,
    Selection,
    Trail,
    Tree,
    folders_above,
    is_plain_prose,
    join,
    walk,
)

POM = "pom.xml"
TEST_CLASS = re.compile(r"(^|/)(Test\w*|\w*(Tests?|TestCase))\.java$")  # those that Surefire runs


class JavaProject(Project):
    language = "java"
    suffixes = (".java",)
    manifests = (POM,)
    by_products = ("target",)
    comment_kinds = ("line_comment", "block_comment")

    @classmethod
    def root_of(cls, tree: Tree, folder: str) -> str | None:
        root = super().root_of(tree, folder)
        for above in folders_above(root) if root and root != "." else ():
            if f"<module>{posixpath.relpath(str(root), above)}" in tree.text(join(above, POM)):
                root = above
        return root

    def is_test(self, path: str) -> bool:
        return "/src/test/" in f"/{path}"

    def folders_of(self, path: str) -> list[str]:
        """Without a package's, since `com/example` holds no examples."""
        return super().folders_of(re.sub(r"(src/\w+/java/).*/", r"\1", path))

    def holds_tests(self, path: str) -> bool:
        return self.is_test(path) and bool(TEST_CLASS.search(path))

    def importers(self, paths: Iterable[str], *, transitive: bool) -> set[str]:
        return set(walk(paths, self.users) if transitive else self.users(list(paths)))

    def users(self, paths: Collection[str]) -> Trail:
        """A file is taken to use each class that it names, since one of its own package needs no import."""
        return {user: path for path in paths for user in self._naming[class_of(path)] if user != path}

    def affected_tests(self, paths: Collection[str], change: Change | None) -> Selection:
        return _Impact(self).select(paths, change)

    @cached_property
    def _naming(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.sources:
            for word in set(re.findall(r"\b[A-Z]\w*", self.tree.text(path))):
                found[word].append(path)
        return found


class _Impact(FileImpact):
    def __init__(self, project: JavaProject) -> None:
        super().__init__(project, list(filter(project.holds_tests, project.sources)))
        self.project = project

    def dependants(self, paths: Collection[str]) -> Trail:
        return walk(paths, self.project.users)

    def reasons_to_widen(self, paths: list[str]) -> Iterator[str]:
        for path in paths:
            if not (self.project.speaks(path) or is_plain_prose(self.project, path)):
                yield f"{path} is not Java, so any test may depend on it"
        yield from self.unreached(paths)


def class_of(path: str) -> str:
    return posixpath.basename(path).removesuffix(".java")
