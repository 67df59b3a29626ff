"""What a file imports, and where in the repository that may be.

A place is a module's path without its suffix or `/index`, so `./a`, `./a.js` and `./a/index.ts` meet, and a
deleted file still has its importers. Imports are read from the text: that is many times faster than parsing,
works on a file with a syntax error, and errs only by finding too many.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from narness.api import join
from narness.languages.typescript import tsconfig
from narness.languages.typescript.package import TypeScriptPackage

SPECIFIER = re.compile(
    r"""(?:\bfrom\s*|\bimport\s*|\b(?:import|require)\(\s*(?:/\*.*?\*/\s*)?)["'`]([\w@#~$./][^\s"'`{]*)["'`]"""
    r"""(?=[ \t]*(?:[;),]|//|/\*|with\b|assert\b|$))""",
    re.M,
)
MENTION = re.compile(r"""\b(?:\w+Actual|\w*[mM]ock\w*|resolve|URL)(?:<.*?>)?\(\s*["'`]([^\s"'`]+)["'`]""")
DYNAMIC = re.compile(
    r"""(?<![\w.])(?:import|require)\((?!\s*(?:/\*.*?\*/\s*)?(?:"[^"]*"|'[^']*'|`[^`$]*`)\s*[,)])"""
    r"|\bimport\.meta\.glob|\brequire\.context\b"
)
ALIAS = re.compile(
    r"""["']([@~#$][\w/-]*)["']\s*(?::|,\s*replacement:)\s*(?:[\w. ]+\(\s*)*"""
    r"""(?:(?:__|import\.meta\.)dirname,\s*)?"""
    r"""["']([\w./-]+)["'](?!\s*(?:\+|,\s*["'][^"']*["']\s*[,)]))"""
)
SUFFIX = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")


def specifiers(text: str) -> set[str]:
    return {name.partition("?")[0] for name in SPECIFIER.findall(text)}


def mentions(text: str) -> set[str]:
    """Strings that load a module if there is one by that name: mocks, workers, resolved paths."""
    return set(MENTION.findall(text))


def package_of(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if re.match("@[^/]", specifier) else 1])


def place_of(path: str) -> str:
    place = SUFFIX.sub("", path)
    return "." if place == "index" else place.removesuffix("/index")


class Resolver:
    def __init__(self, project: TypeScriptPackage) -> None:
        self.project = project
        self._aliases: dict[str, list[tuple[str, str]]] = {}

    def places(self, file: str, specifier: str) -> set[str]:
        """Everywhere that it may lead, whether or not a file is there."""
        folder = posixpath.dirname(file)
        if specifier.startswith("."):
            target = join(folder, specifier)
            entries = self._entries() if target == self.project.root else ()
            return set(map(place_of, [target, *entries]))
        return set(map(place_of, self.targets(file, specifier)))

    def targets(self, file: str, specifier: str) -> list[str]:
        """The paths that the project's settings give for a specifier that is not relative."""
        return _substituted(specifier, self._aliases_for(file))

    def aliased(self, file: str, specifier: str) -> list[str]:
        """Those of `targets` that come from an alias with a prefix, which no package is likely to share."""
        return _substituted(specifier, [each for each in self._aliases_for(file) if each[0] != "*"])

    @cached_property
    def has_own_root(self) -> bool:
        """Whether the bundler's settings may move the folders that a path from `/` leads to."""
        return any(re.search(r"\b(root|publicDir|external)\b", text) for text in self._bundler_settings)

    def _aliases_for(self, file: str) -> list[tuple[str, str]]:
        folder = posixpath.dirname(file)
        if folder not in self._aliases:
            self._aliases[folder] = [
                *self._compiler_aliases(file),
                *self._package_aliases(),
                *self._bundler_aliases,
            ]
        return self._aliases[folder]

    @cached_property
    def _bundler_settings(self) -> list[str]:
        project = self.project
        return [project.tree.text(project.path(file.name)) for file in project.folder.glob("vite.config.*")]

    @cached_property
    def _bundler_aliases(self) -> list[tuple[str, str]]:
        """Vite's, where they are written plainly, and SvelteKit's."""
        project = self.project
        named = [
            pair for text in self._bundler_settings for pair in ALIAS.findall(text.partition("alias")[2])
        ]
        named += [("$lib", "src/lib")] if project.declares("@sveltejs/kit") else []
        folders = ((name.rstrip("/"), project.path(to.lstrip("/"))) for name, to in named)
        return [(f"{name}/*", f"{to}/*") for name, to in folders if (project.tree.root / to).is_dir()]

    def guesses(self, specifier: str) -> set[str]:
        """Where a bundler's alias, as in `@/price`, or a build, as in `../dist/price.js`, usually leads."""
        rest = specifier.lstrip("./").partition("/")[2] or "index"
        return {place_of(self.project.path(join(folder, rest))) for folder in (".", "src", "src/lib")}

    def _compiler_aliases(self, file: str) -> Iterator[tuple[str, str]]:
        project = self.project
        for config in project.tsconfigs([file]) or project.nearest(["jsconfig.json"])[:1]:
            lineage = [
                (posixpath.dirname(each), _table(project.json(each).get("compilerOptions")))
                for each in tsconfig.lineage(project.tree, config)
            ]
            bases = [join(folder, str(each["baseUrl"])) for folder, each in lineage if "baseUrl" in each][:1]
            yield from (("*", join(base, "*")) for base in bases)
            for folder, options in lineage:
                for pattern, targets in _table(options.get("paths")).items():
                    yield from (
                        (pattern, join(bases[0] if bases else folder, to)) for to in _strings(targets)
                    )

    def _package_aliases(self) -> Iterator[tuple[str, str]]:
        project = self.project
        for pattern, targets in _table(project.manifest.get("imports")).items():
            yield from ((pattern, project.path(to)) for to in _strings(targets))
        if name := project.name:
            yield from ((name, to) for to in self._entries())
            yield from ((f"{name}/*", project.path(to)) for to in ("*", "src/*"))
            for subpath, targets in _table(project.manifest.get("exports")).items():
                if subpath.startswith("./"):
                    yield from ((name + subpath[1:], project.path(to)) for to in _strings(targets))

    def _entries(self) -> list[str]:
        """The package's main modules. Those often name a build, which tests swap for its source."""
        manifest = self.project.manifest
        exports = manifest.get("exports")
        declared = [_table(exports).get(".", exports), manifest.get("main"), manifest.get("module")]
        return [self.project.path(to) for to in (*_strings(declared), "index", "src/index")]


def _substituted(specifier: str, aliases: list[tuple[str, str]]) -> list[str]:
    targets = (_substitute(specifier, *alias) for alias in aliases)
    return [posixpath.normpath(target) for target in targets if target]


def _substitute(specifier: str, pattern: str, target: str) -> str | None:
    before, star, after = pattern.partition("*")
    if not star:
        return target if specifier == pattern else None
    if specifier.startswith(before) and specifier.endswith(after):
        return target.replace("*", specifier.removeprefix(before).removesuffix(after))
    return None


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> Iterator[str]:
    """All in a list of fallbacks or a table of conditions, however nested."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
