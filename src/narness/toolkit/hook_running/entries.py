"""The hooks of a `.pre-commit-config.yaml`, in a form that can be narrowed and written out again."""

import json
import os
import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from narness.system.errors import Error
from narness.toolkit.pre_commit import NEUTRAL_ARGUMENTS, PRE_COMMIT_CONFIG, load_yaml

Table = Mapping[str, Any]

NARNESS = re.compile(r"(-m)?narness(\.cli|\.git|[@=\[].*)?")
# They judge the branch or the author, which no edit can mend.
ABOUT_THE_COMMIT = re.compile(r"no-commit-to-branch|identity|.*(branch-name|git-config-user|-branch$).*")
NAME = "narness-hook-"  # with a number, it marks where each hook's part of the runner's output begins


@dataclass(frozen=True)
class Entry:
    """One hook. `get` gives a setting as the runner would see it."""

    repo: str
    rev: str
    own: Table  # as the project wrote it
    top: Table  # the settings for all hooks
    published: Table = field(default_factory=dict)  # as its repository has it, once that is known

    @property
    def id(self) -> str:
        return str(self.own["id"])

    def get(self, key: str, default: Any = None) -> Any:
        return self.own.get(key, self.published.get(key, default))

    def having(self, **settings: object) -> Self:
        return replace(self, own={**self.own, **settings})

    @property
    def words(self) -> list[str]:
        return re.findall(
            r"""[^\s"';&|()]+""", " ".join(map(str, [self.get("entry", ""), *self.get("args", ())]))
        )

    @property
    def is_plain(self) -> bool:
        """Whether the project gives it no option that changes what it objects to."""
        options = [word for word in str(self.own.get("entry", "")).split() if word.startswith("-")]
        return NEUTRAL_ARGUMENTS.issuperset(
            {*options, *map(str, self.own.get("args", ()))} - {"--write", "-w", "-m"}
        )

    @property
    def uses_docker(self) -> bool:
        return str(self.get("language")).startswith("docker")

    @property
    def runs_at_commit(self) -> bool:
        stages = self.get("stages") or self.top.get("default_stages") or ["pre-commit"]
        return not {"pre-commit", "commit"}.isdisjoint(stages)

    @property
    def is_wanted(self) -> bool:
        """Whether narness may run it at all."""
        names = [posixpath.basename(word) for word in (self.repo.rstrip("/"), *self.words)]
        is_narness = self.id.partition("-")[0] == "narness" or any(map(NARNESS.fullmatch, names))
        is_skipped = not _skipped().isdisjoint([self.id, self.get("alias")])
        return self.runs_at_commit and not (is_narness or is_skipped or ABOUT_THE_COMMIT.fullmatch(self.id))

    def may_take(self, path: str) -> bool:
        """By `files` and `exclude`. Types, and the patterns that only prek reads, are left to the runner."""
        wanted = (self.top.get("files"), self.get("files"))
        unwanted = (self.top.get("exclude"), self.get("exclude"))
        return all(each.search(path) for each in map(_regex, wanted) if each) and not any(
            each.search(path) for each in map(_regex, unwanted) if each
        )

    def without(self, paths: Collection[str]) -> Self:
        """The hook for all other files."""
        if not (paths and (usual := _regex(self.get("exclude") or "^$"))):
            return self
        end = "\n" if usual.flags & re.VERBOSE else ""  # it may end in a comment
        return self.having(exclude=f"{usual.pattern}{end}|{_exactly(paths)}", always_run=False)

    def only_for(self, path: str) -> Self:
        return self.having(files=_exactly([path]), always_run=False)


def read(content: str) -> list[Entry]:
    import yaml

    try:
        top = load_yaml(content) or {"repos": []}
        shared = {key: value for key, value in top.items() if key != "repos"}
        return [
            Entry(str(repo["repo"]), str(repo.get("rev", "")), {**hook, "id": hook["id"]}, shared)
            for repo in top["repos"]
            for hook in repo["hooks"]
        ]
    except yaml.YAMLError as error:
        raise Error(f"{PRE_COMMIT_CONFIG} is not valid YAML: {' '.join(str(error).split())}") from None
    except (LookupError, TypeError, AttributeError):
        raise Error(
            f"{PRE_COMMIT_CONFIG} needs `repos`, each with `repo` and `hooks` that have an `id`"
        ) from None


def written(entries: Sequence[Entry]) -> bytes:
    """A configuration of just these hooks, since a runner clones every repository that it reads of."""
    repos = []
    for number, entry in enumerate(entries):
        hook = {key: value for key, value in entry.own.items() if key not in ("log_file", "priority")}
        hook |= {"name": f"{NAME}{number}", "fail_fast": False}
        repos.append({"repo": entry.repo, **({"rev": entry.rev} if entry.rev else {}), "hooks": [hook]})
    top = {key: value for key, value in entries[0].top.items() if key != "hide_status"}
    return os.fsencode(
        json.dumps({**top, "fail_fast": False, "repos": repos}, default=str, ensure_ascii=False)
    )


def _skipped() -> set[str]:
    return {
        name.strip() for each in ("SKIP", "PREK_SKIP") for name in os.environ.get(each, "").split(",")
    } - {""}


def _regex(pattern: object) -> re.Pattern[str] | None:
    try:
        return re.compile(pattern) if pattern and isinstance(pattern, str) else None
    except re.error:
        return None


def _exactly(paths: Collection[str]) -> str:
    return f"^(?:{'|'.join(map(re.escape, sorted(paths)))})$"
