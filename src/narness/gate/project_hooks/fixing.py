"""Carrying what the hooks wrote in a snapshot over to the work tree."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from narness.gate import fix
from narness.gate.context import Context
from narness.gate.plan import Step
from narness.gate.project_hooks import CHECKPOINT, CONFIG
from narness.model.check import Formatter
from narness.system import diff, files
from narness.system.errors import Error
from narness.system.process import Supervisor

if TYPE_CHECKING:
    from narness.gate.project_hooks.snapshots import HookRun, Rewrite
    from narness.toolkit.hook_running.entries import Entry

# What a file must hold for the commonest fixers to have work, which spares most edits a runner's start.
SIGNS = {
    "trailing-whitespace": re.compile(rb"[ \t]\r?$", re.M),
    "end-of-file-fixer": re.compile(rb"(?:[^\n]|\n\r?\n)\Z"),
}
IDLE_EDITS = 5  # after so many edits with nothing to fix, a fixer is left to the stop again
EDIT_SECONDS = 3


def apply(context: Context, steps: Sequence[Step], parent: Supervisor) -> list[str]:
    """Fix the files in scope, and say which changed. The next check of the hooks reports any trouble."""
    is_edit, fixers = context.request.moment == "edit", Fixers(context)
    text = context.tree.text(CONFIG)
    if is_edit and not fixers.may_have_work(text):
        return []
    from narness.gate.project_hooks.snapshots import HookSnapshots
    from narness.toolkit.hook_running import entries

    formatted = {name for step in steps if isinstance(step.check, Formatter) for name in step.check.hooks}
    supervisor = Supervisor(
        EDIT_SECONDS if is_edit else context.config.checkpoints[CHECKPOINT].timeout, parent
    )
    hooks: list[Entry] = []
    runs: list[HookRun] = []
    with suppress(Error):
        listed = entries.read(text)
        due = [hook for hook in listed if not is_edit or (fixers.is_due(hook) and hook.id not in formatted)]
        snapshots = HookSnapshots(context, listed, supervisor)
        if due and (runner := snapshots.runner):
            hooks = [hook for hook in map(runner.completed, due) if hook.is_wanted and runner.is_ready(hook)]
        if hooks:
            supervisor.start()
            tree_id = context.as_git_tree()
            runs = [snapshots.run(tree_id, hooks, context.files)]
            if runs[0].was_given_up and hooks[1:]:
                runs = [snapshots.run(tree_id, [hook], context.files) for hook in hooks]
    fixed = [
        path
        for run in runs
        for path, rewrite in run.rewrites.items()
        if path in context.files and (not context.request.agent or _suits_an_edit(context, path, rewrite))
        if fix.save(context, path, *rewrite)
    ]
    if is_edit and hooks:
        fixers.count_edit(hooks, is_idle=not fixed, is_slow=bool(supervisor.objection()))
    return list(dict.fromkeys(fixed))


class Fixers:
    """The hooks that lately rewrote a file of some type. Only those are worth their time after an edit."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._file = context.store / "fixers.json"

    @cached_property
    def _edits_left(self) -> dict[str, int]:
        """By a hook's id and a suffix."""
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads(self._file.read_bytes()))
        return {}

    def remember(self, hook: Entry, run: HookRun) -> None:
        if hook.id not in SIGNS and run.rewrites:
            self._save({_key(hook.id, path): IDLE_EDITS for path in run.rewrites})

    def may_have_work(self, configuration: str) -> bool:
        """Known without parsing the configuration."""
        ids = {
            *(key.rpartition(" ")[0] for key in self._edits_left),
            *(each for each in SIGNS if each in configuration),
        }
        return any(next(self._work_for(each), None) for each in ids)

    def is_due(self, hook: Entry) -> bool:
        return any(map(hook.may_take, self._work_for(hook.id)))

    def count_edit(self, hooks: Sequence[Entry], *, is_idle: bool, is_slow: bool) -> None:
        keys = {
            _key(hook.id, path) for hook in hooks for path in self._context.files
        } & self._edits_left.keys()
        self._save(
            {key: 0 if is_slow else self._edits_left[key] - 1 if is_idle else IDLE_EDITS for key in keys}
        )

    def _work_for(self, hook: str) -> Iterator[str]:
        for path, edit in (self._context.change or {}).items():
            with suppress(Error):
                if edit.deleted:
                    continue
                if sign := SIGNS.get(hook):
                    content = self._context.tree.read(path)
                    last = (content.count(b"\n", 0, found.end() - 1) + 1 for found in sign.finditer(content))
                    if any(line in edit.lines for line in last):
                        yield path
                elif _key(hook, path) in self._edits_left:
                    yield path

    def _save(self, changes: dict[str, int]) -> None:
        with suppress(OSError):
            kept = {key: left for key, left in (self._edits_left | changes).items() if left > 0}
            files.write(self._file, json.dumps(kept).encode())


def _key(hook: str, path: str) -> str:
    return f"{hook} {posixpath.splitext(path)[1].replace(' ', '')}"


def _suits_an_edit(context: Context, path: str, rewrite: Rewrite) -> bool:
    """Whether it keeps to the lines that the change wrote, and drops no word, such as a new import."""
    before, after = (files.decode(each) for each in rewrite)
    written = (context.change or {})[path].lines
    spans = (hunk.old or range(hunk.old.start - 1, hunk.old.start + 1) for hunk in diff.hunks(before, after))
    old, new = (set(re.findall(r"\w+", each.lower())) for each in (before, after))
    return old <= new and all(not written.isdisjoint(span) for span in spans)
