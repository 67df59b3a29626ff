"""Which tools a project has pre-commit run, and where pre-commit or prek has installed them."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from narness.model.tree import Tree
from narness.system import parsed
from narness.system.places import cache_home

PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"
# Arguments that change how a tool reports or repairs, but not what it objects to.
NEUTRAL_ARGUMENTS = frozenset(
    {
        "--check",
        "--diff",
        "--exit-non-zero-on-fix",
        "--exit-non-zero-on-format",
        "--fix",
        "--force-exclude",
        "--quiet",
        "--safe",
        "--show-fixes",
        "--unsafe-fixes",
    }
)
VERSION = r"v?(\d+\.\d[\w.]*)"


class PreCommitHook(NamedTuple):
    id: str
    repo: str
    rev: str
    version: str | None  # what `rev` stands for, if that can be told
    dependencies: tuple[str, ...]
    args: tuple[str, ...] | None  # None leaves those of the hook's repository
    is_installed_apart: bool  # False where it runs the program on PATH
    is_plain: bool  # it has no settings of its own
    files: tuple[str, ...]  # regexes that a file must match
    exclude: tuple[str, ...]
    entry: tuple[str, ...] = ()  # the words of its own command, if the project writes one
    types: tuple[str, ...] = ()  # the kinds of file that the project narrows it to
    is_manual: bool = False  # no commit runs it

    def takes(self, path: str) -> bool:
        is_wanted = all(re.search(pattern, path) for pattern in self.files)
        return is_wanted and not any(re.search(pattern, path) for pattern in self.exclude)


def pre_commit_hooks(tree: Tree, ids: Sequence[str]) -> list[PreCommitHook]:
    content = tree.text(PRE_COMMIT_CONFIG)
    is_mentioned = any(each in content for each in ids)  # if not, the YAML need not be parsed
    return [hook for hook in read_pre_commit_hooks(content) if hook.id in ids] if is_mentioned else []


def runs_plain_hook(tree: Tree, ids: Sequence[str]) -> bool:
    """Whether one of these hooks runs with no settings of its own, which narness would not apply."""
    return any(hook.is_plain for hook in pre_commit_hooks(tree, ids))


def hook_environments(hook: PreCommitHook) -> Iterator[Path]:
    """The Python environments that pre-commit or prek has finished installing for a hook."""
    return _environments(hook, "py_env-*", "python")


def hook_program_folders(hook: PreCommitHook) -> Iterator[Path]:
    """The `bin` of each environment that is installed for a hook, in whatever language."""
    return (folder / "bin" for folder in _environments(hook, "*", "*"))


def _environments(hook: PreCommitHook, pre_commit_folder: str, prek_language: str) -> Iterator[Path]:
    origin = (hook.repo, hook.rev, hook.dependencies)
    for clone in matching_clones(clones_of_pre_commit(), *origin):
        yield from (state.parent for state in sorted(clone.glob(f"{pre_commit_folder}/.install_state_v*")))
    yield from (folder for folder, _ in environments_of_prek(prek_language, *origin))


def prek_home() -> Path:
    return _home("PREK_HOME", "prek")


def environments_of_prek(
    language: str, repo: str, rev: str, dependencies: Sequence[str]
) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each folder, with prek's record of it."""
    for receipt in sorted(prek_home().glob(f"hooks/{language}-*/.prek-hook.json")):
        with suppress(OSError, ValueError, LookupError, TypeError):
            made = json.loads(receipt.read_bytes())
            # Older versions list the repository among the dependencies.
            origin = ["{url}@{rev}".format(**made["repo"])] if made.get("repo") else []
            wanted = [] if repo == "local" else [f"{repo}@{rev}"]
            if {*made["dependencies"], *origin} == {*dependencies, *wanted}:
                yield receipt.parent, made


def clones_of_pre_commit() -> list[tuple[str, str, str]]:
    """The name, revision and folder of each."""
    database = _home("PRE_COMMIT_HOME", "pre-commit") / "db.db"
    if not database.is_file():
        return []
    import sqlite3

    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True, timeout=1)) as connection:
            return connection.execute("SELECT repo, ref, path FROM repos").fetchall()
    except sqlite3.Error:
        return []


def matching_clones(
    clones: Sequence[tuple[str, str, str]], repo: str, rev: str, dependencies: Sequence[str]
) -> list[Path]:
    orders = (dependencies, sorted(dependencies))  # older versions sort them
    names = [f"{repo}:{','.join(each)}" if each else repo for each in orders]
    return [Path(path) for name, cloned, path in clones if name in names and rev in (cloned, "")]


def _home(variable: str, name: str) -> Path:
    return Path(os.environ.get(variable) or Path(cache_home()).with_name(name)).expanduser().absolute()


def load_yaml(content: str | bytes) -> Any:
    import yaml

    return yaml.load(content, yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader)


@lru_cache(maxsize=8)
def read_pre_commit_hooks(content: str) -> list[PreCommitHook]:
    return [PreCommitHook(*each) for each in parsed.once(_read_hooks, content)]


def _read_hooks(content: str) -> list[tuple[Any, ...]]:
    import yaml

    try:
        top = load_yaml(content)
        return [tuple(_hook(content, top, repo, hook)) for repo in top["repos"] for hook in repo["hooks"]]
    except (yaml.YAMLError, re.error, LookupError, TypeError, ValueError, AttributeError):
        return []  # pre-commit says what is wrong with it


def _hook(content: str, top: dict[str, Any], repo: dict[str, Any], hook: dict[str, Any]) -> PreCommitHook:
    rev = str(repo.get("rev", ""))
    # `pre-commit autoupdate --freeze` puts a commit there, and the tag in a comment.
    frozen = rev and re.search(rf"""{re.escape(rev)}["']? *# *(?:frozen: *)?{VERSION}""", content)
    version = re.fullmatch(VERSION, rev) or frozen
    args = tuple(map(str, hook["args"])) if "args" in hook else None
    options = [word for word in str(hook.get("entry", "")).split() if word.startswith("-")]
    files, exclude = (
        tuple(re.compile(each[key]).pattern for each in (top, hook) if each.get(key))
        for key in ("files", "exclude")
    )
    return PreCommitHook(
        hook["id"],
        str(repo["repo"]),
        rev,
        version[1] if version else None,
        tuple(map(str, hook.get("additional_dependencies", ()))),
        args,
        hook.get("language", "python") == "python",
        "files" not in hook and NEUTRAL_ARGUMENTS.issuperset([*options, *(args or ())]),
        files,
        exclude,
        tuple(str(hook.get("entry", "")).split()),
        tuple(map(str, [*hook.get("types", ()), *hook.get("types_or", ())])),
        hook.get("stages") == ["manual"],
    )
