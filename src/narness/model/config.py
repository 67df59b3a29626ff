"""The shape of narness.toml."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from narness.model.brevity import CommitMessages, Terse
from narness.model.trim import Trim

Form = Literal["fast", "full"]
Tier = Literal["unit", "integration", "e2e"]


@dataclass(frozen=True)
class Options:
    """`[checkpoints.NAME]`. A checkpoint with keys of its own subclasses this."""

    enabled: bool | None = None
    timeout: float = 900
    tools: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.timeout > 0:
            raise ValueError("`timeout` must be more than 0 seconds")

    def weakenings(self, before: Self) -> Iterator[tuple[str, str]]:
        """Each key that asks less than it did, with words for that, such as "lowers `total` to 50"."""
        if self.enabled is False and before.enabled is not False:
            yield "enabled", "sets `enabled = false`"
        elif before.enabled and not self.enabled:
            yield "enabled", "drops `enabled = true`"


@dataclass(frozen=True)
class Invariant:
    id: str
    why: str
    fix: str
    language: str | None = None
    pattern: str | None = None
    regex: str | None = None
    paths: tuple[str, ...] = ()
    severity: Literal["error", "warning"] = "error"

    def __post_init__(self) -> None:
        if bool(self.pattern) == bool(self.regex):
            raise ValueError(f"`{self.id}` needs either `pattern` or `regex`")
        if self.pattern and not self.language:
            raise ValueError(f"`{self.id}` has a `pattern`, so it needs a `language`")


ReportFormat = Literal["sarif", "junit", "tap", "checkstyle", "gnu", "tsc", "eslint", "lcov", "cobertura"]
TEST_FORMATS, COVERAGE_FORMATS = ("junit", "tap"), ("lcov", "cobertura")


@dataclass(frozen=True)
class Command:
    checkpoint: str
    id: str
    run: tuple[str, ...]
    paths: tuple[str, ...] = ()
    fix: str | None = None
    format: ReportFormat | None = None
    report: str | None = None  # a glob for the files that it writes, in place of stdout
    regex: str | None = None  # reads what no `format` does
    exits: tuple[int, ...] = ()  # the codes with which it reports findings. With these, its code decides
    warnings: tuple[str, ...] = ()  # the levels that may not fail it, the most severe first
    shebangs: tuple[str, ...] = ()  # the interpreters of the scripts that it reads beside `paths`
    language: str | None = None  # it runs in each project of this language, not in the repository's root
    fast: bool = True  # False leaves it out of the fast form
    reads: Literal["files", "project", "anything"] = "anything"  # what its results depend on
    runs_in: Literal["place", "copy", "excerpt"] = "place"
    rewrites: Literal["stdin", "in-place"] | None = None
    lists: tuple[str, ...] = ()  # arguments with which it names the files that it would rewrite
    # What asks for it, and shapes its verdict
    settings: tuple[str, ...] = ()
    tables: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by the file that tools share
    also_reads: tuple[str, ...] = ()  # settings files that do not ask for it
    packages: tuple[str, ...] = ()
    hooks: tuple[str, ...] = ()
    called: str | None = None  # how a project's own call starts, if not with the program alone
    switches: str = "(?!)"  # a regex for the options of that call that `{options}` takes over
    valued: str = "(?!)"  # the same, for options that have a value
    unless: str | None = None  # a name in the project's manifests or tasks that means another tool
    install: str = ""

    def __post_init__(self) -> None:
        if not self.run:
            raise ValueError(f"`{self.id}` has an empty `run`")
        if not (self.format or self.regex) and (self.report or self.uses("{report}")):
            raise ValueError(f"`{self.id}` writes a report, so it needs a `format`")
        if self.format and self.regex:
            raise ValueError(f"`{self.id}` takes either `format` or `regex`")
        if self.rewrites == "in-place" and self.uses("{file}"):
            raise ValueError(f"`{self.id}` rewrites files in place, so it takes `{{files}}`")
        if self.rewrites == "stdin" and "{files}" in self.run:
            raise ValueError(f"`{self.id}` reads one file from stdin, whose name is `{{file}}`")
        if self.rewrites != "stdin" and (self.lists or self.uses("{file}")):
            raise ValueError(f'`{self.id}` needs rewrites = "stdin" for `lists` and `{{file}}`')
        if self.rewrites and self.format in (*TEST_FORMATS, *COVERAGE_FORMATS):
            raise ValueError(f"`{self.id}` runs tests, so it takes no `rewrites`")
        if self.report is not None and (self.report[:1] in "/." and not re.match(r"\.+[/\w]", self.report)):
            raise ValueError(f"the `report` of `{self.id}` must be a file's path from the repository's root")
        if self.format in COVERAGE_FORMATS and (self.checkpoint != "coverage" or "{files}" in self.run):
            raise ValueError(
                f'`{self.id}` measures lines: give it checkpoint = "coverage", and no `{{files}}`'
            )

    def uses(self, placeholder: str) -> bool:
        return any(placeholder in word for word in self.run)

    @property
    def names_tests(self) -> bool:
        """Whether it runs a suite and says what became of each test."""
        return self.checkpoint == "test" and self.format in TEST_FORMATS and "{files}" not in self.run


@dataclass(frozen=True)
class Guard:
    id: str
    command: str  # a program, with any subcommands and options
    why: str
    fix: str
    regex: str | None = None  # narrows `command`

    def __post_init__(self) -> None:
        if not self.command.strip():
            raise ValueError(f"`{self.id}` has an empty `command`")


@dataclass(frozen=True)
class Allow:
    rule: str
    path: str
    reason: str

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise ValueError(f"the waiver of `{self.rule}` needs a `reason`")


@dataclass(frozen=True)
class Requirement:
    """`[[require]]`: a program or an MCP server that `narness doctor` looks for."""

    command: str | None = None
    mcp: str | None = None
    min: str | None = None
    max: str | None = None
    version_args: tuple[str, ...] = ("--version",)
    fix: str | None = None

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.mcp):
            raise ValueError("it needs either `command` or `mcp`")
        for bound in (self.min, self.max):
            if bound is not None and self.mcp:
                raise ValueError("`min` and `max` go with `command`, not with `mcp`")
            if bound is not None and not all(part.isdecimal() for part in bound.split(".")):
                raise ValueError(f'`{bound}` is not a version: write numbers and dots, such as "1.80"')


@dataclass(frozen=True)
class Agents:
    stop_blocks: int = 3  # how often in a row a red gate keeps an agent from stopping
    background_tests: bool = False  # whether a session's start may run the tests, to record what they use

    def __post_init__(self) -> None:
        if self.stop_blocks < 1:
            raise ValueError("`stop-blocks` must be 1 or more")


@dataclass(frozen=True)
class Waiving:
    protected: tuple[str, ...] = ()  # the rules whose new waivers count only once a person accepts them


@dataclass(frozen=True)
class Rules:
    learning: bool | None = None
    export: tuple[str, ...] = ()  # the agents that `narness rules export` writes for


@dataclass(frozen=True)
class Install:
    """`[install]`: how teammates get narness. `narness init` carries it into the launcher."""

    source: str | None = None
    private: bool | None = None  # whether fetching the source needs credentials
    auto: bool = False  # the launcher installs the team's version itself
    required: bool = False  # a commit or a push fails without narness


@dataclass(frozen=True)
class Config:
    version: int = 1
    exclude: tuple[str, ...] = ()
    strict: bool = False  # unchecked code fails the gate
    pre_commit_hooks: bool = True  # the project's own hooks run on work that is not committed yet
    moments: Mapping[str, Mapping[str, Literal["fast", "full", "off"]]] = field(default_factory=dict)
    checkpoints: Mapping[str, Any] = field(default_factory=dict)  # each checkpoint's own Options
    languages: Mapping[str, Any] = field(default_factory=dict)  # each language's own Settings
    invariants: tuple[Invariant, ...] = ()
    commands: tuple[Command, ...] = ()
    catalogue: Mapping[str, bool] = field(default_factory=dict)  # turns a tool on or off, by its id
    guards: tuple[Guard, ...] = ()
    allow: tuple[Allow, ...] = ()
    waivers: Waiving = Waiving()
    require: tuple[Requirement, ...] = ()
    install: Install = Install()
    agents: Agents = Agents()
    rules: Rules = Rules()
    trim: Trim = field(default_factory=Trim)
    terse: Terse = field(default_factory=Terse)
    commit_msg: CommitMessages = field(default_factory=CommitMessages)
