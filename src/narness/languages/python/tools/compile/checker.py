"""What every Python type checker's check has in common."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from weakref import WeakKeyDictionary

from narness.api import SYNTAX, Call, Finding, Skip, count
from narness.languages.python.pins import HOOKS
from narness.languages.python.project import PythonJob, PythonProject
from narness.languages.python.tools.compile import callers
from narness.languages.python.tools.compile.environment import excuse_missing_packages
from narness.languages.python.tools.compile.rules import UNRESOLVED_IMPORT
from narness.languages.python.tools.pinned import PinnedCheck

Targets = Sequence[str] | None  # None: the whole project

_planned: WeakKeyDictionary[PythonJob, Targets] = WeakKeyDictionary()


class TypeChecker(PinnedCheck):
    checkpoint = "compile"
    unfollowed = r"--(config(-file)?|project|exclude)"
    """A command with one of these options has settings or exclusions of its own."""

    def diagnose(self, job: PythonJob, targets: Targets) -> Iterable[Finding]:
        """The tool's findings. Those outside the targets are dropped later."""
        raise NotImplementedError

    def covered(self, job: PythonJob, paths: Sequence[str]) -> Sequence[str]:
        """Those of the files that the project has this tool check, where the tool does not see to that."""
        return paths

    def named_by(self, job: PythonJob, call: Call, paths: Sequence[str]) -> Sequence[str]:
        """Those of the files that one of the project's commands has the tool check."""
        return [path for path in paths if call.targets and call.reaches(path)]

    def can_follow(self, job: PythonJob, call: Call) -> bool:
        words = call.invocation.words if call.invocation else ()
        return not any(re.fullmatch(self.unfollowed, word.partition("=")[0]) for word in words)

    def diagnose_as(self, job: PythonJob, call: Call, paths: Sequence[str]) -> Iterable[Finding]:
        """The findings in files that are not `covered`, and that only this command checks."""
        return self.diagnose(job, paths)

    def reads(self, job: PythonJob) -> Sequence[str]:
        return self._checked(job, job.sources)

    def needs_setting(self, finding: Finding) -> bool:
        return finding.rule in (SYNTAX, *UNRESOLVED_IMPORT)

    def hinted(self, project: PythonProject) -> str | None:
        return project.declares(self.tool) or project.has_hook(*HOOKS[self.tool])

    def fallback(self) -> PinnedCheck | None:
        from narness.languages.python.tools.compile.ty import Ty

        return Ty()

    def plan(self, job: PythonJob) -> str:
        if not any(job.project.speaks(path) or self._is_setting(path) for path in job.touched):
            raise Skip("no python file in scope")
        targets = self._targets(job)
        if targets is None:
            if not self._checked(job, job.sources) and not self._checked(job, job.project.sources):
                raise Skip(f"the project has no file that {self.tool}'s settings include")
            return "the whole project"
        if not targets:
            raise Skip(f"the change reaches no file that the project has {self.tool} check")
        others = len(set(targets) - set(job.sources))
        return count(len(targets), "file") + (
            f", of which {others:,} for importing what changed" if others else ""
        )

    def findings(self, job: PythonJob) -> Iterable[Finding]:
        targets = self._targets(job)
        paths = [*job.sources, *job.project.sources] if targets is None else targets
        findings = []
        if covered := self.covered(job, paths):
            wanted = job.project.owns if targets is None else set(covered).__contains__
            found = self.diagnose(job, None if targets is None else covered)
            findings += [finding for finding in found if wanted(finding.path)]
        for call, named in self._left_to_commands(job, paths):
            findings += self._findings_as(job, call, named)
        return excuse_missing_packages(job, list(_without_follow_on_errors(job, [*dict.fromkeys(findings)])))

    def _findings_as(self, job: PythonJob, call: Call, paths: Sequence[str]) -> list[Finding]:
        own = set(paths)
        if self.can_follow(job, call):
            with suppress(Skip):  # the settings exclude them from that command too
                return [each for each in self.diagnose_as(job, call, paths) if each.path in own]
        else:
            reason = f"{call.source} has {self.tool} check it in a way that narness cannot follow"
            job.pass_over(own.intersection(job.sources), f"{reason}; run that command")
        return []

    def _checked(self, job: PythonJob, paths: Sequence[str]) -> list[str]:
        others = (path for _, named in self._left_to_commands(job, paths) for path in named)
        return [*self.covered(job, paths), *others]

    def _left_to_commands(self, job: PythonJob, paths: Sequence[str]) -> Iterator[tuple[Call, Sequence[str]]]:
        """The files that the settings or a hook leave out, each under the first command that checks it."""
        left = set(paths).difference(self.covered(job, paths))
        calls = job.project.usage_of(self.calling).commands if left else []
        for call in sorted(calls, key=lambda each: not self.can_follow(job, each)):
            if named := self.named_by(job, call, sorted(left)):
                left.difference_update(named)
                yield call, named

    def _is_setting(self, path: str) -> bool:
        return posixpath.basename(path) in self.settings

    def _targets(self, job: PythonJob) -> Targets:
        if job not in _planned:
            _planned[job] = self._choose_targets(job)
        return _planned[job]

    def _choose_targets(self, job: PythonJob) -> Targets:
        """The fast form takes the edited files and those that can see a name which changed in them."""
        if job.form == "full" or any(map(self._is_setting, job.touched)):
            return None
        reached = callers.reached_by(job.change or {}, job.project)
        return self._checked(job, sorted({*job.sources, *filter(job.tree.exists, reached)}))


def _without_follow_on_errors(job: PythonJob, findings: Sequence[Finding]) -> Iterator[Finding]:
    """Of a file that does not parse, keep only the first syntax error, since it causes the others."""
    first: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda each: (each.line, each.column)):
        if finding.rule == SYNTAX:
            first.setdefault(finding.path, finding)
    # A bad type comment, or syntax that is merely too new, must hide nothing.
    unparsable = {path for path in first if job.project.parse(path).find(kind="ERROR")}
    return (each for each in findings if each.path not in unparsable or each is first[each.path])
