"""How a project runs its tests, as its `test` script tells."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from narness.api import folders_above, join
from narness.languages.typescript import MANIFEST, roles
from narness.languages.typescript.calls import IMPORTS_NODE_TEST, Call, as_expanded, call_of, mocha_settings
from narness.languages.typescript.package import TypeScriptPackage
from narness.languages.typescript.script import VARIABLE, Step, steps

RUNNERS = ("vitest", "jest")
RUNNER = re.compile(r"(?:.*/)?(vitest|jest)(?:\.[cm]?js)?")
SETTINGS = re.compile(
    r"(^|/)((vite|vitest|jest|babel)\.([\w-]+\.)*(config|workspace)\.[\w.-]+|\.(babel|mocha)rc\.\w+)$"
)
HELPERS = re.compile(
    r"\b(?:setupFiles\w*|global(?:Setup|Teardown)|(?:testE|e)nvironment|reporters|resolver|snapshot\w+"
    r"""|testSequencer|transform)["']?\s*:\s*(\[[^\]]*\]|\{[^}]*\}|.*)"""
)
QUOTED = re.compile(r"""["'`](?:<rootDir>/)?([\w./@-]+)["'`]""")
# With one of these, a call of the runner runs no test.
CHORES = frozenset({"bench", "list", "typecheck", "--clearCache", "--listTests", "--showConfig"})
TEST_WORD = re.compile(r"(^|[/._-])(test|spec)s?[/._-]")
DECLARES_TESTS = re.compile(
    r"^\s*(?:await )?(?:describe|suite|it|test)(?:\.\w+)*\(\s*[\"'`\[]|import\.meta\.vitest", re.M
)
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
            if project.holds_tests(path)
            or DECLARES_TESTS.search(project.tree.text(path))
            or (self._is_taken(path) and (self.runner == "node" or project.is_test(path)))
        )

    def is_named_as_test(self, path: str) -> bool:
        """Whether mocha or Node is told to load a file, and it has tests or, if deleted, a test's name."""
        tree = self.project.tree
        if not self._is_taken(path):
            return False
        return bool(DECLARES_TESTS.search(tree.text(path)) if tree.exists(path) else TEST_WORD.search(path))

    def _is_taken(self, path: str) -> bool:
        project = self.project
        is_code = project.speaks(path) and project.owns(path)
        return is_code and any(call.takes(posixpath.relpath(path, project.root)) for call in self._expanded)

    @cached_property
    def _expanded(self) -> list[Call]:
        return [as_expanded(call, self.project) for call in self.calls]

    @cached_property
    def preloaded(self) -> list[str]:
        """What the options and settings of mocha or Node name, such as a file for `--import`."""
        said = [word for call in self.calls for word in (*call.command, *call.step.env.values())]
        said += [mocha_settings(self.project, call.step) for call in self.calls if call.runner == "mocha"]
        return [self.project.path(name) for name in re.findall(r"[\w./@-]*[./][\w./@-]+", " ".join(said))]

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
        for manifest in () if self.steps else project.nearest(project.manifests):
            above = Suite(type(project)(project.tree, posixpath.dirname(manifest) or ".", project.settings))
            if above.project.root != project.root and above._called:
                return above
        return self

    @cached_property
    def runner(self) -> str | None:
        """The one that the script calls, or else that the project depends on.

        It is "script" where only the script itself can run the tests.
        """
        if self._hosting._called:
            return self._hosting._called
        if self.calls:
            return self.calls[0].runner
        declared = () if any(map(roles.runs_tests, self.steps)) else filter(self.project.declares, RUNNERS)
        return next(iter(declared), None) or ("script" if self._has_work else None)

    @cached_property
    def _has_work(self) -> bool:
        return any(
            roles.role(step) not in ("idle", "checked") and step.program != "tsc" for step in self.steps
        )

    @cached_property
    def calls(self) -> list[Call]:
        """Those of mocha or of Node's runner, if narness can make them without the rest of the script."""
        project = self.project
        if self._hosting._called:
            return []
        found = [(at, call) for at, step in enumerate(self.steps) if (call := call_of(project, step))]
        if not found:
            implied = None if self._has_work else self._implied()
            return [call] if implied and (call := call_of(project, implied)) else []
        before = (step for step in self.steps[: found[-1][0]] if not call_of(project, step))
        if any(call.step.within for _, call in found) or "build" in map(roles.role, before):
            return []
        return [call for _, call in found if call.runner == found[0][1].runner]

    def _implied(self) -> Step | None:
        """The command for a project that has tests and no script for them."""
        project = self.project
        if any(map(project.declares, RUNNERS)):
            return None
        tests = [
            path
            for path in project.sources
            if project.holds_tests(path) or "test" in project.folders_of(path)
        ]
        if any(IMPORTS_NODE_TEST.search(project.tree.text(path)) for path in tests):
            return Step(("node", "--test"))
        return Step(("mocha",)) if tests and project.declares("mocha") == self.source else None

    @cached_property
    def other_steps(self) -> list[Step]:
        """What the script does besides calling the runner, and no other checkpoint does."""
        made = [call.step for call in self.calls]
        return [
            step
            for step in self.steps
            if step not in made
            and roles.role(step) not in ("idle", "checked")
            and step.program not in ("tsc", "vue-tsc")
            and not any((found := RUNNER.fullmatch(word)) and found[1] == self.runner for word in step.words)
        ]

    def call(self, runner: str) -> RunnerArguments:
        """The script's own variables and options, as far as they suit one whole, read-only run."""
        calls = list(self._calls(runner)) or [RunnerArguments(_once(runner))]
        return min(calls, key=lambda call: call.is_filtered)

    def left_out(self, runner: str) -> Iterator[str]:
        """What the script does with the runner, and `call` does not."""
        call = self.call(runner)
        if any(other != call for other in self._calls(runner)):
            yield f"of the script's calls of {runner}, only `{shlex.join([runner, *call.args])}` was made"
        if any(word.startswith("--typecheck") for step in self._hosting.steps for word in step.words):
            yield "the test script's `--typecheck` was left out, so no type test was run"

    def _calls(self, runner: str) -> Iterator[RunnerArguments]:
        for step in self._hosting.steps:
            words = list(step.words)
            for at, word in enumerate(words):
                if (found := RUNNER.fullmatch(word)) and found[1] == runner and _runs_tests(words[at + 1 :]):
                    yield RunnerArguments((*_once(runner), *_kept(words[at + 1 :])), _variables(step, at))
                    break

    def coverage_providers(self) -> list[str]:
        """Those of vitest's that are installed."""
        return [name for name in ("v8", "istanbul") if self.project.find_package(f"@vitest/coverage-{name}")]

    @cached_property
    def _called(self) -> str | None:
        found = (RUNNER.fullmatch(word) for step in self.steps for word in step.words)
        return next((match[1] for match in found if match), None)

    @cached_property
    def steps(self) -> list[Step]:
        scripts = self.project.manifest.get("scripts")
        return list(steps(scripts, "test")) if isinstance(scripts, dict) else []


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


def _variables(step: Step, runner_at: int) -> dict[str, str]:
    """From what precedes the runner, as in `TZ=UTC node --experimental-vm-modules`."""
    words = step.words[:runner_at]
    variables = step.env | {found[1]: found[2] for word in words if (found := VARIABLE.fullmatch(word))}
    if flags := [
        word for word in words if word.startswith(("--experimental-", "--no-warnings", "--expose-gc"))
    ]:
        variables["NODE_OPTIONS"] = " ".join([*variables.get("NODE_OPTIONS", "").split(), *flags])
    return variables
