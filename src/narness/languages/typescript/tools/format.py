"""prettier, biome and oxfmt."""

import codecs
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from narness.api import (
    MEND_SYNTAX,
    SYNTAX,
    Error,
    FileFormatter,
    Finding,
    Output,
    Skip,
    count,
    decode,
    first_difference,
    matches,
)
from narness.languages.typescript.biome import Biome
from narness.languages.typescript.checker_calls import by_settings, calls_of, in_reach, settings_given
from narness.languages.typescript.project import TypeScriptJob, TypeScriptProject
from narness.languages.typescript.tools import warm

LOCATED_FILES = 8  # finding a file's first wrong line costs one more start of the tool
SCRIPTS = ("js", "cjs", "mjs", "ts", "cts", "mts")
PRETTIER_SETTINGS = (
    ".prettierrc",
    *(f".prettierrc.{suffix}" for suffix in ("json", "json5", "yaml", "yml", "toml", *SCRIPTS)),
    *(f"prettier.config.{suffix}" for suffix in SCRIPTS),
)
VALUED = ("--config", "--ignore-path", "--log-level", "--loglevel", "--plugin", "--cache-location")
OXFMT_VALUED = ("-c", "--config", "--ignore-path", "--threads")  # to prettier, -c means --check
PRETTIER_IGNORE = ".prettierignore"
REPLACEMENT = "\N{REPLACEMENT CHARACTER}".encode()
COLOUR_RESET = b"\x1b[0m"
PARSE_ERROR = re.compile(r"^\[error\] (.+?): SyntaxError: (.*) \((\d+):(\d+)\)$", re.MULTILINE)
MARKUP_ERROR = re.compile(
    r"^\[error\] (.+?\.svelte): \w+: (.*)\n(?:\[error\].*\n)*?\[error\] +(\d+): .*\n\[error\] *\^()",
    re.MULTILINE,
)
NO_PARSER = re.compile(r'No parser could be inferred for file:? "?(.+?)(?:"\.)?$', re.MULTILINE)
OXFMT_SETTINGS = (".oxfmtrc.json", ".oxfmtrc.jsonc", "oxfmt.config.ts", "oxfmt.config.mts")
OXFMT_ERROR = re.compile(r"^ +[x\N{MULTIPLICATION SIGN}] (.*)\n.*?\[(.+):(\d+):(\d+)\]$", re.MULTILINE)


class ListingFormatter(FileFormatter[TypeScriptProject]):
    """A tool that names the files that it would rewrite, but not the lines."""

    def with_lines(self, job: TypeScriptJob, paths: Iterable[str]) -> Iterator[tuple[str, int]]:
        for index, path in enumerate(sorted(paths)):
            yield path, self._first_difference(job, path) if index < LOCATED_FILES else 1

    def _first_difference(self, job: TypeScriptJob, path: str) -> int:
        try:
            after = decode(self.reformat(job, path, job.tree.read(path)))
        except Error:
            return 1
        return first_difference(job.tree.text(path), after)


class Prettier(ListingFormatter):
    language = "typescript"
    tool = "prettier"
    hooks = ("prettier",)
    packages = ("prettier",)
    settings = (*PRETTIER_SETTINGS, PRETTIER_IGNORE, ".editorconfig")

    def named(self, project: TypeScriptProject) -> str | None:
        manifests = [path for path in project.nearest(project.manifests) if "prettier" in project.json(path)]
        given = settings_given(project, self.tool, VALUED).values()
        return next(iter([*given, *project.nearest(PRETTIER_SETTINGS), *manifests]), None)

    def inputs(self, job: TypeScriptJob) -> object:
        return list(map(job.tree.text, settings_given(job.project, self.tool, VALUED).values()))

    def hinted(self, project: TypeScriptProject) -> str | None:
        return project.declares("prettier")

    def why_cold(self, job: TypeScriptJob) -> str | None:
        return warm.OWN_SETTINGS if settings_given(job.project, self.tool, VALUED) else warm.refusal(job)

    def reads(self, job: TypeScriptJob) -> list[str]:
        return _unignored(job, self.tool, VALUED)

    def plan(self, job: TypeScriptJob) -> str:
        super().plan(job)
        if not (files := self.reads(job)):
            raise Skip(f"its script or {PRETTIER_IGNORE} excludes the files in scope")
        return count(len(files), "file")

    def differences(self, job: TypeScriptJob) -> Iterator[tuple[str, int] | Finding]:
        for (_, config), files in by_settings(job.project, self.tool, VALUED, self.reads(job)).items():
            yield from self._differences(job, files, config)

    def _differences(
        self, job: TypeScriptJob, files: list[str], config: str | None
    ) -> Iterator[tuple[str, int] | Finding]:
        if not config and (different := warm.ask(job, files=list(map(job.argument, files)))) is not None:
            yield from self.with_lines(job, map(job.path, different))
            return
        unformatted: list[str] = []
        options = ["--list-different", "--no-color", *_config_option(job, config)]
        for output in job.run_on(files, job.tool, *options, ok=(0, 1, 2)):
            unparsable = PARSE_ERROR.findall(output.stderr) + MARKUP_ERROR.findall(output.stderr)
            unknown = NO_PARSER.findall(output.stderr)  # a component, where its plugin is not set up
            job.pass_over(map(job.path, unknown))
            failures = re.findall(r"^\[error\] .+?: \w*Error: ", output.stderr, re.MULTILINE)
            listed = [path for line in output.stdout.split("\n") if (path := job.path(line)) in job.sources]
            if len(failures) > len(unparsable) or (
                output.code and not (unparsable or unknown, listed)[output.code == 1]
            ):
                raise output.failure()
            for path, why, line, column in unparsable:
                yield Finding(job.path(path), int(line), SYNTAX, why, MEND_SYNTAX, max(int(column or 1), 1))
            unformatted += listed
        yield from self.with_lines(job, unformatted)

    def reformat(self, job: TypeScriptJob, path: str, content: bytes) -> bytes:
        ((_, config),) = by_settings(job.project, self.tool, VALUED, [path])
        with suppress(Error, OSError, ValueError):  # `--fix` calls this where nothing would try again
            text = None if config else warm.ask(job, file=job.argument(path), text=content.decode())
            if text is not None:
                return str(text).encode()
        options = [f"--stdin-filepath={job.argument(path)}", *_config_option(job, config)]
        return job.run(job.tool, *options, stdin=content).raw


class BiomeFormat(Biome, ListingFormatter):
    section = "formatter"
    hooks = ("biome-format",)

    def differences(self, job: TypeScriptJob) -> Iterator[tuple[str, int] | Finding]:
        found = list(self.diagnose(job, "format"))
        yield from (each for each in found if each.rule == SYNTAX)
        yield from self.with_lines(job, {each.path for each in found if each.rule == "format"})

    def reformat(self, job: TypeScriptJob, path: str, content: bytes) -> bytes:
        """biome prints code as it does messages: without colours it rewrites symbols such as a tick."""
        options = ["--colors=force", f"--stdin-file-path={job.argument(path)}", *self.settings_option(job)]
        output = job.run(job.tool, "format", *options, stdin=content.removeprefix(codecs.BOM_UTF8))
        if output.raw.count(REPLACEMENT) != content.count(REPLACEMENT):
            raise Error(f"biome would lose an invisible character of {path}: run `biome format --write`")
        return output.raw.replace(COLOUR_RESET, b"")


class Oxfmt(ListingFormatter):
    language = "typescript"
    tool = "oxfmt"
    hooks = ("oxfmt",)
    packages = ("oxfmt",)
    settings = (*OXFMT_SETTINGS, PRETTIER_IGNORE, ".editorconfig")

    def named(self, project: TypeScriptProject) -> str | None:
        scripts = (call.manifest for call in calls_of(project, self.tool))
        return next(iter([*project.nearest(OXFMT_SETTINGS), *scripts]), None)

    def hinted(self, project: TypeScriptProject) -> str | None:
        return project.declares("oxfmt")

    def inputs(self, job: TypeScriptJob) -> list[str]:
        given = settings_given(job.project, self.tool, OXFMT_VALUED).values()
        return list(map(job.tree.text, given or job.project.nearest(OXFMT_SETTINGS)))

    def reads(self, job: TypeScriptJob) -> list[str]:
        """It leaves Svelte's components alone, without a word, unless its settings ask for them."""
        has_svelte = any("svelte" in text for text in self.inputs(job))
        files = _unignored(job, self.tool, OXFMT_VALUED)
        return [path for path in files if has_svelte or not path.endswith(".svelte")]

    def differences(self, job: TypeScriptJob) -> Iterator[tuple[str, int] | Finding]:
        unformatted: list[str] = []
        is_read = False
        for output in self._listings(job):
            if "Expected at least one target file" in output.stderr:
                continue
            is_read, unparsable = True, OXFMT_ERROR.findall(output.stderr)
            listed = [path for line in output.stdout.split("\n") if (path := job.path(line)) in job.sources]
            if output.code and not (unparsable, listed)[output.code == 1]:
                raise output.failure()
            for why, path, line, column in unparsable:
                yield Finding(job.path(path), int(line), SYNTAX, why, MEND_SYNTAX, int(column))
            unformatted += listed
        if not is_read:
            raise Skip("oxfmt's settings exclude the files in scope")
        yield from self.with_lines(job, unformatted)

    def _listings(self, job: TypeScriptJob) -> Iterator[Output]:
        for (_, config), files in by_settings(job.project, self.tool, OXFMT_VALUED, self.reads(job)).items():
            yield from job.run_on(
                files, job.tool, "--list-different", *_config_option(job, config), ok=(0, 1, 2)
            )

    def reformat(self, job: TypeScriptJob, path: str, content: bytes) -> bytes:
        ((_, config),) = by_settings(job.project, self.tool, OXFMT_VALUED, [path])
        options = [f"--stdin-filepath={job.argument(path)}", *_config_option(job, config)]
        return job.run(job.tool, *options, stdin=content).raw


def _config_option(job: TypeScriptJob, config: str | None) -> list[str]:
    return [f"--config={job.tree.root / config}"] if config else []


def _unignored(job: TypeScriptJob, program: str, valued: Collection[str]) -> list[str]:
    """The tools read only the ignore file of the folder that they run in, which misses a workspace's."""
    files = in_reach(job.project, program, valued, job.sources)
    for ignore in job.project.nearest([PRETTIER_IGNORE]):
        globs, folder = job.tree.text(ignore).split("\n"), posixpath.dirname(ignore)
        files = [path for path in files if not matches(globs, path.removeprefix(f"{folder}/"))]
    return files


CHECKS = [Oxfmt(), Prettier(), BiomeFormat()]
