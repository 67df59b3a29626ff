"""Which of ruff's default rules hold in a project that chose no linter."""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace

from narness.api import SYNTAX, Finding
from narness.languages.python.project import PythonProject
from narness.languages.python.tools.surroundings import Surroundings

# The code fails when it runs, or cannot mean what it says.
CERTAIN = re.compile(
    rf"{SYNTAX}|E902|F(40[467]|50[1-35-9]|52[145]|6[23]\d|70\d|82[13]|901)"
    r"|PLE(01\d\d|060[45]|1132|130[07]|1507|1700)|PLW(0711|1501)|B0(16|30)|RUF016"
)
# Frameworks ask for what these forbid: Django's `Meta` lists, FastAPI's `Depends()`, a field's factory.
# And a `noqa` comment may be meant for another linter.
MOSTLY_FALSE = frozenset({"B008", "RUF009", "RUF012", "RUF100"})
NAMED = re.compile(r"`(\w+)")


def by_certainty(project: PythonProject, findings: Iterable[Finding]) -> Iterator[Finding]:
    """What is certainly wrong stays an error. The rest warns, or is dropped."""
    around = Surroundings(project)
    for finding in findings:
        is_fixture = finding.rule == "F811" and project.is_test(finding.path)  # imported, then a parameter
        is_certain = bool(CERTAIN.fullmatch(finding.rule)) or _is_needless_import(finding)
        if finding.rule in MOSTLY_FALSE or is_fixture:
            continue
        if is_certain and finding.rule != SYNTAX and around.expects_failure(finding):
            continue
        if finding.rule == "F821" and around.may_get_name(finding):
            is_certain = False
        yield finding if is_certain else replace(finding, severity="warning")


def _is_needless_import(finding: Finding) -> bool:
    """Any other may register a signal, a model or a fixture, or be there for other modules to import."""
    name = NAMED.match(finding.why) if finding.rule == "F401" else None
    if not name or finding.path.endswith(("__init__.py", "compat.py")) or "find_spec" in finding.why:
        return False
    return name[1] in sys.stdlib_module_names and name[1] != "readline"
