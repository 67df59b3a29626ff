"""mypy. Both forms give it the whole project, which its cache makes cheap.

Given fewer files it would search fewer folders for imports, and the two forms could disagree.
"""

import os
import posixpath
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from types import MappingProxyType

from narness.api import PRE_COMMIT_CONFIG, SYNTAX, Call, Finding, Output, digest
from narness.languages.python.project import PythonJob, PythonProject
from narness.languages.python.tools.compile import mypy_cache, mypy_daemon, mypy_hook, mypy_output
from narness.languages.python.tools.compile.checker import Targets, TypeChecker
from narness.languages.python.tools.compile.mypy_daemon import Daemon, Question
from narness.languages.python.tools.compile.mypy_output import BLOCKED, FoundTwice
from narness.languages.python.tools.compile.mypy_sources import SETTINGS, Sources
from narness.languages.python.tools.compile.rules import UNRESOLVED_IMPORT

ANYTHING = b"from typing import Any\ndef __getattr__(name: str) -> Any: ...\n"
DEMAND_ANNOTATIONS = frozenset({"no-untyped-def", "no-untyped-call", "untyped-decorator"})


class Mypy(TypeChecker):
    tool = "mypy"
    hooks = ("mypy",)
    calling = mypy_hook.CALLING
    settings = SETTINGS
    shared_settings = MappingProxyType({"pyproject.toml": ("tool.mypy",), "setup.cfg": ("[mypy",)})
    whole_project = True

    def covered(self, job: PythonJob, paths: Sequence[str]) -> Sequence[str]:
        hook = mypy_hook.of(job.project)
        return [path for path in filter(Sources(job.project).covers, paths) if not hook or hook.takes(path)]

    def named_by(self, job: PythonJob, call: Call, paths: Sequence[str]) -> Sequence[str]:
        sources = Sources(job.project, call)
        return list(filter(sources.is_named if call.targets else sources.covers, paths))

    def can_follow(self, job: PythonJob, call: Call) -> bool:
        """If neither it nor the settings name files, it takes them from a variable or the like."""
        return bool(call.targets or Sources(job.project).listed) and super().can_follow(job, call)

    def diagnose_as(self, job: PythonJob, call: Call, paths: Sequence[str]) -> Iterator[Finding]:
        sources = Sources(job.project, call)
        # It gets a cache of its own, since mypy starts afresh when its options change.
        session = _Session(replace(job, name=f"{job.name}-{digest(call.options)}"), sources, paths)
        for finding in (each for files in sources.runs(paths) for each in session.check(files)):
            # If only a hook installs mypy here, the command has an environment that may hold more.
            is_doubtful = finding.rule in UNRESOLVED_IMPORT and mypy_hook.of(job.project)
            yield replace(finding, severity="warning") if is_doubtful else finding

    def hinted(self, project: PythonProject) -> str | None:
        return super().hinted(project) or (PRE_COMMIT_CONFIG if mypy_hook.of(project) else None)

    def why_cold(self, job: PythonJob) -> str | None:
        sources = Sources(job.project)
        return mypy_daemon.refusal(job, sources, _options(job, sources))

    def diagnose(self, job: PythonJob, targets: Targets) -> Iterator[Finding]:
        sources = Sources(job.project)
        session = _Session(job, sources, targets)
        found = (finding for files in sources.runs(targets) for finding in session.check(files))
        hook = mypy_hook.of(job.project)
        for finding in dict.fromkeys(each for each in found if not hook or hook.takes(each.path)):
            # A project that lists no files may well run `mypy src`, and never have annotated its tests.
            unasked = (
                finding.rule in DEMAND_ANNOTATIONS
                and not sources.listed
                and job.project.is_test(finding.path)
            )
            yield replace(finding, severity="warning") if unasked else finding


def _options(job: PythonJob, sources: Sources) -> list[str]:
    call = sources.call
    # A command sees the project's packages, which a hook's environment lacks.
    python = (job.project.interpreter if call else None) or mypy_hook.interpreter(job)
    return [
        *(call.options if call else mypy_hook.options(job.project)),
        *mypy_output.OPTIONS,
        "--no-install-types",
        f"--config-file={job.tree.root / sources.config if sources.config else ''}",
        *([f"--python-executable={python}"] if python else []),
    ]


class _Session:
    """Runs of mypy that get past the files at which it gives up."""

    def __init__(self, job: PythonJob, sources: Sources, targets: Targets) -> None:
        self.job = job
        self.sources = sources
        self.wanted = None if targets is None else [str(job.tree.root / path) for path in targets]
        self.namesakes = set(chain.from_iterable(sources.namesakes))
        self.daemon = None if sources.call else Daemon.of(job, sources)
        self.unparsable: set[str] = set()
        self.namespaces: set[str] = set()  # the folders of namespace packages, which mypy cannot tell itself

    def check(self, files: Sequence[str]) -> Iterator[Finding]:
        while True:
            output = self._start(files)
            findings = list(mypy_output.findings(output.stdout, self._path))
            if output.code != BLOCKED:
                if output.code and not findings:
                    raise output.failure()
                yield from (finding for finding in findings if finding.path not in self.unparsable)
                return
            if twice := next(filter(None, map(FoundTwice.of, findings)), None):
                if self.daemon:
                    # It would build twice for every call.
                    self.daemon.why_stopped = self.daemon.why_cold = (
                        f"mypy finds {twice.path} under two names"
                    )
                if twice.path in files and self._is_checked_by_import(twice, files):
                    files = [path for path in files if path != twice.path]
                    continue
                if twice.namespace and twice.namespace not in self.namespaces:
                    self.namespaces.add(twice.namespace)
                    continue
            suspects = [each for each in findings if each.rule == SYNTAX and each.path not in self.unparsable]
            if not suspects:
                raise output.failure()
            # A bad type comment stops only some versions of mypy, so it is blamed last.
            broken = [each for each in suspects if "comment" not in each.why] or suspects
            self.unparsable.update(finding.path for finding in broken)
            yield from broken

    def _is_checked_by_import(self, twice: FoundTwice, files: Sequence[str]) -> bool:
        """Whether a module in no package can go unnamed. Its folder then stays on mypy's search path."""
        project = self.job.project
        is_loose = self.sources.base_of(twice.path) == posixpath.dirname(twice.path)
        return is_loose and not project.importers([twice.path], transitive=True).isdisjoint(
            {*files} - {twice.path}
        )

    def _start(self, files: Sequence[str]) -> Output:
        if not self.daemon:
            return self._run(files)
        # The daemon holds one set of files, and each file of the same module name needs another.
        if shared := self.namesakes.intersection(files):
            self.daemon.why_cold = f"another file has the same module name as {min(shared)}"
            return self._run(files)
        question = Question(self._arguments(files), self._stand_ins(()), self.wanted)
        output = self.daemon.ask(question, may_wait=not mypy_cache.folder(self.job).exists())
        if output is None:
            output = self._run(files)
            if output.code != BLOCKED:
                self.daemon.note_cold_answer(question, output)
        return output

    def _run(self, files: Sequence[str]) -> Output:
        job = self.job
        arguments = [
            f"--cache-dir={mypy_cache.folder(job)}",
            f"--junit-xml={job.temp / 'junit.xml'}",  # the settings may name a file in the tree
        ]
        for pair in self._stand_ins(self._mistakable | self.namesakes.intersection(files)).items():
            arguments += ["--shadow-file", *pair]
        env = {}
        if self.namespaces:
            arguments += ["--namespace-packages", "--explicit-package-bases"]
            bases = (str(job.tree.root / each) for each in self.sources.bases(files, self.namespaces))
            given = os.environ.get("MYPYPATH")
            env["MYPYPATH"] = os.pathsep.join(filter(None, [given, *bases]))
        listing = job.temp / "arguments"
        listing.write_bytes(os.fsencode("\n".join([*arguments, *self._arguments(files)])))
        return job.run(job.tool, f"@{listing}", env=env, ok=(0, 1, BLOCKED), cwd=self.sources.folder)

    @cached_property
    def _mistakable(self) -> set[str]:
        return mypy_cache.mistakable(self.job)

    def _arguments(self, files: Sequence[str]) -> list[str]:
        return [*_options(self.job, self.sources), *map(self._argument, files)]

    def _stand_ins(self, copied: Iterable[str]) -> dict[str, str]:
        """Files for mypy to read in place of these, and of those that do not parse."""
        contents = {path: self.job.tree.read(path) for path in copied}
        # For a namesake with the same content, the cache would replay the errors under the other's path.
        for path in self.namesakes & contents.keys():
            contents[path] += f"\n# {path!a}\n".encode()
        contents |= dict.fromkeys(self.unparsable, ANYTHING)
        stand_ins: dict[str, str] = {}
        for path, content in contents.items():
            checksum = zlib.crc32(content) >> 1
            # The daemon may read the one for unparsable files after this run has ended.
            file = (
                self.job.scratch / "anything.py"
                if content is ANYTHING
                else self.job.temp / f"{len(stand_ins)}.py"
            )
            file.write_bytes(content)
            os.utime(file, (checksum, checksum))  # the cache goes by the stand-in's time
            stand_ins[self._argument(path)] = str(file)
        return stand_ins

    def _argument(self, path: str) -> str:
        return os.path.join(".", os.path.relpath(self.job.tree.root / path, self.sources.folder))

    def _path(self, reported: str) -> str:
        return self.job.path(str(self.sources.folder / reported))
