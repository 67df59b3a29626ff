"""How Go ties tests to source."""

import re

from narness.api import GoProject
from narness_test_discipline.diff import ReadDiff
from narness_test_discipline.replay.check import Replay
from narness_test_discipline.replay.go import GoDialect
from narness_test_discipline.untested import TestFinder, UntestedSource


class GoTests(TestFinder[GoProject]):
    def has_logic(self, project: GoProject, path: str) -> bool:
        return bool(project.parse(path).find(kind="block"))

    def is_tested(self, project: GoProject, path: str) -> bool:
        return project.tree.exists(_test_file(path)) or _is_reached(project, path)

    def advice(self, project: GoProject, path: str) -> str:
        return f"add {_test_file(path)}, or call this file's code from a test"


def _test_file(path: str) -> str:
    return f"{path.removesuffix('.go')}_test.go"


def _is_reached(project: GoProject, path: str) -> bool:
    """Whether a test names something of the file's, or of a file that does, in its package or by import."""
    pending, seen = [path], {path}
    users = {
        each: {project.package_of(each), *project.imported_packages(each)} for each in project.built_sources
    }
    for source in pending:  # grows as it is read
        names, package = _offered(project, source), project.package_of(source)
        for user in (each for each, packages in users.items() if package in packages and each not in seen):
            # An `init` runs for whoever imports its package.
            if "init" in names or not names.isdisjoint(re.findall(r"\w+", project.tree.text(user))):
                if user.endswith("_test.go"):
                    return True
                seen.add(user)
                pending.append(user)
    return False


def _offered(project: GoProject, path: str) -> set[str]:
    """The names by which other code can reach a file. A method is also reached through its type."""
    root = project.parse(path)
    kinds = ("function_declaration", "method_declaration", "type_spec", "var_spec")
    declared = root.find_all(any=[{"kind": kind} for kind in kinds])
    items = [item for item in declared if all(each.kind() != "block" for each in item.ancestors())]
    receivers = filter(None, (item.field("receiver") for item in items))
    names = [
        *(item.field("name") for item in items),
        *(each.find(kind="type_identifier") for each in receivers),
    ]
    return {name.text() for name in names if name} - {"_"}


CHECKS = [UntestedSource("go", GoTests()), ReadDiff(GoDialect.reader), Replay(GoDialect())]
