"""The step that runs the hooks, once narness's own checks have said what they read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from narness.gate import matching
from narness.gate.baseline import LastCheck
from narness.gate.context import Base, Context
from narness.gate.plan import Outline
from narness.gate.project_hooks import CHECKPOINT, CONFIG, TOOL, findings, loosening
from narness.gate.project_hooks.findings import REWRITES, Reader
from narness.gate.project_hooks.fixing import Fixers
from narness.gate.project_hooks.snapshots import HookRun, HookSnapshots
from narness.gate.report import Result
from narness.gate.reruns import has_run
from narness.model.finding import SYNTAX, Finding
from narness.model.job import Job
from narness.model.project import Project
from narness.system.display import count, some
from narness.system.errors import Error, Skip
from narness.toolkit.hook_running import entries
from narness.toolkit.hook_running.entries import Entry
from narness.toolkit.hook_running.runners import Failure
from narness.toolkit.scan import Scan

MOST_ALONE = 30  # the files on each of which a hook that names none is run again


class ProjectHooks(LastCheck):
    checkpoint = CHECKPOINT
    tool = TOOL

    def __init__(self, context: Context, outline: Outline) -> None:
        self._context = context
        self._outline = outline
        self._failed: list[Entry] = []
        self._gaps: list[str] = []

    def plan(self, job: Job[Project]) -> str:
        return f"the hooks of {CONFIG} that no other check stands for, on {count(len(job.files), 'file')}"

    def run(self, job: Job[Project]) -> list[Finding]:
        context = self._context
        self._paths = [*job.files, *job.links]
        try:
            hooks = entries.read(context.tree.text(CONFIG))
        except Error as error:
            if CONFIG in (context.change or {}):
                return [Finding(CONFIG, 1, self.tool, str(error), "correct the file", about="change")]
            job.pass_over([CONFIG], f"no hook ran: {error}")
            return []
        self._snapshots = HookSnapshots(context, hooks, job.supervisor)
        ready = self._runnable(hooks, self._gaps)
        self._failed, found = self._judge(ready, self._gaps)
        found += loosening.findings(context, hooks, lambda old: self._hidden(old, found))
        if self._gaps:
            job.pass_over([CONFIG], "; ".join(self._gaps))
        if not (ready or found):
            raise Skip("no hook can run here" if self._gaps else "no hook is left to run on these files")
        return found

    def at_base(self, base: Base, current: Sequence[Finding]) -> list[Finding]:
        """What the hooks that failed say of a base."""
        return self._at_base(base, self._failed, current)

    def condensed(self, result: Result) -> Result:
        return replace(result, findings=findings.condensed(result.findings, self._context.tree.text(CONFIG)))

    @cached_property
    def _tree_id(self) -> str:
        return self._context.as_git_tree()

    # Which hooks run

    def _runnable(self, hooks: Sequence[Entry], gaps: list[str]) -> list[Entry]:
        """Each without the files that a check has read in its place. `gaps` gains those that cannot run."""
        runner = self._snapshots.runner
        hooks = [runner.completed(hook) for hook in hooks] if runner else hooks
        # Those of `repo: meta` judge the configuration, and clone all that it names.
        narrowed = (
            hook.without(self._read_for(hook)) for hook in hooks if hook.is_wanted and hook.repo != "meta"
        )
        due = [hook for hook in narrowed if hook.get("always_run") or any(map(hook.may_take, self._paths))]
        contained = [hook for hook in due if hook.uses_docker]
        ready = [hook for hook in due if runner and runner.is_ready(hook)]
        lacking = [hook for hook in due if hook not in (*ready, *contained) and not self._is_answered(hook)]
        if lacking and runner:
            command = f"{self._snapshots.command} install-hooks"
            gaps.append(f"{_named(lacking)} did not run, for want of an environment; run `{command}`")
        elif lacking:
            remedy = "run `uv tool install pre-commit && pre-commit install-hooks`"
            gaps.append(
                f"{_named(lacking)} did not run, since neither pre-commit nor prek is installed; {remedy}"
            )
        if contained:
            gaps.append(f"{_named(contained)} did not run, since Docker may download an image")
        return ready

    def _equivalent_results(self, hook: Entry) -> list[Result]:
        """The results of the checks that ran this hook's tool, as the hook would."""
        own = (result for step, result in self.by_step.items() if hook.id in step.check.hooks)
        return list(filter(has_run, own)) if hook.is_plain else []

    def _read_for(self, hook: Entry) -> set[str]:
        return {path for each in self._equivalent_results(hook) for path in each.details.read}.intersection(
            self._paths
        )

    def _is_answered(self, hook: Entry) -> bool:
        """Whether it is the hook of a language's tool, and no file of that language is left for it."""
        languages = self._context.registry.languages
        own = {each.language for each in self._outline.checks if hook.id in each.hooks}
        if not own or None in own:
            return False
        suffixes = tuple(suffix for name in own if name for suffix in languages[name].suffixes)
        return not any(path.endswith(suffixes) and hook.may_take(path) for path in self._paths)

    # What they find

    def _judge(self, hooks: Sequence[Entry], gaps: list[str]) -> tuple[list[Entry], list[Finding]]:
        failed, found = [], []
        for hook, run, failure in self._failures(self._tree_id, hooks, self._paths):
            if failure.lack and not run.rewrites:
                gaps.append(f"{_named([hook])} could not start: {failure.lack}")
                continue
            Fixers(self._context).remember(hook, run)
            failed.append(hook)
            own = self._read(self._tree_id, hook, run, failure, self._paths)
            found += [each for each in own if not self._is_reported(hook, each)]
        return failed, found

    def _failures(
        self, tree_id: str, hooks: Sequence[Entry], paths: Sequence[str]
    ) -> Iterator[tuple[Entry, HookRun, Failure]]:
        """All run at once. If any wrote or stopped the runner, those that failed run again alone."""
        if not hooks:
            return
        together = self._snapshots.run(tree_id, hooks, paths)
        for number, failure in together.failures.items():
            if len(hooks) == 1 or not (together.rewrites or together.was_given_up):
                yield hooks[number], together, failure
            elif (alone := self._snapshots.run(tree_id, [hooks[number]], paths)).failures:
                yield hooks[number], alone, alone.failures[0]

    def _read(
        self, tree_id: str, hook: Entry, run: HookRun, failure: Failure, paths: Sequence[str]
    ) -> list[Finding]:
        reader = Reader(hook.id, self._snapshots.command, self._paths)
        found = reader.findings(run, failure)
        taken = [path for path in paths if hook.may_take(path) and path in run.files]
        names_none = all(each.path == CONFIG and each.identity for each in found)
        if not (names_none and hook.get("pass_filenames", True) and 0 < len(taken) <= MOST_ALONE):
            return found
        if len(taken) == 1:
            return reader.findings(run, failure, taken[0])
        apart = self._snapshots.run(tree_id, [hook.only_for(path) for path in taken], taken)
        return [
            f for n, each in apart.failures.items() for f in reader.findings(apart, each, taken[n])
        ] or found

    def _is_reported(self, hook: Entry, finding: Finding) -> bool:
        """Whether a check that runs the same tool, or a built-in one, has an error there already."""
        names = {hook.id, *re.findall(r"[\w-]+", " ".join(hook.words))}
        return any(
            (each.path, each.severity) == (finding.path, "error")
            and (each.line == finding.line or each.rule == SYNTAX)
            for step, result in self.by_step.items()
            if hook.id in step.check.hooks or step.check.tool in names or isinstance(step.check, Scan)
            for each in result.findings
        )

    def _at_base(self, base: Base, hooks: Sequence[Entry], current: Sequence[Finding]) -> list[Finding]:
        named = dict.fromkeys([*self._paths, *(each.path for each in current if each.path != CONFIG)])
        paths = list(
            filter(None, (base.edits[path].old_path if path in base.edits else path for path in named))
        )
        # A hook that finds its own files has its old failures even where all the changed files are new.
        hooks = [hook if hook.get("pass_filenames", True) else hook.having(always_run=True) for hook in hooks]
        tree_id = self._context.repository.resolve(base.id, "tree") or base.id
        return [
            each
            for hook, run, failure in self._failures(tree_id, hooks, paths)
            for each in self._read(tree_id, hook, run, failure, paths)
        ]

    def _hidden(self, old: Entry, shown: Sequence[Finding]) -> list[Finding]:
        """The new failures that a hook finds as the base had it, and that it no longer finds."""
        base = self._context.base
        assert base
        failed, found = self._judge(self._runnable([old], []), [])
        at_base = self._at_base(base, failed, found)
        new = matching.unmatched(found, at_base, base.edits, self._context.tree)
        places = {(each.path, each.line) for each in shown}
        hidden = (found[index] for index in sorted(new))
        # Another formatter, or another style, is no weaker.
        return [
            each
            for each in hidden
            if each.severity == "error" and each.why != REWRITES and (each.path, each.line) not in places
        ]


def _named(hooks: Sequence[Entry]) -> str:
    ids = list(dict.fromkeys(hook.id for hook in hooks))
    return f"the hook{'s' if ids[1:] else ''} {some(ids)}"
