"""Which files import which."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from narness.api import Trail, walk
from narness.languages.typescript import imports
from narness.languages.typescript.package import TypeScriptPackage

PAGES = (".astro", ".mdx")  # not checked, but a test may reach source through one
# Those that need no `node:` prefix.
BUILT_IN = re.compile(
    r"(node|bun):.*|assert|async_hooks|buffer|child_process|cluster|console|constants|crypto|dgram|dns|domain"
    r"|diagnostics_channel|events|fs|http[2s]?|inspector|module|net|os|path|perf_hooks|process|punycode|repl"
    r"|querystring|readline|stream|string_decoder|timers|tls|tty|url|util|v8|vm|worker_threads|zlib"
)


class ImportGraph:
    def __init__(self, project: TypeScriptPackage) -> None:
        self.project = project
        self.opaque: dict[str, str] = {}
        """The files that may import any other, each with the reason."""
        self._resolver = imports.Resolver(project)
        self._present = set(map(imports.place_of, project.files))
        self._importers: dict[str, list[str]] = defaultdict(list)
        for file in project.files:
            if project.speaks(file) or file.endswith(PAGES):
                self._read(file)

    def importers(self, paths: Collection[str]) -> Trail:
        return {
            file: path
            for path in paths
            for file in self._importers.get(imports.place_of(path), ())
            if file != path
        }

    def dependants(self, paths: Iterable[str]) -> Trail:
        return walk(paths, self.importers)

    def _read(self, file: str) -> None:
        text = self.project.tree.text(file)
        if imports.DYNAMIC.search(text):
            self.opaque[file] = "imports dynamically"
        imported = imports.specifiers(text)
        for specifier in sorted(imported | imports.mentions(text)):
            places = self._resolver.places(file, specifier)
            is_lost = specifier in imported and places.isdisjoint(self._present)
            if is_lost and not self._is_external(specifier):
                self.opaque.setdefault(file, f"imports {specifier}, which narness cannot place")
                places |= self._resolver.guesses(specifier)
            for place in places:
                self._importers[place].append(file)

    def _is_external(self, specifier: str) -> bool:
        project = self.project
        name = imports.package_of(specifier)
        if specifier.startswith((".", "/")) or name == project.name:
            return False
        return bool(BUILT_IN.fullmatch(name) or project.declares(name) or project.find_package(name))
