"""The files that running the tests vouches for."""

from narness.api import Job, PythonProject, TypeScriptProject

MOST_FILES = 200  # past this, as with `--all`, the other checks have to vouch for them


def reached_by_tests(job: Job[PythonProject] | Job[TypeScriptProject]) -> list[str]:
    """Those in scope that are tests, or that a test imports."""
    project = job.project

    def is_reached(path: str) -> bool:
        return len(job.sources) <= MOST_FILES and any(
            map(project.is_test, project.importers([path], transitive=True))
        )

    return [path for path in job.sources if project.is_test(path) or is_reached(path)]
