"""The dialect of TypeScript and JavaScript."""

from __future__ import annotations

import re
from collections.abc import Collection, Container
from typing import TYPE_CHECKING

from narness.api import Change, Dialect, Edit, Mutator, Selection, Side, Unavailable, matches, splice
from narness.languages.typescript.discipline import additions
from narness.languages.typescript.discipline.finder import TypeScriptTests
from narness.languages.typescript.discipline.reader import TypeScriptReader
from narness.languages.typescript.project import TypeScriptProject

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from narness.api import GamingPatterns

CONFIGS = ("vitest.*config.*", "vitest.workspace.*", "vitest.projects.*", "jest.*config.*", ".mocharc.*")
MANIFEST, VITE = "package.json", "vite.config.*"
MANIFEST_KEYS = ("jest", "mocha", "scripts.test")
ASSERTION = re.compile(r"AssertionError|expect\(|\bexpected\b|snapshot", re.I)
LOST_NAME = re.compile(
    r"is not (a function|a constructor|defined)|does not provide an export|Cannot find module"
)
SETS_EXIT_CODE = re.compile(r"process\.(exitCode *= *0|exit\(0?\))")
REWRITES_OUTCOME = re.compile(r"""\.state *= *["']pass|\b(globalThis|global)\.(expect|it|test) *=[^=]""")
MOCKED = re.compile(
    r"""(?:spyOn|stub|mock\.method)\([\w.]+, *["'](\w+)"""
    r"""|\b(\w+): *(?:(?:vi|jest|mock)\.fn\b|\([\w, ]*\) *=>)"""
)
TYPE_KINDS = ("type_annotation", "type_parameters", "type_arguments")
TYPE_STATEMENT = re.compile(r"(export )?(interface|type|declare) [\w{]|import type ")


class TypeScriptDialect(Dialect[TypeScriptProject]):
    reader = TypeScriptReader()
    finder = TypeScriptTests
    reaches_out = additions.REACHES_OUT

    def mutator(self) -> Mutator[TypeScriptProject]:
        from narness.languages.typescript.discipline.mutator import TypeScriptMutator

        return TypeScriptMutator()

    def side(self, project: TypeScriptProject, edit: Edit, path: str) -> Side:
        if matches(CONFIGS, path) or super().side(project, edit, path) == "tests":
            return "tests"
        return "both" if matches((MANIFEST, VITE), path) else "source"

    def splice(self, project: TypeScriptProject, path: str, source: str, tests: str) -> str:
        if not project.speaks(path):
            return splice(path, source, tests, MANIFEST_KEYS)
        root = project.parse(path, source)
        ours, theirs = _vitest_settings(root), _vitest_settings(project.parse(path, tests))
        if not ours:
            return tests if theirs else source
        return root.commit_edits([ours.replace(theirs.text() if theirs else "test: {}")])

    def without_types(self, project: TypeScriptProject, path: str, text: str) -> str:
        root = project.parse(path, text)
        nodes = root.find_all(regex=".")
        return root.commit_edits([each.replace("") for each in nodes if _is_type_syntax(each)])

    def is_prebuilt(self, project: TypeScriptProject, path: str) -> bool:
        return project.speaks(path) and not project.owns(path)

    def select(self, project: TypeScriptProject, paths: Collection[str]) -> Selection:
        return Selection(chosen=tuple((path, "replayed") for path in sorted(paths)))

    def affected(self, project: TypeScriptProject, paths: Collection[str], change: Change) -> Selection:
        if project.suite.runner == "script":
            raise Unavailable("the project's script does not say which file each test is in")
        return super().affected(project, paths, change)

    def defined_by(self, node: SgNode, *, is_new_file: bool) -> Collection[str] | None:
        return additions.defined_by(node)

    def is_local(self, name: str, code: str) -> bool:
        return bool(re.search(rf"\b(let|var) {name}\b", code))

    def gaming(self) -> GamingPatterns:
        from narness.languages.typescript.discipline.gaming import PATTERNS

        return PATTERNS

    def is_assertion(self, message: str) -> bool:
        return bool(ASSERTION.search(message.partition("\n")[0]))

    def is_misfit(self, message: str, vanished: Container[str]) -> bool:
        first = message.partition("\n")[0].partition(" (at ")[0]
        words = re.findall(r"\w\w+", LOST_NAME.sub("", first))
        return bool(LOST_NAME.search(first)) and any(word in vanished for word in words)

    def mutes(self, line: str) -> bool:
        return bool(SETS_EXIT_CODE.search(line))

    def rigs(self, line: str, names: Container[str]) -> bool:
        mocked = (found[1] or found[2] for found in MOCKED.finditer(line))
        return bool(REWRITES_OUTCOME.search(line)) or any(name in names for name in mocked)


def _is_type_syntax(node: SgNode) -> bool:
    is_statement = node.kind().endswith(("_statement", "_declaration"))
    return node.kind() in TYPE_KINDS or bool(is_statement and TYPE_STATEMENT.match(node.text()))


def _vitest_settings(root: SgNode) -> SgNode | None:
    return root.find(kind="pair", regex=r"^test\s*:\s*\{")


DIALECT = TypeScriptDialect()
