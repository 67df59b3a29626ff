"""Which of ty's findings hold in a project that chose no type checker.

Such code was not written for one, and its frameworks add attributes and replace values at run time.
"""

import builtins
import re
from typing import Literal

from narness.api import SYNTAX, Finding
from narness.languages.python.project import PythonProject
from narness.languages.python.tools.compile.definitions import Definitions
from narness.languages.python.tools.compile.rules import UNRESOLVED_IMPORT
from narness.languages.python.tools.surroundings import MAKES_NAMES, Surroundings

Severity = Literal["error", "warning"] | None  # None: mostly false, so not reported

NO_MEMBER = re.compile(r"Module `([\w.]+)` has no member")
CALLED = re.compile(r"(?:function|method|class|to) `(?:(\w+)\.)?(\w+)`(?::|$)")
QUOTED = re.compile(r"`([^`]+)`")
LITERAL = re.compile(r"""Literal\[(?:(b?)["'].*|(-?\d+|True|False))\]""")
WRONG_CALLS = frozenset(
    {
        "missing-argument",
        "parameter-already-assigned",
        "positional-only-parameter-as-kwarg",
        "too-many-positional-arguments",
        "unknown-argument",
    }
)
# The messages that set a value's type against an annotation.
MISMATCHES = (
    re.compile(r"[Ee]xpected `(?P<declared>[^`]+)`, found `(?P<found>.+)`$"),
    re.compile(r"^Object of type `(?P<found>.+)` is not assignable to `(?P<declared>[^`]+)`$"),
)
SUBJECTS = re.compile(r"(?:of type|Class|union|found|and) `(.+?)`(?= |$|:)")
# A value of one kind never serves as another.
KINDS = {"int": "number", "float": "number", "bool": "number", "str": "text", "bytes": "bytes"}
# These rules matter only to a type checker, and not when the code runs.
ONLY_FOR_CHECKERS = re.compile(
    r".*-override|invalid-parameter-default|invalid-type-form|unused-.*ignore-comment"
)
# Types whose behaviour no framework changes.
ORDINARY = frozenset(dir(builtins)) - {"type", "property", "object", "super"} | {
    *("Literal", "LiteralString", "Unknown", "Any", "Iterable", "Iterator", "Mapping", "Sequence"),
    *("CoroutineType", "Decimal", "Match", "Path", "Pattern", "UUID", "date", "datetime", "timedelta"),
}


class Certainty:
    def __init__(self, project: PythonProject) -> None:
        self._project = project
        self._around = Surroundings(project)
        self._defined = Definitions(project)

    def severity(self, finding: Finding) -> Severity:
        if finding.rule == SYNTAX:
            return "error"
        severity = self._by_message(finding)
        if severity and self._around.expects_failure(finding):
            return None
        return "warning" if severity and finding.severity == "warning" else severity

    def _by_message(self, finding: Finding) -> Severity:
        if module := NO_MEMBER.match(finding.why):
            texts = list(map(self._project.tree.text, self._defined.files_of(module[1])))
            return "error" if texts and not any(map(MAKES_NAMES.search, texts)) else "warning"
        if finding.rule in UNRESOLVED_IMPORT:
            return self._import(finding)
        if finding.rule == "unresolved-reference":
            return "warning" if self._around.may_get_name(finding) else "error"
        if finding.rule in WRONG_CALLS:
            return self._call(finding)
        if ONLY_FOR_CHECKERS.fullmatch(finding.rule) or finding.why.startswith(
            ("Function ", "Unresolved attribute")
        ):
            return None
        if self._contradicts_annotation(finding):
            return "error"
        subjects = SUBJECTS.findall(finding.why)
        if finding.rule == "unsupported-operator" and subjects and all(map(LITERAL.fullmatch, subjects)):
            return "error"
        return "warning" if all(self._is_ordinary(finding, each) for each in subjects) else None

    def _import(self, finding: Finding) -> Severity:
        """ty sees neither compiled modules nor what code does to the import system."""
        module = "".join(QUOTED.findall(finding.why)[:1])
        if self._defined.is_hidden_from_checkers(module):
            return None
        is_on_another_path = not module.startswith(".") and self._defined.may_be_found(module)
        is_doubtful = is_on_another_path or "sys.path" in self._project.tree.text(finding.path)
        return "warning" if is_doubtful or self._around.is_conditional(finding) else "error"

    def _call(self, finding: Finding) -> Severity:
        if not (called := CALLED.search(finding.why)) or called[1] == "object":
            # ty worked out a constructor, and may not know the library that writes the real one.
            return None if self._defined.is_decorated_class(self._around.callee(finding)) else "warning"
        return "error" if self._defined.is_plain_function(called[2], owner=called[1]) else "warning"

    def _contradicts_annotation(self, finding: Finding) -> bool:
        types = next(filter(None, (pattern.search(finding.why) for pattern in MISMATCHES)), None)
        if not types or not (declared := KINDS.get(types["declared"].removeprefix("int | "))):
            return False
        if literal := LITERAL.fullmatch(types["found"]):
            found = "number" if literal[2] else "bytes" if literal[1] else "text"
        elif self._around.reads_attribute(finding):  # whose type may be a guess from its first value
            return False
        else:
            found = KINDS.get(types["found"], declared)
        if found == declared or finding.rule != "invalid-argument-type":
            return found != declared
        called = CALLED.search(finding.why.rpartition(" is incorrect")[0])  # a model may convert the value
        return bool(called and self._defined.is_plain_function(called[2], called[1]))

    def _is_ordinary(self, finding: Finding, written: str) -> bool:
        if written.startswith("Self@"):
            written = self._around.enclosing_class(finding)
        names = re.findall(r"[A-Za-z_]\w*", re.sub(r'b?".*?"|<class ', "", written))
        return all(name in ORDINARY or self._defined.is_plain_class(name) for name in names)
