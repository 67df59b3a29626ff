"""Imports of files that are not there. A compiler takes `*.svg` on trust, and the bundler then fails."""

import glob
import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from narness.api import DATA_FOLDERS, BuiltIn, Finding, Job, Skip, count, is_generated, join
from narness.languages.typescript import assets, imports
from narness.languages.typescript.assets import Use
from narness.languages.typescript.graph import PACKAGE
from narness.languages.typescript.project import TypeScriptProject

PUBLIC = (".", "public", "static")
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
            targets = [*sure, *guessed]
            edit = next(filter(None, (self.gone.get(imports.place_of(each)) for each in targets)), None)
            is_needed = edit or (sure and use.need != "unknown" and self._is_bundled(file))
            if not is_needed or any(map(self._exists, targets)):
                continue
            if not assets.is_live(self.project, file, use) or self._is_ignored(
                [edit.old_path or ""] if edit else sure
            ):
                continue
            why, fix = f"`{use.name}` names no file", "correct the path, or add the file"
            if edit and not edit.deleted:
                fix = f"name the file where it is now, {edit.path}"
            elif edit:
                fix = f"remove this use of it, or restore {edit.old_path}"
            before = self.tree.text(file)[: use.offset]
            line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
            is_error = edit or use.need == "build"
            yield Finding(
                file, line, "missing-file", why, fix, column, severity="error" if is_error else "warning"
            )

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
        package = found[0] if (found := PACKAGE.match(name)) else name
        if ":" in name or (
            name.startswith("~") and name[1:2] != "/" and not self.resolver.aliased(file, name)
        ):
            return [], []  # a plugin's module, or an address
        if installed := project.find_package(package):
            folder = installed.resolve()
            if not folder.is_relative_to(self.tree.root):
                return [], []
            return [], [join(str(folder.relative_to(self.tree.root)), name[len(package) + 1 :])]
        is_markup = not project.speaks(file) or "import.meta.url" in self.tree.text(file)[use.offset :][:200]
        guesses = [*self.resolver.targets(file, name), *([beside] if is_markup else [])]
        if not name[0].isalnum() and not project.declares(package):
            guesses += self.resolver.guesses(name)
        return self.resolver.aliased(file, name), guesses

    def _is_bundled(self, file: str) -> bool:
        """A test may mock a file that never was, and an example or a template may be built elsewhere."""
        project = self.project
        is_apart = project.is_test(file) or project.stands_alone(file) or is_generated(self.tree.text(file))
        return not is_apart and not any(
            re.match(r"templates?\b|public$|static$", f) for f in project.folders_of(file)
        )

    def _exists(self, path: str) -> bool:
        if self.tree.exists(path) or path.startswith("../"):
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
