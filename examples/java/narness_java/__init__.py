"""Java for narness: Maven, JUnit and JaCoCo."""

from collections.abc import Sequence

from narness.api import AnyCheck, Project, Wanted, hookimpl
from narness_java.project import JavaProject


@hookimpl
def narness_languages() -> list[type[Project]]:
    return [JavaProject]


@hookimpl
def narness_checks(wanted: Wanted) -> list[AnyCheck]:
    if not any("java" in wanted(each) for each in ("compile", "test", "coverage")):
        return []
    from narness_java.maven import Jacoco, Javac, Surefire

    return [Javac(), Surefire(), Jacoco()]


@hookimpl
def narness_dialects(languages: Sequence[str]) -> list[object]:
    if "java" not in languages:
        return []
    from narness_java.discipline import JavaDialect

    return [JavaDialect()]
