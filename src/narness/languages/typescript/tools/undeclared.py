"""Imports of packages that a package.json does not declare."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from narness.api import Job, UndeclaredImports, decode, first_line, folders_above, parse_jsonc, read_bytes
from narness.languages.typescript import MANIFEST, imports, manifests
from narness.languages.typescript.graph import BUILT_IN
from narness.languages.typescript.project import TypeScriptProject

# A package's name. A colon, `!`, `#`, `~`, `$` or `@/` marks a module of the runtime or the bundler.
NAME = re.compile(r"((?:@[a-z\d][\w.-]*/)?[a-z\d][\w.-]*)(?:/[^:!]*)?")
# What a host or a framework supplies by itself.
SUPPLIED = (
    r"vscode|electron|atom|bun|k6|meteor|sys|wasi|trace_events|pnpapi|(server|client)-only|virtual.*|.*\.css"
    r"|@(theme[\w-]*|site|generated|docusaurus|ember|glimmer|shopify-app|wordpress|nuxt|vite)/.*"
)
SETTINGS = (
    r"(?i)(^|/)(\.?[\w.-]*(config|conf|rc)(\.[\w-]+)*|(webpack|rollup|esbuild|gulpfile|build)[\w.-]*)"
    r"\.([cm]?[jt]s|json)$|\.d\.[cm]?ts$|(^|/)(deno\.jsonc?|import[_-]?map\.\w+|index\.html|\.babelrc)$"
)

Use = UndeclaredImports.Use
Verdict = UndeclaredImports.Verdict


class PackageImports(UndeclaredImports[TypeScriptProject]):
    language = "typescript"

    def suspects(self, job: Job[TypeScriptProject], path: str, text: str) -> set[str]:
        project = job.project
        found = re.findall(r"""\b(?:from|import|require)[\s(]*["']([\w@][^\s"']*)["']""", text)
        return {
            name
            for name in filter(None, map(_package, found))
            if not (BUILT_IN.fullmatch(name) or name == project.name or project.declares(name))
            if not project.declares(f"@types/{name.lstrip('@').replace('/', '__')}")
        }

    def uses(self, job: Job[TypeScriptProject], path: str, text: str) -> Iterator[Use]:
        for node in job.project.parse(path, text).find_all(kind="string"):
            if not (name := _package(node.text()[1:-1])):
                continue
            holder, *outer = node.ancestors()
            kinds = {each.kind() for each in outer}
            source = holder.field("source")
            if holder.kind() == "import_require_clause" or (source and source.range() == node.range()):
                yield Use(name, first_line(node), not re.match(r"(import|export) type\b", holder.text()))
            elif holder.kind() == "arguments" and re.match(r"(require|import)\s*\(", outer[0].text()):
                is_caught = len(outer) > 1 and re.search(r"\.\s*catch$", outer[1].text())
                if not is_caught and kinds.isdisjoint(
                    ["try_statement", "if_statement", "ternary_expression"]
                ):
                    is_deferred = "statement_block" in kinds or "arrow_function" in kinds
                    yield Use(name, first_line(node), not is_deferred)

    def judge(self, job: Job[TypeScriptProject], path: str, package: str) -> Verdict | None:
        project = job.project
        declared = {
            name
            for each in project.nearest([MANIFEST])
            for name in manifests.dependencies(project.json(each))
        }
        if not declared or re.fullmatch(SUPPLIED, package) or _is_own(project, path, package):
            return None
        is_installed = project.find_package(package)
        settings = [each for each in job.tree.files if re.search(SETTINGS, each) and each != path]
        if not is_installed and _is_alias(project, package, settings):
            return None
        fix = f"add `{package}` to {project.path(MANIFEST)}, or use what the project already has"
        locked = _locked(project)
        if package in locked or (is_installed and package in _needed_by(project, declared)):
            why = f"the project does not declare `{package}`, and has it only while another package needs it"
            return Verdict(why, fix, False)
        if is_installed:
            why = f"`{package}` is installed here, but the project does not declare it: others lack it"
            return Verdict(why, fix, True)
        # A dependency that is not installed may bring it along, and a bundler may compute its aliases.
        is_known = bool(locked) or all(map(project.find_package, declared))
        computes = any(re.search(r"\balias|moduleNameMapper", job.tree.text(each)) for each in settings)
        is_certain = is_known and not (computes and package.startswith("@"))
        fix = f"correct the name; or make sure that the package exists, and {fix}"
        return Verdict(f"the project does not declare `{package}`", fix, is_certain)


def _package(specifier: str) -> str | None:
    found = NAME.fullmatch(specifier.partition("?")[0])
    return found[1] if found else None


def _is_own(project: TypeScriptProject, path: str, package: str) -> bool:
    """Whether it is a package of the workspace, or the project's settings lead from it to the sources."""
    tree, resolver = project.tree, imports.Resolver(project)
    if resolver.aliased(path, package) or resolver.aliased(path, f"{package}/_"):
        return True
    roots = [*folders_above(path), project.path("src")]
    names = {package, package.lstrip("@").partition("/")[0]}
    places = {posixpath.normpath(f"{root}/{name}") for root in roots for name in names}
    places = places if not project.find_package(package) else set()
    places.update(resolver.targets(path, package))
    naming = rf'"name"\s*:\s*"{re.escape(package)}"'
    for each in tree.files:
        if each != path and (imports.place_of(each) in places or posixpath.dirname(each) in places):
            return True
        if posixpath.basename(each) == MANIFEST and re.search(naming, tree.text(each)):
            return True
    return any((tree.root / each).is_dir() for each in places)


def _is_alias(project: TypeScriptProject, package: str, settings: list[str]) -> bool:
    """Whether a bundler's settings, an import map or a `declare module` name it or its scope."""
    names = "|".join(map(re.escape, {package, package.partition("/")[0]}))
    named = re.compile(rf"""["'`^](?:{names})(?:["'`$]|/[*("'])|(?<![\w-])(?:{names})\s*:""")
    return any(named.search(project.tree.text(each)) for each in (*settings, *project.nearest([MANIFEST])))


def _locked(project: TypeScriptProject) -> set[str]:
    from narness.languages.typescript import locks

    paths = project.nearest(project.lock_files)[:1]
    return {each.name for path in paths for each in locks.read(project.tree, path)}


def _needed_by(project: TypeScriptProject, declared: set[str]) -> set[str]:
    """All that the installed dependencies bring with them."""
    reached, pending = set(declared), list(declared)
    while pending:
        if (folder := project.find_package(pending.pop())) and (folder / MANIFEST).is_file():
            try:
                manifest = {**parse_jsonc(decode(read_bytes(folder / MANIFEST))), "devDependencies": {}}
            except (ValueError, TypeError):
                continue
            pending += manifests.dependencies(manifest).keys() - reached
            reached.update(pending)
    return reached
