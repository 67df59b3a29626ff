"""A TypeScript project's files, settings and tools."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from narness.api import (
    AUXILIARY_FOLDERS,
    DATA_FOLDERS,
    Environment,
    decode,
    parse_code,
    read_bytes,
    stamp,
    within,
)
from narness.languages.typescript import (
    COMPONENTS,
    MANIFEST,
    NODE_MODULES,
    TYPED,
    TypeScriptLayout,
    components,
    installation,
    managers,
    manifests,
    tsconfig,
)

if TYPE_CHECKING:
    from ast_grep_py import SgNode

NO_SOURCE = DATA_FOLDERS | {NODE_MODULES}
TEST_FILE = re.compile(r"(^|[./])(test|spec)(-d)?\.[cm]?[jt]sx?$")
# Declarations, tools' settings, stories, benchmarks and bundles.
UNTESTED = re.compile(
    r"(\.(d|config|conf|workspace|stories|bench|min)|(^|/)\.\w+)\.([cm]?[jt]sx?|vue|svelte)$"
)
COMPONENT_IMPORT = re.compile(r"""\bimport\s+[A-Z]\w*\s+from\s*["'].*\.(vue|svelte)["']""")
# Comments that a compiler, a bundler or a test runner obeys.
DIRECTIVE = re.compile(r"@(jsx\w*|(vitest|jest)-environment\S*)\s.*|^///\s*<reference.*")


class TypeScriptPackage(TypeScriptLayout):
    """One package.json, of TypeScript or JavaScript."""

    def upstream(self, others: Sequence[Self]) -> Iterator[str]:
        yield from super().upstream(others)
        yield from (other.root for other in others if other.name in self._dependencies)
        for wanted in self._dependencies.values():
            if wanted.startswith(("file:", "link:")):
                yield self.path(wanted.partition(":")[2])
        for config in self.nearest([tsconfig.NAME])[:1]:
            for each in tsconfig.with_references(self.tree, config):
                yield from tsconfig.lineage(self.tree, each)
                if self.owns(config) and (root := self.root_of(self.tree, posixpath.dirname(each) or ".")):
                    yield root

    # Its settings

    @property
    def manifest(self) -> dict[str, Any]:
        """Its package.json."""
        return self.json(self.path(MANIFEST))

    @property
    def name(self) -> str | None:
        name = self.manifest.get("name")
        return name if isinstance(name, str) else None

    def json(self, path: str) -> dict[str, Any]:
        """A file of settings, which may have comments. Empty for a missing one."""
        return manifests.read(self.tree, path)

    def declares(self, package: str) -> str | None:
        """The package.json, its own or one above it, that lists a package as a dependency."""
        listing = (
            path for path in self.nearest([MANIFEST]) if package in manifests.dependencies(self.json(path))
        )
        return next(listing, None)

    @cached_property
    def _dependencies(self) -> dict[str, str]:
        return manifests.dependencies(self.manifest)

    def tsconfigs(self, sources: Collection[str] = ()) -> list[str]:
        """The configs that compile it. That of an example counts only if one of these sources is under it."""
        own = (path for path in self.files if posixpath.basename(path) == tsconfig.NAME)
        starts = self.nearest([tsconfig.NAME])[:1] + [
            path for path in own if self._is_compiled(path, sources)
        ]
        reached = (each for start in starts for each in tsconfig.with_references(self.tree, start))
        return [
            config
            for config in dict.fromkeys(reached)
            if (self.owns(config) or within(self.root, posixpath.dirname(config) or "."))
            and not tsconfig.is_solution(self.tree, config)
        ]

    def _is_compiled(self, config: str, sources: Collection[str]) -> bool:
        folders = self.folders_of(config)
        is_wanted = any(within(path, posixpath.dirname(config)) for path in sources)
        return NO_SOURCE.isdisjoint(folders) and (is_wanted or AUXILIARY_FOLDERS.isdisjoint(folders))

    def looks_elsewhere(self, config: str) -> bool:
        """Whether one of its own configs inherits an `include` that names only other projects' files."""
        return self.owns(config) and tsconfig.looks_elsewhere(self.tree, config, self.root)

    def references(self, config: str) -> list[str]:
        """The configs that one refers to, directly or not."""
        return tsconfig.with_references(self.tree, config)[1:]

    # Its files

    def is_typed(self, path: str) -> bool:
        if path.endswith(COMPONENTS):
            return components.grammar(self.tree.text(path)) != "javascript"
        return path.endswith(TYPED)

    def holds_tests(self, path: str) -> bool:
        """Whether vitest or jest would look for tests in a file, going by its name."""
        folders = self.folders_of(path)
        if not self.speaks(path) or path.endswith(COMPONENTS) or not NO_SOURCE.isdisjoint(folders):
            return False
        return bool(TEST_FILE.search(path)) or ("__tests__" in folders and not UNTESTED.search(path))

    def needs_tests(self, path: str) -> bool:
        """A component needs them only where the project has begun to test its components."""
        if path.endswith(COMPONENTS) and not self._tests_components:
            return False
        return not UNTESTED.search(path) and super().needs_tests(path)

    @cached_property
    def _tests_components(self) -> bool:
        tests = filter(self.holds_tests, self.sources)
        return any(COMPONENT_IMPORT.search(self.tree.text(path)) for path in tests)

    def stands_alone(self, path: str) -> bool:
        return bool(UNTESTED.search(path)) or super().stands_alone(path)

    # Its syntax

    def parse(self, path: str, text: str | None = None) -> SgNode:
        """Of a component, the scripts."""
        if not path.endswith(COMPONENTS):
            return super().parse(path, text)
        whole = self.tree.text(path) if text is None else text
        return parse_code(components.code(whole), components.grammar(whole))

    def comments(self, path: str, text: str | None = None) -> list[SgNode]:
        found = super().comments(path, text)
        if path.endswith(COMPONENTS):
            found += parse_code(self.tree.text(path) if text is None else text, "html").find_all(
                kind="comment"
            )
        return found

    def grammar(self, path: str) -> str:
        if path.endswith(".tsx"):
            return "tsx"
        return "typescript" if self.is_typed(path) else "javascript"

    def behaviour(self, path: str, text: str) -> object:
        """Semicolons and the kind of quotes are layout too. Where each statement starts is not."""
        found = components.markup(text).split() if path.endswith(COMPONENTS) else []
        pending = [self.parse(path, text)]
        while pending:
            node = pending.pop()
            kind = node.kind()
            if kind == "comment":
                found += (match[0] for match in DIRECTIVE.finditer(node.text()))
            elif kind == "string":
                found.append(f'"{node.text()[1:-1]}"')
            elif node.is_leaf() or kind == "template_string":
                if kind in (")", "]", "}") and found[-1:] == [","] and found[-2:-1] not in ([","], ["["]):
                    found.pop()
                found += [] if kind == ";" else [node.text()]
            else:
                found += [kind] if kind.endswith("_statement") else []
                pending.extend(reversed(node.children()))
        return [token for token in found if token]

    # Its tools

    @cached_property
    def _installed(self) -> list[Path]:
        return installation.folders(installation.checkout_for(self.tree, self.root), self.root)

    def find_package(self, name: str) -> Path | None:
        """The folder of an installed package."""
        return next((folder / name for folder in self._installed if (folder / name).is_dir()), None)

    def version_of(self, name: str) -> tuple[int, ...]:
        """An installed package's major and minor version. Empty if it is not installed."""
        package = self.find_package(name)
        text = decode(read_bytes(package / MANIFEST)) if package else ""
        found = re.search(r'"version":\s*"(\d+)\.(\d+)', text)
        return tuple(map(int, found.groups())) if found else ()

    def tool_folders(self) -> Sequence[Path]:
        return [*(folder / ".bin" for folder in self._installed), *super().tool_folders()]

    def searched(self) -> str:
        return f"{self.path(NODE_MODULES)}/.bin{'' if self.root == '.' else ', those above it'} and PATH"

    def install_command(self, packages: Sequence[str]) -> str:
        if all(self.declares(each) and not self.find_package(each) for each in packages):
            return f"{managers.used_by(self)} install"  # adding them again would change their versions
        return " ".join([managers.add_command(self), *packages])

    def environment(self) -> Environment:
        return {"PATH": os.pathsep.join(map(str, self.tool_folders()))}

    def installed_packages(self) -> list[Path]:
        return sorted(Path(entry) for folder in self._installed for entry in installation.entries(folder))

    def fingerprint(self) -> object:
        node = self.find_tool("node")
        return node and stamp(node)
