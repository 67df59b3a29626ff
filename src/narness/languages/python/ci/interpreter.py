"""Which Python a job gives a project."""

import re

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from narness.api import ci_action, version_file
from narness.languages.python import tool_settings
from narness.languages.python.ci.contents import supported_by_setup
from narness.languages.python.package import PythonPackage

# Minor versions by preference: the one that narness runs on, earlier ones, and then later ones.
MINORS = (*range(13, 6, -1), *range(14, 30))
VERSION = re.compile(r"(?:python +|cpython[-@])?((?:pypy|graalpy)?-?\d+(?:\.\d+){0,2}t?)(?:\s.*)?")


def action(project: PythonPackage) -> str:
    return ci_action("actions/setup-python@v6", _pinned(project) or {"python-version": _supported(project)})


def _pinned(project: PythonPackage) -> dict[str, str] | None:
    """pyenv's file may also name a virtual environment, or several versions of which the first leads."""
    if not (path := version_file(project, [".python-version"], "python")):
        return None
    lines = [line.strip() for line in project.tree.text(path).split("\n")]
    if not (found := next(filter(None, map(VERSION.fullmatch, lines)), None)):
        return None
    is_plain = list(filter(None, lines)) == [found[1]]
    return {"python-version-file": path} if is_plain else {"python-version": found[1]}


def _supported(project: PythonPackage) -> str:
    pipenv = tool_settings.table(project.tree.toml(project.path("Pipfile")), "requires") or {}
    poetry = tool_settings.table(project.pyproject, "tool", "poetry", "dependencies") or {}
    wanted = str(
        pipenv.get("python_full_version")
        or pipenv.get("python_version")
        or (tool_settings.table(project.pyproject, "project") or {}).get("requires-python")
        or poetry.get("python")
        or supported_by_setup(project)
    )
    if exact := re.fullmatch(r"(?:==)?\s*(3\.\d+\.\d+)", wanted):
        return exact[1]
    try:
        allowed = [SpecifierSet(_standard(each)) for each in wanted.split("||")]
    except InvalidSpecifier:
        allowed = []
    # A job gets a minor version's latest release.
    fitting = (minor for minor in MINORS if any(f"3.{minor}.99" in each for each in allowed))
    return f"3.{next(fitting, MINORS[0])}"


def _standard(constraint: str) -> str:
    """Poetry's and Pipenv's forms, as a version specifier."""
    for pattern, replacement in (
        (r"^\s*\*\s*$", ""),
        (r"(?<=[\d*])\s+(?=[<>!=])", ","),
        (r"\^\s*", ">="),
        (r"~\s*(3\.\d+)[.\d]*", r"==\1.*"),
        (r"^\s*(?:==\s*)?(3(?:\.\d+)?)(?:\.\*)?\s*$", r"==\1.*"),
    ):
        constraint = re.sub(pattern, replacement, constraint)
    return constraint
