"""Telling a wrong import from a package that is merely not installed."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from narness.api import Finding, Job
from narness.languages.python.environments import is_environment
from narness.languages.python.project import PythonProject
from narness.languages.python.tools.compile.rules import CAUSED_BY_MISSING_TYPES, UNRESOLVED_IMPORT

IMPORTED = re.compile(
    r"""(?:module(?: named)?|Import|stubs not installed for|Skipping analyzing) ["`](\w+)([\w.]*)"""
)
NAMES_SHOWN = 8


def excuse_missing_packages(job: Job[PythonProject], findings: Sequence[Finding]) -> Iterator[Finding]:
    """A package that the environment lacks is no fault of the code: a warning on a new line, else a note."""
    missing = dict(_missing_packages(job, findings))
    if names := sorted(set(missing.values())):
        more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
        job.notes.append(
            f"not installed, so their use is not type-checked: {', '.join(names[:NAMES_SHOWN])}{more}"
        )
    for finding in findings:
        if finding in missing:
            if _on_new_line(job, finding):
                fix = (
                    f"install the project's dependencies in its environment, `{missing[finding]}` among them"
                )
                yield replace(finding, severity="warning", fix=fix)
        elif missing and finding.rule in CAUSED_BY_MISSING_TYPES:
            if _on_new_line(job, finding):
                yield replace(finding, severity="warning")
        else:
            yield finding


def _missing_packages(job: Job[PythonProject], findings: Sequence[Finding]) -> Iterator[tuple[Finding, str]]:
    project = job.project

    @cache
    def is_missing(name: str) -> bool:
        if name in sys.stdlib_module_names:
            return False
        paths = (path for path in project.tree.files if name in path and project.owns(path))
        if any(name in _top_level_names(project, p) for p in (*paths, *job.touched) if project.speaks(p)):
            return False
        return not _has_environment(project) or _is_declared_but_absent(project, name)

    for finding in findings:
        if finding.rule in UNRESOLVED_IMPORT and (match := IMPORTED.search(finding.why)):
            name = match[1]
            if _is_built_in_main_checkout(job, name + match[2]):
                yield finding, name + match[2]
            elif is_missing(name):
                yield finding, name


def _is_built_in_main_checkout(job: Job[PythonProject], module: str) -> bool:
    """As `_version.py` is. A linked work tree lacks it, and its tests take it from there."""
    project = job.project
    if not (main := project.tree.main):
        return False
    place = module.replace(".", "/")
    files = [f"{top}{place}{end}" for top in ("", "src/") for end in (".py", "/__init__.py")]
    found = [each for each in files if (main / project.root / each).is_file()]
    return bool(found) and not job.run("git", "-C", main / project.root, "check-ignore", *found, ok=None).code


def _top_level_names(project: PythonProject, path: str) -> Iterator[str]:
    """The names with which an import of a file could start: none from inside a package."""
    parts = path.split("/")
    for depth, part in enumerate(parts, 1):
        yield part.partition(".")[0]
        if project.tree.exists("/".join([*parts[:depth], "__init__.py"])):
            return


def _has_environment(project: PythonProject) -> bool:
    """A system Python says nothing about what the project may import."""
    return project.interpreter is not None and is_environment(project.interpreter.parent.parent)


def _is_declared_but_absent(project: PythonProject, name: str) -> bool:
    """If the package is there, the import names a part that it does not have."""
    return bool(project.declares(name)) and not project.has_module(name)


def _on_new_line(job: Job[PythonProject], finding: Finding) -> bool:
    edit = (job.change or {}).get(finding.path)
    return edit is not None and finding.line in edit.lines
