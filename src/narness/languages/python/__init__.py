"""Python. Every run loads this module, and only a run that meets Python loads the others."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from narness.api import CiSteps, Project, Tree

if TYPE_CHECKING:
    from narness.api import AnyCheck


class PythonLayout(Project):
    implementation = "narness.languages.python.project:PythonProject"
    language = "python"
    suffixes = (".py", ".pyi")
    manifests = ("pyproject.toml", "setup.py", "setup.cfg")
    lock_files = (
        "uv.lock",
        "poetry.lock",
        "pdm.lock",
        "Pipfile.lock",
        "pylock.toml",
        "pylock.*.toml",
        "requirements*.txt",
        "*[-_]requirements.txt",
        "**/requirements/*.txt",
    )
    signs_of_use = (".venv", "venv", "uv.lock", "poetry.lock", "pdm.lock")
    inherited = (
        "*ruff.toml",
        "ty.toml",
        "*mypy.ini",
        "*pytest.ini",
        "*pytest.toml",
        "tox.ini",
        ".flake8",
        "pyrightconfig.json",
        ".python-version",
        "conftest.py",
    )
    by_products = (
        "__pycache__",
        ".pytest_cache",
        ".mypy_cache",
        ".ruff_cache",
        ".hypothesis",
        ".tox",
        ".nox",
        ".pixi",
        ".eggs",
        "*.egg-info",
    )
    environment_marks = ("pyvenv.cfg", "conda-meta")
    checker_settings = MappingProxyType(
        {
            r"pyproject\.toml": r"tool\.(ruff(?!\.format)|coverage|mypy|(based)?pyright|ty|flake8)\.",
            r"setup\.cfg|tox\.ini": r"(mypy|flake8|coverage:)",
            r"\.?(ruff|ty)\.toml|\.?mypy\.ini|\.flake8|\.coveragerc|pyrightconfig\.json": "",
        }
    )
    other_checkers = MappingProxyType(
        {
            "format": "black|isort|yapf|autopep8|docformatter|ufmt|usort|blue",
            "compile": "mypy|pyright|basedpyright|pyrefly|pytype|pyre|zuban",
            "lint": "flake8|pylint|pycodestyle|pyflakes|pydocstyle|pydoclint|bandit|vulture|pylama",
        }
    )
    version_settings = "python[_-]version|pythonVersion|target-version"
    supported_versions = r"requires-python|python_requires|^python *="
    check_commands = "pytest|unittest|tox|nox|mypy|pyright|ruff|flake8|pylint"

    @dataclass(frozen=True)
    class Settings:
        interpreter: str | None = None

    @classmethod
    def ci_installation(cls, projects: Mapping[Any, Sequence["AnyCheck"]]) -> Iterable[CiSteps]:
        from narness.languages.python import ci

        return ci.installation(projects)

    @classmethod
    def root_of(cls, tree: Tree, folder: str) -> str:
        """Python needs no manifest: what none owns is a project at the repository's root."""
        return super().root_of(tree, folder) or "."


LANGUAGE = PythonLayout
