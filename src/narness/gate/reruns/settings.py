"""Rule `gate-weakened`, for settings that hide a finding of their change or stop a checkpoint."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from narness.gate import config
from narness.gate.baseline import LastCheck
from narness.gate.config_changes import CHECKPOINT
from narness.gate.plan import Outline, checks_for
from narness.gate.report import Result
from narness.gate.reruns import Outcome, Place, Reruns, by_place, described, has_run
from narness.model.check import AnyCheck
from narness.model.config import Config
from narness.model.finding import GATE_WEAKENED, Finding, ways_out
from narness.model.job import Job
from narness.model.project import Project, within

# These have no settings but narness's own, which `config_changes` compares.
NOT_RERUN = (CHECKPOINT, "invariants", "audit")


class BaseSettings(LastCheck):
    """It runs last, to compare the other checks' results with those under the base's settings."""

    checkpoint = CHECKPOINT
    tool = "base-settings"

    def __init__(self, reruns: Reruns, outline: Outline) -> None:
        self._reruns = reruns
        self._context = context = reruns.context
        self._outline = outline
        self._restored: dict[str, bytes | None] = {}
        self._affected: dict[str, set[str]] = {}  # by settings file, the checkpoints that read it
        if (
            context.base
            and context.work.head
            and not context.request.config
            and CHECKPOINT not in context.request.skip
        ):
            self._restore_files()
            if self._config != context.config and context.named(name := context.tree.configuration_file):
                old, new = self._config, context.config
                differing = (
                    n
                    for n in self._checkpoints
                    if (old.languages, old.checkpoints[n]) != (new.languages, new.checkpoints[n])
                )
                self._affected.setdefault(name, set()).update(differing)

    @property
    def is_needed(self) -> bool:
        return any(self._affected.values())

    def plan(self, job: Job[Project]) -> str:
        return f"the checks again, with the base's settings in {', '.join(self._affected)}"

    def run(self, job: Job[Project]) -> Iterator[Finding]:
        checkpoints = sorted(set().union(*self._affected.values()))
        with job.supervisor.paused():
            tree = self._context.altered(self._restored)
            earlier = self._reruns.on(tree, checkpoints, whole=self._whole, config=self._config)
            for place, result in by_place(earlier.results).items():
                if has_run(result):
                    yield from self._compare(place, result)

    # What is put back

    @cached_property
    def _checkpoints(self) -> list[str]:
        """With test discipline, all those of the moment. Otherwise those that were asked for."""
        context, asked = self._context, self._outline.forms
        usual = (
            config.forms(context.config, context.registry, context.request.moment)
            if CHECKPOINT in asked
            else {}
        )
        return [
            name
            for name in {**usual, **asked}
            if name not in (*NOT_RERUN, *context.request.skip, *context.broken)
        ]

    @cached_property
    def _checks(self) -> list[AnyCheck]:
        checks = checks_for(self._context, self._outline.shares, self._checkpoints)
        return [check for check in checks if check.checkpoint in self._checkpoints]

    def _restore_files(self) -> None:
        context = self._context
        for edit in (context.change or {}).values():
            for path in {edit.path, edit.old_path or edit.path}:
                readers = [check for check in self._checks if check.keeps_settings_in(path)]
                if (
                    not readers
                    or any(not other.hunks for other in edit.incoming)
                    or self._is_in_new_folder(path)
                ):
                    continue
                old = edit.read_old() if path == edit.old_path else None
                content = context.tree.read(path) if context.tree.exists(path) else None
                new = content
                old = self._with_new_versions(old, new)
                for check in readers:
                    if check.restore(path, old, new) != check.restore(path, new, new):
                        self._affected.setdefault(path, set()).add(check.checkpoint)
                        content = self._restored[path] = check.restore(path, old, content)

    def _with_new_versions(self, old: bytes | None, new: bytes | None) -> bytes | None:
        """A project that drops an old version of its language may tell its checkers so."""
        edits = (self._context.change or {}).values()
        for language in {type(share.project) for share in self._outline.shares}:
            manifests = (each for each in edits if posixpath.basename(each.path) in language.manifests)
            declared = re.compile(f".*(?:{language.supported_versions}).*", re.MULTILINE)
            is_dropped = any(
                declared.findall(each.before) != declared.findall(each.after) for each in manifests
            )
            if old and new and language.supported_versions and is_dropped:
                line = re.compile(
                    rf"^[ \t]*(?P<key>{language.version_settings}) *[=:].*".encode(), re.MULTILINE
                )
                now = {found["key"]: found[0] for found in line.finditer(new)}
                for found in list(line.finditer(old)):
                    old = old.replace(found[0], now.get(found["key"], b""))
        return old

    def _is_in_new_folder(self, path: str) -> bool:
        """A new project has no earlier settings to be held to."""
        assert self._context.base
        edits, folder = self._context.base.edits, posixpath.dirname(path) or "."
        inside = (each for each in self._context.tree.files if within(each, folder))
        return all(each in edits and not edits[each].old_path for each in inside)

    @cached_property
    def _config(self) -> Config:
        """The change's, with the base's choice of tools and its settings for each language."""
        context, new = self._context, self._context.config
        if context.tree.configuration_file not in (context.change or {}) or not context.base_configs:
            return new
        old = context.base_configs[0]
        options = {
            name: replace(each, tools=old.checkpoints[name].tools) for name, each in new.checkpoints.items()
        }
        return replace(new, languages=old.languages, checkpoints=options)

    @cached_property
    def _whole(self) -> list[str]:
        """Paths that put each project whose settings changed in scope."""
        context, paths = self._context, list(self._affected)
        if self._config != context.config:
            old, new = self._config.languages, context.config.languages
            names = {
                n
                for key, each in context.registry.languages.items()
                if old[key] != new[key]
                for n in each.manifests
            }
            paths += [path for path in context.tree.files if posixpath.basename(path) in names]
        return paths

    # What that shows

    def _compare(self, place: Place, earlier: Result) -> Iterator[Finding]:
        checkpoint = place[0]
        checks = [each for each in self._checks if (each.checkpoint, each.tool) == (checkpoint, earlier.tool)]
        errors = [each for each in earlier.findings if each.severity == "error"]
        errors = [each for each in errors if not any(check.needs_setting(each) for check in checks)]
        results = by_place(self.results)
        if errors or not has_run(results.get(place)):
            outcome = self._now(checkpoint, fresh=any(each.about == "test" for each in errors))
            results = by_place(outcome.results)
            errors = [each for each in errors if each.identity not in outcome.passed]
        now = results.get(place)
        # A project's tool may have moved to beside another, which the change brought in.
        beside = [each for at, each in results.items() if at == place or (place[1] and at[:3] == place[:3])]
        shown = {
            (each.path, each.line, each.identity)
            for result in beside
            for each in result.findings
            if each.severity == "error"
        }
        hidden = [each for each in errors if (each.path, each.line, each.identity) not in shown]
        path = self._culprit(checkpoint, earlier.project)
        if hidden and not (checkpoint == "test" and self._is_told_by_replay(earlier)):
            yield self._finding(
                path, f"this change to the settings hides what {earlier.tool} finds: {described(hidden)}"
            )
        elif (
            now
            and not has_run(now)
            and (now.details.unavailable or now.status == "error" or not self._context.tree.exists(path))
        ):
            yield self._finding(
                path, f"{checkpoint} ran with the base's settings, and cannot run with these: {now.reason}"
            )

    def _now(self, checkpoint: str, *, fresh: bool) -> Outcome:
        """The checkpoint on the change as it is, over the same projects."""
        return self._reruns.on(self._context.as_git_tree(), [checkpoint], whole=self._whole, cache=not fresh)

    def _is_told_by_replay(self, earlier: Result) -> bool:
        own = (
            each
            for each in self.results
            if (each.language, each.project) == (earlier.language, earlier.project)
        )
        return any(each.tool == "replay" and (each.status == "failed" or each.waived) for each in own)

    def _culprit(self, checkpoint: str, project: str) -> str:
        paths: Collection[str] = [path for path, names in self._affected.items() if checkpoint in names]
        return max(paths, key=lambda path: (within(path, project), path in self._restored))

    def _finding(self, path: str, why: str) -> Finding:
        edit = (self._context.change or {}).get(path)
        line = min((hunk.new.start for hunk in edit.hunks), default=1) if edit and not edit.deleted else 1
        comment = (
            "#" if path.endswith((".toml", ".ini", ".cfg")) and self._context.tree.exists(path) else None
        )
        fix = ways_out("put the setting back and fix the code", GATE_WEAKENED, comment, path)
        return Finding(path, line, GATE_WEAKENED, why, fix, about="change")


def without_superseded_warnings(results: Sequence[Result]) -> list[Result]:
    """A file whose settings are shown to hide a finding needs no warning that they may."""
    proven = {each.path for result in results if result.tool == BaseSettings.tool for each in result.findings}

    def stands(finding: Finding) -> bool:
        return (finding.rule, finding.severity) != (GATE_WEAKENED, "warning") or finding.path not in proven

    return [replace(result, findings=tuple(filter(stands, result.findings))) for result in results]
