"""The built-in languages, registered as any plugin's would be."""

from narness.languages.go import GoProject
from narness.languages.python import PythonProject
from narness.languages.rust import RustProject
from narness.languages.typescript import TypeScriptProject
from narness.model.hookspec import hookimpl
from narness.model.project import Project


@hookimpl
def narness_languages() -> list[type[Project]]:
    return [PythonProject, RustProject, GoProject, TypeScriptProject]
