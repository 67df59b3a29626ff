"""How a project runs its tests, as its `test` script tells."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from narness.api import Unavailable, folders_above, join
from narness.languages.typescript import MANIFEST
from narness.languages.typescript.package import TypeScriptPackage

RUNNERS = ("vitest", "jest")
RUNNER = re.compile(r"(?:.*/)?(vitest|jest)(?:\.[cm]?js)?")
OTHER_RUNNER = re.compile(
    r"(?<![\w:./-])(?:mocha|ava|tape?|uvu|jasmine|karma|qunit|borp|cypress|(?:node|tsx)\b.* --test"
    r"|(?:bun|deno|ng|playwright|react-scripts|craco) test)(?![\w:.-])"
)
SETTINGS = re.compile(
    r"(^|/)((vite|vitest|jest|babel)\.([\w-]+\.)*(config|workspace)\.[\w.-]+|\.babelrc\.\w+)$"
)
HELPERS = re.compile(
    r"\b(?:setupFiles\w*|global(?:Setup|Teardown)|(?:testE|e)nvironment|reporters|resolver|snapshot\w+"
    r"""|testSequencer|transform)["']?\s*:\s*(\[[^\]]*\]|\{[^}]*\}|.*)"""
)
QUOTED = re.compile(r"""["'`](?:<rootDir>/)?([\w./@-]+)["'`]""")
SCRIPT_CALLERS = ("npm", "pnpm", "yarn", "run-s", "run-p", "npm-run-all")
# With one of these, a call of the runner runs no test.
CHORES = frozenset({"bench", "list", "typecheck", "--clearCache", "--listTests", "--showConfig"})
REDIRECTION = re.compile(r"\s[\d&]?>>?\s*[\w&./-]+(?!\S)")
VARIABLE = re.compile(r"([A-Z_][A-Z\d_]*)=([^$`]*)")
DECLARES_TESTS = re.compile(r"^\s*(?:describe|it|test)(?:\.\w+)*\(\s*[\"'`\[]|import\.meta\.vitest", re.M)
# Options that would run part of the suite, wait for a person or write into the tree.
DROPPED = re.compile(
    r"--?(?:no-)?(?:w|watch.*|ui|open|api|u|update.*|b|bail|o|onlyChanged|changed.*|lastCommit|shard|run|ci"
    r"|coverage(?!\.(?:in|ex)clude|\.thresholds|Threshold|Path|Provider).*|collect-?[cC]overage|typecheck.*"
    r"|reporters?|outputFile.*|json|cache.*|allowOnly|passWithNoTests|testResultsProcessor)"
)


@dataclass(frozen=True)
class RunnerArguments:
    """What goes with the runner's name on a command line."""

    args: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)

    @property
    def is_filtered(self) -> bool:
        """Whether it names test files. A word after an option may be that option's value."""
        pairs = pairwise(word for word in ("", *self.args) if word != "run")
        return any(word[:1] != "-" and (before[:1] != "-" or "=" in before) for before, word in pairs)


class Suite:
    def __init__(self, project: TypeScriptPackage) -> None:
        self.project = project
        self.source = project.path(MANIFEST)

    @cached_property
    def files(self) -> tuple[str, ...]:
        """By content as well as by name, since the runner's settings are a program and may include any."""
        project = self.project
        return tuple(
            path
            for path in project.sources
            if project.holds_tests(path) or DECLARES_TESTS.search(project.tree.text(path))
        )

    def is_helper(self, path: str) -> bool:
        """Whether the runner's settings name a file as a set-up file, an environment, a reporter or such."""
        return not self._helpers.isdisjoint([path, posixpath.splitext(path)[0]])

    @cached_property
    def _helpers(self) -> set[str]:
        tree = self.project.tree
        return {
            join(folder, name)
            for folder in folders_above(self.source)
            for file in (tree.root / folder).glob("*")
            if file.name == MANIFEST or SETTINGS.search(file.name)
            for value in HELPERS.findall(tree.text(join(folder, file.name)))
            for name in QUOTED.findall(value)
            if "." in name or "/" in name  # a bare word is a package, or one of the runner's own
        }

    @property
    def host(self) -> TypeScriptPackage:
        """Where the runner starts: in the workspace above, for a package that has no script for it."""
        return self._hosting.project

    @cached_property
    def _hosting(self) -> Suite:
        project = self.project
        for manifest in () if self._commands else project.nearest(project.manifests):
            above = Suite(type(project)(project.tree, posixpath.dirname(manifest) or ".", project.settings))
            if above.project.root != project.root and above._called:
                return above
        return self

    @cached_property
    def runner(self) -> str | None:
        """The one that the script calls, or else that the project depends on."""
        declared = () if self.other_runner else filter(self.project.declares, RUNNERS)
        return self._hosting._called or next(iter(declared), None)

    def expect_supported(self) -> None:
        if self.other_runner and not self.runner:
            raise Unavailable(
                f"the test script runs {self.other_runner}, and narness reads only vitest and jest;"
                " run it as a `[[commands]]` entry"
            )

    def call(self, runner: str) -> RunnerArguments:
        """The script's own variables and options, as far as they suit one whole, read-only run."""
        calls = list(self._calls(runner)) or [RunnerArguments(_once(runner))]
        return min(calls, key=lambda call: call.is_filtered)

    def left_out(self, runner: str) -> Iterator[str]:
        """What the script does with the runner, and `call` does not."""
        call = self.call(runner)
        if any(other != call for other in self._calls(runner)):
            yield f"of the script's calls of {runner}, only `{shlex.join([runner, *call.args])}` was made"
        if any(word.startswith("--typecheck") for words in self._hosting._commands for word in words):
            yield "the test script's `--typecheck` was left out, so no type test was run"

    def _calls(self, runner: str) -> Iterator[RunnerArguments]:
        for words in self._hosting._commands:
            for at, word in enumerate(words):
                if (found := RUNNER.fullmatch(word)) and found[1] == runner and _runs_tests(words[at + 1 :]):
                    yield RunnerArguments((*_once(runner), *_kept(words[at + 1 :])), _variables(words[:at]))
                    break

    def coverage_providers(self) -> list[str]:
        """Those of vitest's that are installed."""
        return [name for name in ("v8", "istanbul") if self.project.find_package(f"@vitest/coverage-{name}")]

    @cached_property
    def _called(self) -> str | None:
        found = (RUNNER.fullmatch(word) for words in self._commands for word in words)
        return next((match[1] for match in found if match), None)

    @cached_property
    def other_runner(self) -> str | None:
        return next(
            (found[0] for words in self._commands if (found := OTHER_RUNNER.search(" ".join(words)))), None
        )

    @cached_property
    def _commands(self) -> list[list[str]]:
        scripts = self.project.manifest.get("scripts")
        return list(_commands(dict(scripts), "test")) if isinstance(scripts, dict) else []


def _commands(unread: dict[str, object], name: str) -> Iterator[list[str]]:
    """A script's commands as words, with those of the scripts that it calls."""
    for command in re.split(r"&&|\|\||;|\s[|&]\s", str(unread.pop(name, ""))):
        try:
            words = shlex.split(REDIRECTION.sub("", command))
        except ValueError:
            words = command.split()
        called = [word for word in words[1:] if word in unread] if set(words) & set(SCRIPT_CALLERS) else []
        if not called:
            yield words
        for script in called:
            for inner in _commands(unread, script):
                yield [*filter(VARIABLE.fullmatch, words), *inner]


def _once(runner: str) -> tuple[str, ...]:
    return ("run",) if runner == "vitest" else ()


def _runs_tests(args: list[str]) -> bool:
    return CHORES.isdisjoint(args[:1])


def _kept(words: list[str]) -> Iterator[str]:
    is_value = False
    for word in words[1:] if words[:1] in (["run"], ["watch"], ["dev"]) else words:
        if word.startswith("-") or not is_value:
            name, has_value, _ = word.partition("=")
            dropped = DROPPED.fullmatch(name)
            is_value = bool(dropped and not has_value and name not in ("--run", "--coverage", "--ci"))
            if not dropped and word != "--":
                yield word
        else:
            is_value = False


def _variables(words: list[str]) -> dict[str, str]:
    """From what precedes the runner, as in `TZ=UTC node --experimental-vm-modules`."""
    variables = {found[1]: found[2] for word in words if (found := VARIABLE.fullmatch(word))}
    if flags := [
        word for word in words if word.startswith(("--experimental-", "--no-warnings", "--expose-gc"))
    ]:
        variables["NODE_OPTIONS"] = " ".join([*variables.get("NODE_OPTIONS", "").split(), *flags])
    return variables
