"""mypy. Both forms give it the whole project, which its cache makes cheap.

Given fewer files it would search fewer folders for imports, and the two forms could disagree.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from narness.api import SYNTAX, Finding, Output
from narness_compile.python import mypy_cache, mypy_output
from narness_compile.python.checker import PythonJob, Targets, TypeChecker
from narness_compile.python.mypy_sources import SETTINGS, Sources

BLOCKED = 2  # the exit code when a file kept mypy from checking any
ANYTHING = b"from typing import Any\ndef __getattr__(name: str) -> Any: ...\n"
DEMAND_ANNOTATIONS = frozenset({"no-untyped-def", "no-untyped-call", "untyped-decorator"})


class Mypy(TypeChecker):
    tool = "mypy"
    install = "pip install mypy"
    settings = SETTINGS
    whole_project = True

    def covered(self, job: PythonJob, paths: Sequence[str]) -> Sequence[str]:
        return list(filter(Sources(job.project).covers, paths))

    def diagnose(self, job: PythonJob, targets: Targets) -> Iterator[Finding]:
        sources = Sources(job.project)
        session = _Session(job, sources, mypy_cache.trustworthy(job))
        found = (finding for files in sources.runs(targets) for finding in session.check(files))
        for finding in dict.fromkeys(found):
            # A project that lists no files may well run `mypy src`, and never have annotated its tests.
            unasked = (
                finding.rule in DEMAND_ANNOTATIONS
                and not sources.listed
                and job.project.is_test(finding.path)
            )
            yield replace(finding, severity="warning") if unasked else finding


class _Session:
    """Runs of mypy that get past the files at which it gives up."""

    def __init__(self, job: PythonJob, sources: Sources, cache: Path) -> None:
        self.job = job
        self.sources = sources
        self.cache = cache
        self.unparsable: set[str] = set()

    def check(self, files: Sequence[str]) -> Iterator[Finding]:
        while True:
            output = self._start(files)
            findings = list(mypy_output.findings(output.stdout, self._path))
            if output.code != BLOCKED:
                if output.code and not findings:
                    raise output.failure()
                yield from (finding for finding in findings if finding.path not in self.unparsable)
                return
            # Such a file is still checked, under the name by which it is imported.
            if misnamed := {finding.path for finding in findings if "found twice" in finding.why} & set(
                files
            ):
                files = [path for path in files if path not in misnamed]
                continue
            suspects = [each for each in findings if each.rule == SYNTAX and each.path not in self.unparsable]
            if not suspects:
                raise output.failure()
            # A bad type comment stops only some versions of mypy, so it is blamed last.
            broken = [each for each in suspects if "comment" not in each.why] or suspects
            self.unparsable.update(finding.path for finding in broken)
            yield from broken

    def _start(self, files: Sequence[str]) -> Output:
        job = self.job
        arguments = [
            *mypy_output.OPTIONS,
            "--no-install-types",
            f"--config-file={job.tree.root / self.sources.config if self.sources.config else ''}",
            f"--cache-dir={self.cache}",
            f"--junit-xml={job.temp / 'junit.xml'}",  # the settings may name a file in the tree
            *([f"--python-executable={job.project.interpreter}"] if job.project.interpreter else []),
        ]
        for path, stand_in in self._stand_ins(files).items():
            arguments += ["--shadow-file", self._argument(path), str(stand_in)]
        listing = job.temp / "arguments"
        listing.write_bytes(os.fsencode("\n".join([*arguments, *map(self._argument, files)])))
        return job.run(job.tool, f"@{listing}", ok=(0, 1, BLOCKED), cwd=self.sources.folder)

    def _stand_ins(self, files: Sequence[str]) -> dict[str, Path]:
        """Files for mypy to read in place of the project's."""
        tree = self.job.tree
        # For a namesake with the same content, the cache would replay the errors under the other's path.
        namesakes = set(files).intersection(chain.from_iterable(self.sources.namesakes))
        contents = {path: tree.read(path) + f"\n# {path!a}\n".encode() for path in namesakes}
        contents |= dict.fromkeys(self.unparsable, ANYTHING)
        stand_ins = {path: self.job.temp / f"{number}.py" for number, path in enumerate(contents)}
        for path, file in stand_ins.items():
            file.write_bytes(contents[path])
            written = (tree.root / path).stat().st_mtime_ns
            os.utime(file, ns=(written, written))  # the cache goes by the stand-in's time
        return stand_ins

    def _argument(self, path: str) -> str:
        return os.path.join(".", os.path.relpath(self.job.tree.root / path, self.sources.folder))

    def _path(self, reported: str) -> str:
        return self.job.path(str(self.sources.folder / reported))
