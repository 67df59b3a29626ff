"""The built-in languages. Each folder is built on `narness.api` alone, as any plugin's would be."""

from collections.abc import Sequence
from importlib import import_module

from narness.api import AnyCheck, Project, Wanted, checks_in, hookimpl

NAMES = ("python", "rust", "go", "typescript")
WITH_TOOLS = ("format", "compile", "lint", "test", "coverage", "audit")


@hookimpl
def narness_languages() -> list[type[Project]]:
    return [import_module(f"{__name__}.{name}").LANGUAGE for name in NAMES]


@hookimpl
def narness_checks(wanted: Wanted) -> list[AnyCheck]:
    needed = {name: [each for each in WITH_TOOLS if name in wanted(each)] for name in NAMES}
    return [check for name in NAMES for check in checks_in(f"{__name__}.{name}.tools", needed[name])]


@hookimpl
def narness_dialects(languages: Sequence[str]) -> list[object]:
    return [
        import_module(f"{__name__}.{name}.discipline.replay").DIALECT for name in NAMES if name in languages
    ]
