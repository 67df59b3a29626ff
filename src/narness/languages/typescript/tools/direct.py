"""What mocha and Node's runner share: narness makes and measures each of the script's calls."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from narness.api import Job, TestCase, Unavailable, count
from narness.languages.typescript.calls import Call, call_of
from narness.languages.typescript.project import TypeScriptProject
from narness.languages.typescript.script import Step
from narness.languages.typescript.tools import wrappers
from narness.languages.typescript.tools.cases import read_cases, typed_at_root
from narness.languages.typescript.tools.runner import NodeRunner

NO_FILES = re.compile(r"No test files found.*|^Could not find '.*", re.M)


class DirectRunner(NodeRunner):
    usual: tuple[str, ...]
    """The command for a project whose script does not call it."""

    def command(self, job: Job[TypeScriptProject], call: Call, files: Sequence[str]) -> Sequence[str]:
        """The words that run these files, or all. Nothing if the call has none of them."""
        raise NotImplementedError

    def rerun(
        self, job: Job[TypeScriptProject], call: Call, report: Any, path: str, titles: Sequence[str]
    ) -> Sequence[str]:
        """The words that run one test."""
        raise NotImplementedError

    def cases(
        self, job: Job[TypeScriptProject], files: Sequence[str], coverage: str | None
    ) -> list[TestCase]:
        project = job.project
        calls = [call for call in project.suite.calls if call.runner == self.tool]
        cases: list[TestCase] = []
        for number, call in enumerate(calls or filter(None, [call_of(project, Step(self.usual))]), 1):
            found = self._make(job, call, files, coverage)
            known = {case.id for case in cases}
            cases += [replace(c, id=f"{c.id} (call {number})") if c.id in known else c for c in found]
        return cases

    def _make(
        self, job: Job[TypeScriptProject], call: Call, files: Sequence[str], coverage: str | None
    ) -> list[TestCase]:
        if not (words := self.command(job, call, files)):
            return []
        written, chosen = job.temp / "report.json", job.temp / "chosen.json"
        written.unlink(missing_ok=True)
        chosen.write_text(json.dumps([str(job.tree.root / path) for path in files]))
        env = {"NARNESS_REPORT": str(written), "NARNESS_CHOSEN": str(chosen)}
        output = wrappers.launch(job, call, words, env, coverage)
        if not written.exists() and (none := NO_FILES.search(output.stderr)):
            raise Unavailable(f"{self.tool} found no tests: {none[0]}")
        report = json.loads(job.read_report(written, output))
        for file, lost in report.get("cut", {}).items():
            reason = f"its process ended with {count(lost, 'test')} still to run; remove what ends it"
            job.pass_over([job.path(file)], reason)
        return read_cases(job, report, output, partial(self._typed, job, call, report))

    def _typed(
        self, job: Job[TypeScriptProject], call: Call, report: Any, path: str, titles: Sequence[str]
    ) -> str:
        wrapper = call.step.wrapper if call.step.wrapper[:1] == ("nyc",) else ()
        return typed_at_root(
            job, replace(call.step, words=(*wrapper, *self.rerun(job, call, report, path, titles)))
        )
