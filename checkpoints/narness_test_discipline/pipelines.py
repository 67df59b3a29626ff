"""Rule `gate-weakened`, as a warning, for the project's own checks in its workflows, scripts and hooks."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from narness.api import (
    GATE_WEAKENED,
    Edit,
    Finding,
    Job,
    Project,
    Skip,
    count,
    installed_languages,
    matches,
)
from narness_test_discipline.base import DisciplineCheck
from narness_test_discipline.hooks import came_by_merge, cannot_fail, parse_yaml

HOOK_LISTS = (".pre-commit-config.y*ml",)
STRUCTURED = (
    ".github/workflows/*.y*ml",
    ".gitlab-ci.yml",
    ".circleci/*.yml",
    "*lefthook.y*ml",
    "azure-*.yml",
)
SCRIPTS = ("*.sh", "[Mm]akefile", "*.mk", "[Jj]ustfile", "tox.ini")
SCRIPT_FOLDERS = ("/scripts/", "/script/", "/bin/", "/ci/", "/.ci/", "/.husky/", "/.githooks/")
TASKS = r"(mvn|gradlew?|dotnet|make|just|pre-commit)( run)? (test|lint|check|verify)"
# The last is how make ignores a command's failure.
SWALLOWS = re.compile(
    r'\|\| *(true\b|: *("|$)|exit 0|echo\b(?!.*\bexit [1-9]))|; *(true|exit 0)|--exit-zero|^\t@?-\w'
)
NO_RUN = re.compile(r"\s*(#|(\S+ ){0,3}(install|uninstall|add|rm|p?kill|echo|which|command -v) )")


class PipelinesKept(DisciplineCheck[Project]):
    tool = "pipelines"
    self_contained = True

    def plan(self, job: Job[Project]) -> str:
        if not (edits := _edits(job)):
            raise Skip("no workflow, script or list of hooks changed")
        return count(len(edits), "file")

    def run(self, job: Job[Project]) -> Iterator[Finding]:
        fix = "if this lets a failure through, undo it and fix the code; otherwise tell the person why"
        for edit in _edits(job):
            for what in () if came_by_merge(edit) else _weakenings(edit):
                line = min(edit.lines, default=1)
                why = f"this change {what}"
                yield Finding(edit.path, line, GATE_WEAKENED, why, fix, severity="warning", about="change")


def _edits(job: Job[Project]) -> list[Edit]:
    def is_script(path: str) -> bool:
        return (
            "." not in path.rpartition("/")[2]
            and matches(SCRIPT_FOLDERS, path)
            and not job.tree.is_binary(path)
        )

    manifests = (name for each in installed_languages().values() for name in each.manifests)
    names = (*HOOK_LISTS, *STRUCTURED, *SCRIPTS, *manifests)
    return [
        edit
        for path, edit in (job.change or {}).items()
        if matches(names, path) or (not edit.deleted and is_script(path))
        if not job.project.is_test(path)
    ]


def _weakenings(edit: Edit) -> Iterator[str]:
    if matches(HOOK_LISTS, edit.path):
        before, after = (set(_hook_ids(parse_yaml(text))) for text in (edit.before, edit.after))
        if lost := sorted(name for name in before - after if not name.startswith("narness")):
            gained = f", and adds {', '.join(sorted(after - before))}" if after - before else ""
            yield f"removes or turns off the hook {', '.join(lost)}{gained}"
        return
    old, new = (Counter(_ignored_checks(edit.path, text)) for text in (edit.before, edit.after))
    if sum(new.values()) > sum(old.values()):
        yield from (f"ignores a failure of `{command}`" for command in new - old)


def _ignored_checks(path: str, text: str) -> Iterator[str]:
    """The commands that check something, and whose failure fails nothing."""
    if matches(STRUCTURED, path):
        yield from _ignored_steps(parse_yaml(text), is_ignored=False)
    else:
        yield from (line.strip() for line in text.split("\n") if _checks(line) and SWALLOWS.search(line))


def _ignored_steps(node: Any, *, is_ignored: bool) -> Iterator[str]:
    if isinstance(node, Mapping):
        for key, value in node.items():
            if key not in ("name", "if", "with", "env", "strategy", "needs"):
                yield from _ignored_steps(value, is_ignored=is_ignored or cannot_fail(node))
    elif isinstance(node, list):
        for item in node:
            yield from _ignored_steps(item, is_ignored=is_ignored)
    elif isinstance(node, str):
        yield from (
            line.strip()
            for line in node.split("\n")
            if _checks(line) and (is_ignored or SWALLOWS.search(line))
        )


def _checks(line: str) -> bool:
    commands = "|".join(
        filter(None, [TASKS, *(each.check_commands for each in installed_languages().values())])
    )
    return bool(re.search(rf"\b({commands})\b", line)) and not NO_RUN.match(line)


def _hook_ids(settings: Any) -> Iterator[str]:
    repositories = settings.get("repos") if isinstance(settings, dict) else None
    for repository in repositories if isinstance(repositories, list) else ():
        hooks = repository.get("hooks") if isinstance(repository, dict) else None
        for hook in hooks if isinstance(hooks, list) else ():
            if isinstance(hook, dict) and not cannot_fail(hook):
                yield str(hook.get("id"))
