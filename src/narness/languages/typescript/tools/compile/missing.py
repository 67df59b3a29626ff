"""Imports of files that are not there. A compiler takes `*.svg` on trust, and the bundler then fails."""

import glob
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote

from narness.api import DATA_FOLDERS, BuiltIn, Edit, Finding, Job, Skip, count, is_generated, join
from narness.languages.typescript import assets, imports
from narness.languages.typescript.assets import Use
from narness.languages.typescript.graph import BUILT_IN
from narness.languages.typescript.project import TypeScriptProject

PUBLIC = (".", "public", "static")
UNBUNDLED = re.compile(r"templates?\b|public$|static$")
SETTINGS = re.compile(r"(package|[tj]sconfig[^/]*)\.json$|\.config\.\w+$")
# What may follow the name in the file that is meant: a module's suffix, or React Native's variants.
COMPLETIONS = (
    "{path}.*",
    "{path}/index.*",
    "{stem}@*x{suffix}",
    "{stem}.ios{suffix}",
    "{stem}.native{suffix}",
)


class MissingFiles(BuiltIn[TypeScriptProject]):
    checkpoint = "compile"
    language = "typescript"
    additional = True
    incidental = True
    lifetime = 0  # git's ignored files count too

    def reads(self, job: Job[TypeScriptProject]) -> list[str]:
        return []  # it does not vouch for the code

    def needs_setting(self, finding: Finding) -> bool:
        return True

    def plan(self, job: Job[TypeScriptProject]) -> str:
        if not (found := self.run(job)):
            raise Skip("every imported file is there")
        return count(len(found), "imported file")

    def run(self, job: Job[TypeScriptProject]) -> list[Finding]:
        project, search = job.project, Search(job)
        is_wide = search.gone or any(map(SETTINGS.search, job.touched))
        return [
            finding
            for file in (project.files if is_wide and job.change is not None else job.files)
            if assets.can_use(project, file) and DATA_FOLDERS.isdisjoint(project.folders_of(file))
            for finding in search.findings(file)
        ]


class Search:
    def __init__(self, job: Job[TypeScriptProject]) -> None:
        self.job, self.project, self.tree = job, job.project, job.tree
        self.resolver = imports.Resolver(job.project)
        # Another package's files count too, where this one is checked because it depends on that.
        self.gone = {
            imports.place_of(edit.old_path): edit
            for edit in (job.whole_change.values() if job.change is not None else ())
            if edit.old_path and not job.tree.exists(edit.old_path)
        }

    def findings(self, file: str) -> Iterator[Finding]:
        for use in dict.fromkeys(assets.uses(self.project, file)):
            if use.need == "unknown" and not self.gone:
                continue
            sure, guessed = self._targets(file, use)
            edit = self._removal(use, [*sure, *guessed])
            if not (edit or (sure and use.need != "unknown")) or any(map(self._exists, [*sure, *guessed])):
                continue
            if not (edit or self._is_expected(file, use)) or not assets.is_live(self.project, file, use):
                continue
            if not self._is_ignored([str(edit.old_path)] if edit else sure):
                yield self._finding(file, use, edit)

    def _finding(self, file: str, use: Use, edit: Edit | None) -> Finding:
        fix = "correct the path, or add the file"
        if edit:
            restore = f"remove this use of it, or restore {edit.old_path}"
            fix = restore if edit.deleted else f"name the file where it is now, {edit.path}"
        before = self.tree.text(file)[: use.offset]
        line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
        finding = Finding(file, line, "missing-file", f"`{use.name}` names no file", fix, column)
        return finding if edit or use.need == "build" else replace(finding, severity="warning")

    def _removal(self, use: Use, targets: list[str]) -> Edit | None:
        """The edit that took away the file that it meant."""
        edits = filter(None, (self.gone.get(imports.place_of(target)) for target in targets))
        return next((edit for edit in edits if not use.is_url or edit.old_path in targets), None)

    def _targets(self, file: str, use: Use) -> tuple[list[str], list[str]]:
        """Where the settings say that it leads, and where else it may."""
        project, name = self.project, use.path
        beside = join(posixpath.dirname(file), name)
        if name.startswith("."):
            return [beside], [unquote(beside)]
        if name.startswith("/"):
            served = [project.path(join(folder, name[1:])) for folder in PUBLIC]
            is_plain = project.declares("vite") and not self.resolver.has_own_root
            return (served, []) if is_plain and use.need == "build" else ([], served)
        package = imports.package_of(name)
        if ":" in name or (BUILT_IN.fullmatch(package) and not use.is_url):
            return [], []  # a plugin's module, an address or Node's own
        if installed := project.find_package(package):
            folder = installed.resolve()
            if not folder.is_relative_to(self.tree.root):
                return [], []
            return [], [join(str(folder.relative_to(self.tree.root)), name[len(package) + 1 :])]
        if project.declares(package):
            return [], []
        guesses = [*self.resolver.targets(file, name), *([beside] if use.is_url else [])]
        guesses += () if name[0].isalnum() else self.resolver.guesses(name)
        return self.resolver.aliased(file, name), guesses

    def _is_expected(self, file: str, use: Use) -> bool:
        """Whether a file that never was must be there.

        A test may mock it, an example may be built elsewhere, and the bundler may have an alias of its own.
        """
        project = self.project
        if project.is_test(file) or project.stands_alone(file) or is_generated(self.tree.text(file)):
            return False
        if any(map(UNBUNDLED.match, project.folders_of(file))):
            return False
        rest = "/" + use.path.partition("/")[2]
        return use.path.startswith((".", "/")) or not any(path.endswith(rest) for path in project.files)

    def _exists(self, path: str) -> bool:
        if self.tree.exists(path) or path.startswith("../") or self.tree.exists(join(path, "package.json")):
            return True
        stem, suffix = posixpath.splitext(glob.escape(path))
        names = [
            each.format(path=glob.escape(imports.place_of(path)), stem=stem, suffix=suffix)
            for each in COMPLETIONS
        ]
        modules = (found for name in names[:2] for found in glob.glob(name, root_dir=self.tree.root))
        is_module = any(self.project.speaks(found) or found.endswith(".json") for found in modules)
        return is_module or any(glob.glob(name, root_dir=self.tree.root) for name in names[2:])

    def _is_ignored(self, paths: list[str]) -> bool:
        """Then the build generates it. A path in a submodule, which git refuses, counts as ignored too."""
        command = ["git", "check-ignore", "--", *paths]
        return self.job.run(*command, cwd=self.tree.home, ok=(0, 1, 128)).code != 1
