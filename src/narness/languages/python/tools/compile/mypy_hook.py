"""mypy as a project runs it outside its main environment: in a pre-commit hook, or one of Hatch's."""

from pathlib import Path

from narness.api import Calling, PreCommitHook
from narness.languages.python.project import PythonJob, PythonProject

USUAL = ("--ignore-missing-imports",)  # what mypy's hook passes, unless the project gives `args`
CALLING = Calling(
    "mypy",
    ("mypy",),
    r"--(no-)?(strict|ignore-missing|allow|disallow|warn|check|implicit|extra-checks)[\w-]*",
    r"--(python-version|follow-imports|(en|dis)able-error-code)",
)


def of(project: PythonProject) -> PreCommitHook | None:
    """The hook, if it alone says which mypy the project uses."""
    pin = project.copy_of("mypy").pin
    return pin.hook if pin else None


def options(project: PythonProject) -> list[str]:
    hook = of(project)
    return [*(USUAL if hook and hook.args is None else ()), *project.usage_of(CALLING).options]


def interpreter(job: PythonJob) -> Path | None:
    """The Python whose packages mypy sees. An environment that was made for mypy holds the stubs."""
    project, beside = job.project, job.tool.with_name("python")
    is_hooks = of(project) and job.tool.parent not in project.tool_folders()
    return beside if is_hooks or job.tool.parent.parent in project.companions else project.interpreter
