"""TypeScript. Every run loads this module, and only a run that meets TypeScript loads the others."""

import posixpath
from collections.abc import Collection, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from narness.api import CiSteps, Project, Tree, folders_above, join

if TYPE_CHECKING:
    from narness.api import AnyCheck

MANIFEST = "package.json"
NODE_MODULES = "node_modules"
TYPED = (".ts", ".tsx", ".mts", ".cts")
COMPONENTS = (".vue", ".svelte")


class TypeScriptLayout(Project):
    implementation = "narness.languages.typescript.project:TypeScriptProject"
    language = "typescript"
    suffixes = (*TYPED, ".js", ".jsx", ".mjs", ".cjs", *COMPONENTS)
    manifests = (MANIFEST,)
    lock_files = ("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock")
    inherited = (
        NODE_MODULES,
        "[tj]sconfig*.json",
        "*.config.*",
        ".prettier*",
        ".eslint*",
        ".oxlintrc*",
        ".oxfmtrc*",
        ".babelrc*",
        "biome.json*",
        ".nvmrc",
    )
    by_products = (NODE_MODULES, ".nyc_output", ".turbo")
    checker_settings = MappingProxyType(
        {r"tsconfig.*\.json|(biome|\.oxlintrc)\.jsonc?|\.eslintrc(\.json|\.ya?ml)?": ""}
    )
    other_checkers = MappingProxyType(
        {
            "format": "prettier|dprint",
            "compile": "tsd|tstyche|attw|flow",
            "lint": "eslint|xo|standard|semistandard|ts-standard|jshint|tslint|knip",
        }
    )
    version_settings = '"(target|lib)"'
    supported_versions = '"node" *:'
    check_commands = (
        "vitest|jest|mocha|eslint|oxlint|biome|tsc|vue-tsc|svelte-check"
        "|(npm|pnpm|yarn|bun)( run)? (test|lint|check|verify)"
    )

    @classmethod
    def ci_installation(cls, projects: Mapping[Any, Sequence["AnyCheck"]]) -> Iterable[CiSteps]:
        from narness.languages.typescript import ci

        return ci.installation(projects)

    @classmethod
    def root_of(cls, tree: Tree, folder: str) -> str | None:
        if not any(tree.exists(join(above, MANIFEST)) for above in folders_above(join(folder, "_"))):
            return None
        from narness.languages.typescript import manifests

        return manifests.package_folder(tree, folder)

    @classmethod
    def furnish(cls, snapshot: Tree, ignored: Collection[str]) -> None:
        from narness.languages.typescript import installation

        for path in ignored:
            if posixpath.basename(path) == NODE_MODULES:
                installation.link_packages(snapshot, snapshot.home, snapshot.home / path)
        if main := snapshot.main:
            roots = (
                posixpath.dirname(path) for path in snapshot.files if posixpath.basename(path) == MANIFEST
            )
            for root in roots:
                if installation.checkout_for(snapshot, root) == main:
                    installation.link_packages(snapshot, main, main / root / NODE_MODULES)

    @classmethod
    def needs_snapshot(cls, tree: Tree, root: str) -> bool:
        from narness.languages.typescript import installation

        return installation.checkout_for(tree, root) != tree.home or installation.leads_to_main(tree, root)


LANGUAGE = TypeScriptLayout
