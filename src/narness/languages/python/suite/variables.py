"""The variables that a project's commands set for its tests."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from narness.api import Invocation, carried_variables

SETTINGS = "DJANGO_SETTINGS_MODULE"
# These are about the installer or the reports, which narness arranges itself.
NOT_TAKEN = re.compile(r"VIRTUAL_ENV|PYTEST_ADDOPTS|(COVERAGE|PIP|UV|POETRY|TOX).*")


def shared_by_runs(own: Sequence[Invocation], everything: Sequence[Invocation], root: Path) -> dict[str, str]:
    """Of each task file, and of the workflows together, the variables that all its runs of the tests share.

    One that only some runs have picks a variant, such as another database. So may those of a job with
    services, which this machine does not have.
    """
    by_source: dict[str, list[dict[str, str]]] = defaultdict(list)
    for each in [*own, *filter(_starts_a_task, everything)]:
        if not each.has_services:
            is_workflow = each.source.startswith(".git")
            by_source["workflows" if is_workflow else each.source].append(_of(each, root))
    # Django runs with no default, so any of several settings modules is better than none.
    settings = [each.variables[SETTINGS] for each in own if SETTINGS in each.variables]
    found = {SETTINGS: settings[0]} if settings and SETTINGS not in os.environ else {}
    for first, *others in reversed(by_source.values()):
        found |= {name: value for name, value in first.items() if all(e.get(name) == value for e in others)}
    return {name: value for name, value in found.items() if not NOT_TAKEN.fullmatch(name)}


def _starts_a_task(step: Invocation) -> bool:
    """Whether a step runs the tests through a task file, which then inherits its variables."""
    names_tests = any(word.startswith("test") for word in step.words[1:])
    return names_tests and step.program in ("make", "just", "task", "poe")


def _of(invocation: Invocation, root: Path) -> dict[str, str]:
    variables = carried_variables(invocation, root)
    if search_path := invocation.variables_in(root).get("PYTHONPATH"):  # it is added to the person's
        folders = (root / invocation.folder / each for each in search_path.split(":"))
        variables["PYTHONPATH"] = os.pathsep.join(map(os.path.normpath, folders))
    return variables
