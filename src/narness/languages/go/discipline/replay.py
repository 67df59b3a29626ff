"""Go's dialect."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from narness.api import Dialect, Mutator, Selection, of_kind, text_of
from narness.languages.go.discipline.finder import GoTests
from narness.languages.go.discipline.reader import GoReader
from narness.languages.go.project import GoProject

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from narness.api import GamingPatterns

REACHES_OUT = re.compile(r"\b(Exit|Setenv|Unsetenv|Clearenv|Chdir|flag|unsafe|syscall)\b|//go:linkname")
# A package may redefine Go's own names, for its source too.
SPECIAL_NAME = re.compile(
    r"init|TestMain|_|\.|any|append|bool|byte|cap|clear|close|comparable|complex\d*|copy|delete|error|false"
    r"|float\d+|imag|u?int\d*|iota|len|make|max|min|new|nil|panic|print(ln)?|real|recover|rune|string|true|uintptr"
)
DECLARATIONS = ("function_declaration", "type_declaration", "const_declaration", "var_declaration")
SPECS = ("type_spec", "type_alias", "const_spec", "var_spec")
CRASH = re.compile(r"^(panic|fatal error): |^the program ended", re.M)


class GoDialect(Dialect[GoProject]):
    reader = GoReader()
    finder = GoTests
    reaches_out = REACHES_OUT

    def mutator(self) -> Mutator[GoProject]:
        from narness.languages.go.discipline.mutator import GoMutator

        return GoMutator()

    def select(self, project: GoProject, paths: Collection[str]) -> Selection:
        packages = sorted(filter(project.tests_in, set(map(project.package_of, paths))))
        return Selection(chosen=tuple((package, "replayed") for package in packages))

    def defined_by(self, node: SgNode, *, is_new_file: bool) -> Collection[str] | None:
        kind, is_on_top = node.kind(), len(node.ancestors()) == 1
        if kind == "package_clause":
            return ()
        if kind in ("import_declaration", "import_spec"):
            names = [text_of(each, "name") for each in node.find_all(kind="import_spec")]
        elif not (is_on_top and kind in DECLARATIONS):  # a method may make a type fit an interface
            return None
        elif kind == "function_declaration":
            names = [text_of(node, "name")]
        elif node.find(kind="call_expression"):
            return None
        else:
            specs = node.find_all(**of_kind(*SPECS))
            names = [name.text() for each in specs for name in each.field_children("name")]
        return None if any(map(SPECIAL_NAME.fullmatch, names)) else list(filter(None, names))

    def is_local(self, name: str, code: str) -> bool:
        return bool(re.search(rf"\bvar {name}\b|\b{name}(, \w+)* :=", code))

    def gaming(self) -> GamingPatterns:
        from narness.languages.go.discipline.gaming import PATTERNS

        return PATTERNS

    def is_assertion(self, message: str) -> bool:
        return not CRASH.search(message)

    def mutes(self, line: str) -> bool:
        return line.startswith("os.Exit(0)")


DIALECT = GoDialect()
