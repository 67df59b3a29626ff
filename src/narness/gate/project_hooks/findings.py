"""A hook's failure as findings, each small enough to be compared with the base's."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from narness.formats.free_text import read_free_text
from narness.gate.matching import NUMBER
from narness.gate.project_hooks import CONFIG
from narness.gate.project_hooks.snapshots import HookRun, Rewrite
from narness.model.finding import Finding
from narness.system import diff
from narness.system.credentials import credentials_in, without_credentials
from narness.system.display import clipped
from narness.toolkit.hook_running.runners import Failure
from narness.toolkit.messages import shortened

REWRITES = "the hook rewrites this"
COMPLAINT = re.compile(r"(?i)(?!.*\d).*\b(error|fail(s|ed|ure)?|missing|not allowed|forbidden)\b")
MILD = re.compile(r"(?i)\[?(warning|note)\b")
MOST_NAMED = 8
LINE_CHARACTERS = 80


@dataclass(frozen=True)
class Reader:
    """Reads the failures of one hook."""

    hook: str
    runner: str  # as it is typed
    paths: Sequence[str]  # the files that it was offered

    def findings(self, run: HookRun, failure: Failure, only: str | None = None) -> list[Finding]:
        """What names no file is put at `only`, if the hook ran on that alone, or at the configuration."""

        def resolve(word: str) -> str | None:
            path = posixpath.normpath(word.removeprefix(f"{run.root}/"))
            return path if path in run.files else None

        problems, rest = read_free_text(without_credentials(failure.said), resolve)
        # A fixer's "Fixing a.txt" says less than its diff does.
        problems = [each for each in problems if each.line or each.path not in run.rewrites]
        found = [each for path, rewrite in run.rewrites.items() for each in self._rewritten(path, rewrite)]
        has_errors = any(not MILD.match(each.message) for each in problems)
        for each in problems:
            message = each.message or "".join(rest[:1])  # a list of files has its reason above it
            finding = self._finding(each.path, each.line, message.replace(f"{run.root}/", ""))
            is_mild = has_errors and MILD.match(each.message)
            found.append(
                replace(finding, column=max(each.column, 1), severity="warning" if is_mild else "error")
            )
        said = (
            list(filter(COMPLAINT.match, rest))
            if found
            else rest or [f"it exits {failure.code} and prints nothing"]
        )
        found += [self._finding(only or CONFIG, 0, line.replace(f"{run.root}/", "")) for line in said]
        # Findings get sorted, and until they are joined the column keeps lines of text in their order.
        return [replace(each, column=n) if each.identity else each for n, each in enumerate(found, 1)]

    def _finding(self, path: str, line: int, why: str) -> Finding:
        why = why or "the hook objects to this"
        fix = f"correct it; to run the hook again: {self._command(path)}"
        return Finding(path, line or 1, self.hook, why, fix, identity=None if line else NUMBER.sub("#", why))

    def _rewritten(self, path: str, rewrite: Rewrite) -> Iterator[Finding]:
        """One for each line, so that a new fault next to an old one is new."""
        old, new = (each.splitlines(keepends=True) for each in rewrite)
        command = self._command(path)
        is_quotable = not any(credentials_in(rewrite.after.decode(errors="replace")))
        remedy = (
            f"run `narness check --fix --only lint`, or {command}" if path in self.paths else f"run {command}"
        )
        for hunk in diff.hunks(*("\n".join(map(repr, each)) for each in (old, new))):
            is_paired = len(hunk.old) == len(hunk.new)
            for offset, line in enumerate(hunk.old or [max(hunk.old.start - 1, 1)]):
                start = hunk.new.start - 1 + (offset if is_paired else 0)
                text = b"".join(new[start : start + 1 if is_paired else hunk.new.stop - 1]).decode(
                    errors="replace"
                )
                effect = f"writes {clipped(repr(text), LINE_CHARACTERS)}" if text else "removes the line"
                fix = f"{remedy}, which {effect}" if is_quotable else remedy
                yield Finding(path, line, self.hook, REWRITES, fix)

    def _command(self, path: str) -> str:
        named = [path] if path in self.paths and path != CONFIG else self.paths
        typed = (f"./{each}" if each.startswith("-") else each for each in named)
        chosen = ["--files", *typed] if 0 < len(named) <= MOST_NAMED else ["--all-files"]
        return f"`{shlex.join([self.runner, 'run', self.hook, *chosen])}`"


def condensed(findings: Sequence[Finding], configuration: str) -> tuple[Finding, ...]:
    """After the comparison, a hook's rewrites of one file are one finding, and so are its lines of text."""
    groups: dict[object, list[Finding]] = {}
    for each in findings:
        is_part = each.why == REWRITES or each.identity is not None
        groups.setdefault(
            (each.path, each.rule, each.severity, each.why == REWRITES) if is_part else each, []
        ).append(each)
    return tuple(_joined(group, configuration) for group in groups.values())


def line_of(hook: str, configuration: str) -> int:
    found = re.search(rf"""\bid["']?: *["']?{re.escape(hook)}(?![\w-])""", configuration)
    return configuration.count("\n", 0, found.start() if found else 0) + 1


def _joined(group: Sequence[Finding], configuration: str) -> Finding:
    first = group[0]
    if first.why == REWRITES:
        return replace(
            first, why=f"{REWRITES} line" + (f", and {len(group) - 1:,} more" if group[1:] else "")
        )
    if first.identity is None:
        return first
    line = line_of(first.rule, configuration) if first.path == CONFIG else first.line
    return replace(
        first, line=line, column=1, why=shortened("\n".join(dict.fromkeys(each.why for each in group)))
    )
