"""What the code around a finding says about it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from narness.api import Finding
from narness.languages.python.project import PythonProject

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAKES_NAMES = re.compile(
    r"(globals|locals|vars)\(\)(\[.*\] *=[^=]|\.update\()"
    r"|^\s*from \S+ import \*|\bexec\(|sys\.modules\[__name__\]",
    re.MULTILINE,
)
# gettext, IPython and some build scripts put these among the built-in names.
INJECTED = re.compile(r"`(_|ngettext|display|get_ipython|__\w+__)`")
EXPECTS = re.compile(r"\b(raises|assertRaises\w*|suppress)\(")
CAUGHT = re.compile(r"(\w+)Error\b")
SCOPES = ("function_definition", "lambda")


class Surroundings:
    def __init__(self, project: PythonProject) -> None:
        self._project = project
        self._modules: dict[str, SgNode] = {}

    def expects_failure(self, finding: Finding) -> bool:
        """Whether the code is ready for it to fail: in `pytest.raises`, or trying what may not be there."""
        for node in self._within_scope(finding):
            if node.kind() == "with_statement" and EXPECTS.search(node.text().partition(":\n")[0]):
                return True
            if node.kind() == "try_statement":
                # The handlers count too: of `import a`, or else `import b`, a machine may have either.
                handlers = (each.text() for each in node.children() if each.kind() == "except_clause")
                caught = {name for each in handlers for name in CAUGHT.findall(each.partition(":")[0])}
                if not caught.isdisjoint(_raised_by(finding)):
                    return True
        return False

    def may_get_name(self, finding: Finding) -> bool:
        """Whether a name that the file does not define may be there when it runs."""
        return bool(INJECTED.search(finding.why) or MAKES_NAMES.search(self._project.tree.text(finding.path)))

    def is_conditional(self, finding: Finding) -> bool:
        return any(node.kind() in ("if_statement", "try_statement") for node in self._within_scope(finding))

    def reads_attribute(self, finding: Finding) -> bool:
        return any(node.kind() == "attribute" for node in self._holding(finding))

    def callee(self, finding: Finding) -> str:
        """The last part of the name that is called there."""
        calls = (node.field("function") for node in self._holding(finding) if node.kind() == "call")
        return next((function.text().rpartition(".")[2] for function in calls if function), "")

    def enclosing_class(self, finding: Finding) -> str:
        names = (node.field("name") for node in self._holding(finding) if node.kind() == "class_definition")
        return next((name.text() for name in names if name), "")

    def _within_scope(self, finding: Finding) -> list[SgNode]:
        nodes = self._holding(finding)
        return nodes[: next((at for at, node in enumerate(nodes) if node.kind() in SCOPES), None)]

    def _holding(self, finding: Finding) -> list[SgNode]:
        """The nodes that hold the finding's start, the innermost first."""
        if finding.path not in self._modules:
            self._modules[finding.path] = self._project.parse(finding.path)
        place, nodes = (finding.line - 1, finding.column - 1), [self._modules[finding.path]]
        while inner := next((each for each in nodes[-1].children() if _holds(each, place)), None):
            nodes.append(inner)
        return nodes[::-1]


def _holds(node: SgNode, place: tuple[int, int]) -> bool:
    span = node.range()
    return (span.start.line, span.start.column) <= place < (span.end.line, span.end.column)


def _raised_by(finding: Finding) -> tuple[str, ...]:
    if "import" in finding.rule or "member" in finding.rule:
        return "Import", "ModuleNotFound"
    if finding.rule in ("F821", "unresolved-reference"):
        return ("Name",)
    return ("Attribute",) if "attribute" in finding.rule else ("Type",)
