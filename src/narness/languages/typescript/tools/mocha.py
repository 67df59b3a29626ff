"""mocha. It reads its settings and finds its files, and narness's reporter picks among their tests."""

from collections.abc import Sequence
from typing import Any

from narness.api import Job
from narness.languages.typescript.calls import Call
from narness.languages.typescript.project import TypeScriptProject
from narness.languages.typescript.tools.direct import DirectRunner

WATCH = ("--watch", "-w")


class Mocha(DirectRunner):
    tool = "mocha"
    packages = ("mocha",)
    reporter = "narness_mocha.cjs"
    usual = ("mocha",)

    def command(self, job: Job[TypeScriptProject], call: Call, files: Sequence[str]) -> Sequence[str]:
        # These overrule a `.mocharc`. Before version 6, mocha has no such file and refuses them.
        is_old = (0,) < job.project.version_of("mocha") < (6,)
        switches = [] if is_old else ["--no-bail", "--no-watch", "--no-parallel"]
        words = (word for word in call.command if word not in (*WATCH, "--bail", "-b"))
        return [*words, *switches, "--reporter", str(self.copy_reporter(job))]

    def rerun(
        self, job: Job[TypeScriptProject], call: Call, report: Any, path: str, titles: Sequence[str]
    ) -> Sequence[str]:
        """With all its files, since any of them may hold a hook that the test needs."""
        only = [f"--fgrep={' '.join(titles)}"] if titles and not report["filtered"] else []
        return [*(word for word in call.command if word not in WATCH), *only]
