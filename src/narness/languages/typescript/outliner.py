"""TypeScript and JavaScript files as the record of the tests sees them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import TYPE_CHECKING

from narness.api import Function, Outline, Outliner, digest, first_line, last_line, parts, text_of
from narness.languages.typescript.functions import DECLARATIONS, EXPRESSIONS, named_functions
from narness.languages.typescript.graph import BUILT_IN
from narness.languages.typescript.project import TypeScriptProject

if TYPE_CHECKING:
    from ast_grep_py import SgNode

PLAIN = re.compile(r"\.[cm]?[jt]sx?$")
TYPES = ("interface_declaration", "type_alias_declaration", "function_signature")
# A transformer moves these to the top of the file, or runs the tests that are in it.
HOISTED = re.compile(r"\b(vi|jest)\s*\.\s*(mock|unmock|hoisted)\b|import\.meta\.(vitest|glob)|\beval\(")
DIRECTIVE = re.compile(r"@(jsx|flow|ts-|vitest|jest)|^///|(istanbul|[cv]8) ignore")
NAMESPACE = re.compile(r"\bimport\b[^;'\"]*?\*\s*as\s+([\w$]+)")
WHOLE_MODULE = re.compile(
    r"""\b(?:require|import)(?:Actual|Mock|Original)?\s*[(<](?:["']([\w:@/-]+)["'])?"""
    r"|\bexport\s*\*\s*as\b|\.meta\.glob"
)
VALUES = ("identifier", "shorthand_property_identifier")


class Layout:
    """A file taken apart into its functions, the names that it only declares, and the rest."""

    def __init__(self, root: SgNode) -> None:
        self.functions = named_functions(root)
        self.declared: dict[str, str] = {}
        self.rest: list[str] = []
        self.loose_lines: set[int] = set()
        """Those of the rest, where tests may differ in what they run."""
        self._root = root
        self._bodies = [
            body for nodes in self.functions.values() for each in nodes if (body := each.field("body"))
        ]
        for statement in root.children():
            if statement.kind() == "comment":
                self.rest += [statement.text()] if DIRECTIVE.search(statement.text()) else []
            elif not (self._links(statement) or self._declares(statement)):
                self.rest.append(self._without_bodies(statement))

    def _links(self, statement: SgNode) -> bool:
        """Each name that is imported or passed on is a declaration. Loading its module is not."""
        specifiers = statement.find_all(any=[{"kind": "import_specifier"}, {"kind": "export_specifier"}])
        if statement.kind() not in ("import_statement", "export_statement") or not specifiers:
            return False
        source = text_of(statement, "source")
        if statement.field("declaration") or statement.field("value"):
            return False
        for each in specifiers:
            name = text_of(each, "alias") or text_of(each, "name")
            self.declared[name] = self.declared.get(name, "") + f"{each.kind()} {each.text()} {source};"
        if source:  # a compiler drops an import whose names are all types, or unused
            names = [each.text() for each in statement.find_all(kind="identifier")]
            is_kept = statement.kind() == "import_statement" and self._reads_any(names)
            self.rest.append(re.sub(r"\{[^}]*\}", str(is_kept), statement.text(), count=1))
        return True

    def _reads_any(self, names: list[str]) -> bool:
        others = (each for each in self._root.children() if each.kind() != "import_statement")
        named = f"^({'|'.join(map(re.escape, names))})$"
        return any(each.find(any=[{"kind": kind} for kind in VALUES], regex=named) for each in others)

    def _declares(self, statement: SgNode) -> bool:
        node = statement.field("declaration") or statement
        name, function = text_of(node, "name"), node
        if node.kind() in TYPES:
            self.declared[f"type {name}"] = self.declared.get(f"type {name}", "") + statement.text()
            return True
        if node.kind() == "lexical_declaration" and len(declarators := parts(node)) == 1:
            name, function = text_of(declarators[0], "name"), declarators[0].field("value") or node
        if function.kind() not in (*DECLARATIONS, *EXPRESSIONS) or self.functions.get(name) != [function]:
            return False
        # Without a call, a function shows only its kind and how many parameters it needs.
        head = statement.text()[: function.range().start.index - statement.range().start.index]
        needs = [
            (each.kind(), bool(each.field("value")), each.text().startswith("..."))
            for each in parts(function.field("parameters"))
        ]
        shape = (head, function.kind(), function.text().startswith("async"), needs)
        self.declared[name] = self.declared.get(name, "") + digest(shape)
        return True

    def _without_bodies(self, statement: SgNode) -> str:
        """Its text without the bodies of its named functions."""
        text, span = statement.text(), statement.range()
        lines = set(range(first_line(statement), last_line(statement) + 1))
        inside = (
            each for each in self._bodies if span.start.index <= each.range().start.index < span.end.index
        )
        for body in sorted(inside, key=lambda each: -each.range().start.index):
            start, end = (at.index - span.start.index for at in (body.range().start, body.range().end))
            text = f"{text[:start]}{{}}{text[end:]}"
            lines.difference_update(range(first_line(body) + 1, last_line(body)))
        self.loose_lines |= lines
        return text


class TypeScriptOutliner(Outliner):
    project: TypeScriptProject
    by_file = True

    def __init__(self, project: TypeScriptProject) -> None:
        super().__init__(project)
        self.affected = cache(super().affected)  # type: ignore[method-assign]

    def follows(self, path: str) -> bool:
        project = self.project
        return bool(PLAIN.search(path)) and project.owns(path) and not project.is_test(path)

    def layout(self, path: str, text: str) -> Layout | None:
        if not self.follows(path) or HOISTED.search(text):
            return None
        root = self.project.parse(path, text)
        return None if root.find(kind="ERROR") else Layout(root)

    def outline(self, path: str, text: str) -> Outline | None:
        """Not of a file that the runner's settings reach, since it may run where no probe is."""
        if not (layout := self.layout(path, text)) or self.affected(path).everything:
            return None
        functions = {
            name: Function(
                digest([each.text() for each in nodes]),
                [line for each in nodes for line in range(first_line(each), last_line(each) + 1)],
            )
            for name, nodes in layout.functions.items()
        }
        # What runs on import may call a function that is declared before it, and not one after it.
        code = set(re.findall(r"[\w$]+", " ".join(layout.rest)))
        order = [name for name in re.findall(r"\b(?:const|let) ([\w$]+)", text) if name in layout.declared]
        whole = digest(layout.rest, [name for name in order if name in code])
        return Outline({**functions, "": Function(whole, layout.loose_lines)}, layout.declared)

    def noticing(self, path: str, added: Collection[str]) -> Iterator[str]:
        project = self.project
        named = re.compile(rf"(?<![\w$])({'|'.join(map(re.escape, added))})(?![\w$])")
        for file in sorted({path, *project.importers([path], transitive=True)}):
            text = project.tree.text(file)
            if file != path and self._takes_whole_module(text):
                yield file
            elif named.search(text):
                layout = self.layout(file, text)
                others = (
                    [each for name, each in layout.declared.items() if name not in added] if layout else []
                )
                if not layout or any(map(named.search, [*layout.rest, *others])):
                    yield file
                for name, nodes in layout.functions.items() if layout else ():
                    if any(named.search(each.text()) for each in nodes):
                        yield f"{file}::{name}"

    def _takes_whole_module(self, text: str) -> bool:
        """Whether some code could list a module's exports, or look one up by a computed name."""
        names = map(re.escape, NAMESPACE.findall(text))
        if any(len(re.findall(rf"(?<![\w$]){name}(?![\w$]|\.[\w$])", text)) > 1 for name in names):
            return True
        loaded = WHOLE_MODULE.findall(text)
        return not all(name and (BUILT_IN.fullmatch(name) or self.project.declares(name)) for name in loaded)
