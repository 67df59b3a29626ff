from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from narness.api import (
    BuiltIn,
    Config,
    Finding,
    Invariant,
    Job,
    Options,
    Project,
    Skip,
    count,
    installed_languages,
    matches,
)
from narness_invariants import generated, matching, new_files, secrets

CONFIG_FILES = ("narness.toml", "pyproject.toml")
RULES_FOLDER = ".narness/rules/"


@dataclass(frozen=True)
class InvariantsOptions(Options):
    """`[checkpoints.invariants]`."""

    off: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        known = [rule for each in installed_languages().values() for rule in each.built_in_rules]
        known += [secrets.RULE, new_files.LARGE_FILE, new_files.CASE_CONFLICT, generated.RULE]
        for name in self.off:
            if name not in known:
                raise ValueError(f"`off` names `{name}`, but the built-in rules are {', '.join(known)}")

    def weakenings(self, before: Self) -> Iterator[tuple[str, str]]:
        yield from super().weakenings(before)
        yield from (("off", f"turns `{name}` off") for name in self.off if name not in before.off)


class Invariants(BuiltIn[Project]):
    """The project's rules for one language, or with None, those for any text file."""

    checkpoint = "invariants"
    per_file = True
    self_contained = True

    def __init__(self, language: str | None, config: Config) -> None:
        self.language = language
        self.rules = [rule for rule in config.invariants if rule.language == language]

    def plan(self, job: Job[Project]) -> str:
        built_in = set(job.project.built_in_rules) - set(job.options.off)
        if built_in and job.sources:
            return f"{count(len(built_in) + len(self.rules), 'rule')} on {count(len(job.sources), 'file')}"
        if built_in and not self.rules:
            raise Skip(f"no {self.language} file in scope")
        if not self.rules:
            raise Skip("the project has no [[invariants]] of its own")
        files = {path for rule in self.rules for path in self._files(job, rule)}
        # An edit to the rules is the moment to say that one of them is broken.
        if not (files or any(path in CONFIG_FILES or path.startswith(RULES_FOLDER) for path in job.files)):
            raise Skip("no rule applies to a file in scope")
        return f"{count(len(self.rules), 'rule')} on {count(len(files), 'file')}"

    def run(self, job: Job[Project]) -> Iterator[Finding]:
        searches = [
            (matching.search_for(rule, job.project), set(self._files(job, rule))) for rule in self.rules
        ]
        for path in job.files:  # file by file, so that each is parsed once
            for search, files in searches:
                if path in files:
                    yield from search(path)
            if job.project.speaks(path):
                yield from (each for each in job.project.breaches(path) if each.rule not in job.options.off)

    def _files(self, job: Job[Project], rule: Invariant) -> Sequence[str]:
        files = job.sources if self.language else [path for path in job.files if not _holds_rules(job, path)]
        return [path for path in files if not rule.paths or matches(rule.paths, path)]


def _holds_rules(job: Job[Project], path: str) -> bool:
    """A regex would match its own definition."""
    if path == "pyproject.toml":
        return "narness" in job.tree.toml(path).get("tool", {})
    return path == "narness.toml" or path.startswith(RULES_FOLDER)
