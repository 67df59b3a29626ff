"""The check: would the tests notice if the changed lines were wrong?"""

from collections.abc import Iterable

from narness.api import Finding, Job, P, Skip, count
from narness_test_discipline.base import DialectCheck


class Mutation(DialectCheck[P]):
    tool = "mutation"

    def plan(self, job: Job[P]) -> str:
        if job.form != "full" or not job.options.mutation:
            raise Skip("only the full form mutates, unless `mutation = false`")
        if not (job.change and (mutator := self.dialect.mutator()) and self._has_tests(job.project)):
            raise Skip("there is no change to mutate, or no test to notice")
        from narness_test_discipline.mutation.mutants import changed_functions

        if not (functions := changed_functions(job, self.dialect, mutator.operators)):
            raise Skip("no changed line of a function can be mutated")
        names = (f"{each.path}: {each.name}" for each in functions)
        return "\n".join([f"the changed lines of {count(len(functions), 'function')}", *names])

    def _has_tests(self, project: P) -> bool:
        """Tests inside source files count too, as in Rust."""
        inline = (
            self.dialect.reader.read(project, path, project.tree.text(path)) for path in project.sources
        )
        return project.has_tests() or any(inline)

    def reads(self, job: Job[P]) -> Iterable[str]:
        return ()

    def run(self, job: Job[P]) -> Iterable[Finding]:
        from narness_test_discipline.mutation.engine import Engine

        return Engine(self, job, self.dialect).findings()
