"""tsc, and the programs that stand in for it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from narness.api import SYNTAX, Check, Finding, Skip, Unavailable, count, matches
from narness.languages.typescript import COMPONENTS, tsconfig
from narness.languages.typescript.checker_calls import calls_of
from narness.languages.typescript.project import TypeScriptJob, TypeScriptProject
from narness.languages.typescript.tools import warm
from narness.languages.typescript.tools.compile.compiler import Compiled, compile_config

NAMED_FILES = 3
ASKS_FOR_SETTING = re.compile(
    r"Cannot find module|Do you need to|'--\w+'|compiler option"
    r"|'(allowImporting|esModule|rootDir)|not listed within"
)
CHECKERS = {".vue": "vue-tsc", ".svelte": "svelte-check"}
UNSEEN_COMPONENT = re.compile(r"""(?:Cannot find module '[^']*|Module '"\*)(\.(?:vue|svelte|astro))"?'""")
GENERATORS = {".nuxt": "`nuxt prepare`", ".svelte-kit": "`svelte-kit sync`"}
UNKNOWN_NAME = re.compile(
    r"(?:Cannot find name|Property) '(\w+)'(?:\.| does not exist on type '(?:\{ \$|Create))"
)


class Tsc(Check[TypeScriptProject]):
    checkpoint = "compile"
    language = "typescript"
    tool = "tsc"
    hooks: tuple[str, ...] = ("tsc",)
    packages: tuple[str, ...] = ("typescript",)
    whole_project = True
    settings = ("tsconfig.json", "tsconfig.base.json", "tsconfig.app.json", "tsconfig.node.json")

    def keeps_settings_in(self, path: str) -> bool:
        return matches(["tsconfig*.json"], path)

    def needs_setting(self, finding: Finding) -> bool:
        return finding.rule == SYNTAX or bool(ASKS_FOR_SETTING.search(finding.why))

    def named(self, project: TypeScriptProject) -> str | None:
        return project.declares("typescript") if _configs(project) else None

    def hinted(self, project: TypeScriptProject) -> str | None:
        return next(iter(project.tsconfigs()), None)

    def why_cold(self, job: TypeScriptJob) -> str | None:
        return warm.refusal(job)

    def plan(self, job: TypeScriptJob) -> str:
        expect_work(job)
        if not (configs := _configs(job.project, job.sources)):
            raise Skip("the project has no tsconfig.json")
        if all(map(job.project.looks_elsewhere, configs)):
            raise Skip("its tsconfig.json inherits an `include` of other folders only; give it its own")
        return ", ".join(configs)

    def compile(self, job: TypeScriptJob) -> Iterator[Compiled]:
        if unwritten := _unwritten(job.project):
            command = GENERATORS.get(unwritten[0].split("/")[-2], "the command that generates it")
            reason = f"{unwritten[0]} is not generated yet, so no types were checked; run {command}"
            job.pass_over(filter(job.project.is_typed, job.sources), reason)
            raise Unavailable(reason)
        return (compile_config(job, job.tool, config) for config in job.project.tsconfigs(job.sources))

    def run(self, job: TypeScriptJob) -> list[Finding]:
        project, results = job.project, list(self.compile(job))
        said = dict.fromkeys(finding for each in results for finding in each.findings)  # configs share files
        found = [_with_auto_imports(project, each) for each in said if not self._cannot_see(each)]
        included = {path for each in results for path in each.included}
        left_out = [path for path in job.sources if path not in included]
        job.pass_over(left_out)
        typed = []
        for path in filter(project.is_typed, left_out):
            if (checker := CHECKERS.get(path[path.rfind(".") :], self.tool)) != self.tool:
                advice = f"install {checker}: {project.install_command([checker])}"
                job.pass_over([path], f"{self.tool} cannot check its types; {advice}")
                continue
            typed.append(path)
            if project.needs_tests(path) or (path.endswith(COMPONENTS) and not project.is_test(path)):
                job.pass_over([path], "no tsconfig includes it; add it to one's `include`")
        if len(left_out) == len(job.sources) and not (
            _others_matter(job) or any(each.fatal for each in found)
        ):
            raise Skip(f"no tsconfig includes {_some(left_out)}")
        if typed:
            job.notes.append(f"not checked, as no tsconfig includes them: {_some(typed)}")
        return found

    def _cannot_see(self, finding: Finding) -> bool:
        """Whether it only says that this tool reads no such component. `MissingFiles` finds a lost one."""
        found = UNSEEN_COMPONENT.match(finding.why)
        return bool(found and CHECKERS.get(found[1]) != self.tool)


class Tsgo(Tsc):
    """TypeScript 7 under the name of its previews."""

    tool = "tsgo"
    hooks = ("tsgo",)
    packages = ("@typescript/native-preview",)

    def named(self, project: TypeScriptProject) -> str | None:
        calls = calls_of(project, self.tool)
        return calls[0].manifest if calls and _configs(project) else None

    def hinted(self, project: TypeScriptProject) -> str | None:
        return None


class VueTsc(Tsc):
    tool = "vue-tsc"
    hooks = ("vue-tsc",)
    packages = ("vue-tsc",)

    def named(self, project: TypeScriptProject) -> str | None:
        manifest = asks_for(project, self.tool, ".vue")
        return manifest if manifest and _configs(project) else None

    def hinted(self, project: TypeScriptProject) -> str | None:
        return None


def asks_for(project: TypeScriptProject, checker: str, suffix: str) -> str | None:
    """The manifest that lists a checker of components. A workspace's counts where there are components."""
    manifest = project.declares(checker)
    is_own = manifest == project.path(project.manifests[0])
    return manifest if manifest and (is_own or any(p.endswith(suffix) for p in project.sources)) else None


def expect_work(job: TypeScriptJob) -> None:
    if not (job.sources or _others_matter(job)):
        raise Skip("no typescript file in scope")


def _configs(project: TypeScriptProject, sources: Iterable[str] = ()) -> list[str]:
    return project.tsconfigs(list(sources)) or _unwritten(project)


def _unwritten(project: TypeScriptProject) -> list[str]:
    nearest = project.nearest([tsconfig.NAME])[:1]
    return [path for config in nearest for path in tsconfig.unwritten(project.tree, config)]


def _with_auto_imports(project: TypeScriptProject, finding: Finding) -> Finding:
    """Nuxt declares what the project exports as globals, but only as of its last `nuxt prepare`."""
    name = UNKNOWN_NAME.match(finding.why)
    if not (name and project.tree.exists(project.path(".nuxt/imports.d.ts"))):
        return finding
    export = re.compile(rf"\bexport\s+(?:async\s+)?\w+\s+{name[1]}\b")
    if not any(f"/{name[1]}." in path or export.search(project.tree.text(path)) for path in project.sources):
        return finding
    return replace(
        finding, severity="warning", fix="run `nuxt prepare` if Nuxt imports it, or else import it"
    )


def _others_matter(job: TypeScriptJob) -> bool:
    """Whether settings, dependencies or a deleted source can have changed what compiles."""
    project = job.project
    others = set(job.touched).difference(job.sources)
    return any(project.speaks(path) or matches(("*.json", *project.lock_files), path) for path in others)


def _some(paths: list[str]) -> str:
    more = f" and {count(len(paths) - NAMED_FILES, 'more file')}" if len(paths) > NAMED_FILES else ""
    return ", ".join(paths[:NAMED_FILES]) + more
