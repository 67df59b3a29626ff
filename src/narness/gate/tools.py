"""Which of a checkpoint's tools serves a project."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from narness.model.check import AnyCheck
from narness.model.config import Options
from narness.model.project import Project
from narness.system import schema
from narness.system.errors import Error, Skip, Unavailable


class NotInstalled(Skip):
    """The project uses a tool that this machine lacks. That leaves work unchecked, and is no error."""


@dataclass(frozen=True)
class Choice:
    check: AnyCheck
    program: Path | None
    why: str
    lack: Exception | None = None  # raised only if the check turns out to have work


def serving(checks: Sequence[AnyCheck], project: Project) -> list[AnyCheck]:
    """Those of the checks that are for a project's language and apply to it."""
    return [check for check in checks if check.language == project.language and check.applies_to(project)]


def alternatives(
    checks: Sequence[AnyCheck], project: Project, options: Options
) -> Iterator[tuple[list[AnyCheck], str | None]]:
    """A checkpoint's checks in groups of rivals, each with the tool that the configuration names."""
    own = serving(checks, project)
    if rivals := [check for check in own if not check.additional]:
        yield rivals, options.tools.get(project.language or "")
    yield from (([check], None) for check in own if check.additional)


def choose(rivals: Sequence[AnyCheck], project: Project, configured: str | None = None) -> Choice:
    if configured:
        where = f"checkpoints.{rivals[0].checkpoint}.tools"
        schema.expect_known(configured, [check.tool for check in rivals], "tool", where)
        named = [(check, "narness's configuration") for check in rivals if check.tool == configured]
    else:
        named = [(check, source) for check in rivals if (source := check.named(project))]
    for check, source in named:
        if program := check.locate(project):
            return Choice(check, program, f"named in {source}")
    for check, source in named:
        is_optional = not configured and check.may_be_missing(project)
        if check.additional or not is_optional:  # otherwise a rival may stand in for it
            why = f"{source} names {check.tool}, but {_missing([check], project)}"
            return Choice(check, None, "", NotInstalled(why) if is_optional else Error(why))
    hinted = [(check, f"suggested by {source}") for check in rivals if (source := check.hinted(project))]
    candidates = hinted + [(check, "the default") for check in rivals if check.default]
    for check, why in candidates:
        if program := check.locate(project):
            return Choice(check, program, why)
    if not candidates:
        tools = " or ".join(check.tool for check in rivals)
        return Choice(rivals[0], None, "", Unavailable(f"the project names no tool for this ({tools})"))
    checks = list(dict.fromkeys(check for check, _ in candidates))
    tools = " or ".join(check.tool for check in checks)
    return Choice(checks[0], None, "", Unavailable(f"{tools}: {_missing(checks, project)}"))


def _missing(checks: Sequence[AnyCheck], project: Project) -> str:
    first = checks[0]
    lack = "it is not installed" if len(checks) == 1 else "none is installed"
    advice = f"; install {first.tool}: {hint}" if (hint := first.install_hint(project)) else ""
    return f"{lack} (looked in {first.searched(project)}){advice}"
