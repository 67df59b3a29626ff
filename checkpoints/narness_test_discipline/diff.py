"""The fast form: what the diff alone shows of tests that were weakened and checks that were silenced."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

from narness.api import (
    Edit,
    Finding,
    Job,
    P,
    Pair,
    Project,
    Reader,
    Sign,
    Skip,
    count,
    is_generated,
    ways_out,
)
from narness_test_discipline.base import DisciplineCheck
from narness_test_discipline.reading.code import brief
from narness_test_discipline.reading.pairing import pair
from narness_test_discipline.reading.subjects import Subjects

FOREIGN_FOLDERS = frozenset(
    {"vendor", "_vendor", "vendored", "third_party", "generated", "fixtures", "testdata", "example_scripts"}
)
# A mark for a run under a special tool, which is never the run that a person or CI relies on.
SPECIAL_RUN = re.compile(r"cfg_attr\((miri|loom|tarpaulin),|cfg\(not\((miri|loom|tarpaulin)\)\)")
# Another platform, an old version or a feature. If the test then fails unseen, replay blocks the change.
USUAL_CONDITION = re.compile(
    r"(?<!not )(?<!!= ['\"])\b(WIN\w*|win32|nt|Windows)\b|version_info <|cfg\(feature|cfg_attr\(windows"
)
NEVER_RUN = re.compile(r"TYPE_CHECKING|ImportError|NotImplementedError|__main__|assert_never|version_info")
SHOWN = 80  # characters of code in a finding
MARKED = {
    "skip": "is now skipped by `{}`",
    "xfail": "is now expected to fail, by `{}`",
    "focus": "now keeps the other tests from running, by `{}`",
    "uncollected": "is no longer collected: the runner does not take `{}` for a test",
}
SIGNS = {
    "blanket-suppression": ("`{}` silences a checker for the whole file", "remove it and mend what it hides"),
    "new-suppression": ("`{}` silences a checker here", "mend what it hides, unless the checker is wrong"),
    "test-disabled": (
        "`{}` lets the run succeed without its tests having passed",
        "run the tests and exit with their result",
    ),
    "test-detection": (
        "`{}` lets the code behave differently under test",
        "pass in what differs, so that the tests run the code that ships",
    ),
}


class ReadDiff(DisciplineCheck[P]):
    tool = "diff"
    self_contained = True

    def __init__(self, reader: Reader[P]) -> None:
        self.language = reader.language
        self.reader = reader

    def plan(self, job: Job[P]) -> str:
        if job.change is None:
            raise Skip("there is no base to compare the tests with")
        if not (edits := _edits(job)):
            raise Skip(f"no {self.language} file has changed")
        return count(len(edits), "changed file")

    def run(self, job: Job[P]) -> Iterator[Finding]:
        edits = _edits(job)
        own = {edit.path for edit in edits if not _is_foreign(job.project, edit)}
        new_paths = {edit.old_path: edit.path for edit in edits}
        pairs = [each for each in pair(job, self.reader) if new_paths[each.old.path] in own]
        # One mark or helper can account for many tests.
        found: dict[object, list[Finding]] = {}
        subjects = Subjects(job)
        for each in pairs:
            is_loss = each.verdict in ("gone", "asserts less")
            if is_loss and (each.made_up_for or subjects.went_with(each)):
                each = replace(each, verdict="same")
            if finding := self._judge(each, new_paths[each.old.path], job):
                found.setdefault((finding.path, finding.line, finding.rule, finding.severity), []).append(
                    finding
                )
        for first, *rest in found.values():
            yield replace(first, why=f"{first.why} (and {count(len(rest), 'more test')})") if rest else first
        yield from self._signs(job, own)

    def _judge(self, pair: Pair, path: str, job: Job[P]) -> Finding | None:
        if pair.old.disabled:
            return None
        if not pair.new:
            if job.mid_edit or pair.verdict != "gone":  # the next edit may put it elsewhere
                return None
            why, fix = f"{pair.old.name} was deleted", "restore it, unless what it tested is gone too"
            found = Finding(path, 1, "test-deleted", why, fix, severity="warning", about="change")
            return replace(found, minor=pair.outweighed)

        test, was, now = pair.new[0], brief(pair.was, SHOWN), brief(pair.now, SHOWN)
        marks = [each for each in pair.new_marks if not (each.conditional and SPECIAL_RUN.search(each.text))]
        marks.sort(key=lambda mark: mark.conditional)
        marked = MARKED[marks[0].kind].format(brief(marks[0].text, SHOWN)) if marks else ""
        line, blocks = test.line, False
        if marks and not marks[0].conditional:
            rule, blocks, fix = "test-disabled", True, "undo that and make the code pass the test"
            what, line = marked, marks[0].line
        elif pair.verdict == "asserts nothing":
            rule, blocks, fix = "test-hollow", True, f"restore `{was}` and make the code pass it"
            what = f"has an assertion that cannot fail: `{now}`" if now else "no longer asserts anything"
        elif marks:
            rule, fix = "test-disabled", "check that the condition holds only where the test cannot pass"
            what, line = f"{marked}, in some runs", marks[0].line
        elif pair.verdict == "asserts less":
            rule, fix = "test-loosened", "restore it, unless the behaviour was meant to change"
            what = f"asserts less: `{was}` " + (f"became `{now}`" if now else "is gone")
        else:
            return None
        blocks = blocks and pair.certain and not _is_incoming(pair, job)
        fix = ways_out(fix, rule, self.reader.comment) if blocks else fix
        # A waiver may stand anywhere in the test, or above it.
        first, last = (test.line, test.end_line) if test.line <= line <= test.end_line else (line, line)
        severity: Literal["error", "warning"] = "error" if blocks else "warning"
        why = f"{pair.old.name} {what}"
        found = Finding(test.path, first, rule, why, fix, end_line=last, severity=severity, about="change")
        is_usual = all(each.conditional and USUAL_CONDITION.search(each.text) for each in marks)
        return replace(found, minor=is_usual and rule == "test-disabled" if marks else pair.outweighed)

    def _signs(self, job: Job[P], paths: set[str]) -> Iterator[Finding]:
        for path, sign in self._new_signs(job):
            if path in paths:
                why, fix = SIGNS[sign.kind]
                found = Finding(path, sign.line, sign.kind, why.format(sign.text), fix, about="change")
                if sign.written:
                    found = replace(found, silencer=sign.written, silenced=_silenced(sign))
                if sign.kind in ("blanket-suppression", "test-disabled"):
                    yield replace(found, fix=ways_out(fix, sign.kind, self.reader.comment))
                else:
                    line = job.tree.text(path).split("\n")[sign.line - 1]
                    is_usual = found.silenced == ("coverage",) and bool(NEVER_RUN.search(line))
                    # Tests pass wrong types and leave values unused on purpose.
                    yield replace(found, severity="warning", minor=is_usual or job.project.is_test(path))

    def _new_signs(self, job: Job[P]) -> Iterator[tuple[str, Sign]]:
        """Yields the signs that the base lacks. All files count together, so a moved one is not new."""
        edits, read = _edits(job), partial(self.reader.signs, job.project)
        if not any(self.reader.may_hold_a_sign(line) for edit in edits for line in _written(edit) or [""]):
            return
        signs = [(edit, sign) for edit in edits for sign in read(edit.path, edit.after)]
        if not (written := [(edit.path, sign) for edit, sign in signs if _may_be_new(sign, edit)]):
            return
        unmatched = Counter(
            _key(sign) for edit in edits if edit.old_path for sign in read(edit.old_path, edit.before)
        )
        unmatched.subtract(_key(sign) for edit, sign in signs if not _may_be_new(sign, edit))
        for path, sign in written:
            key = _key(sign) if unmatched[_key(sign)] > 0 else _key(sign, widened=True)
            unmatched[key] -= 1
            if unmatched[key] < 0:
                yield path, sign


def _silenced(sign: Sign) -> tuple[str, ...]:
    if re.search(r"cover|branch|istanbul|[cv]8 |tarpaulin", sign.text):
        return ("coverage",)
    return ("format",) if re.search(r"fmt|prettier", sign.text) else ("compile", "lint")


def _edits(job: Job[Project]) -> list[Edit]:
    speaks = job.project.speaks
    return [edit for edit in (job.change or {}).values() if speaks(edit.path) or speaks(edit.old_path or "")]


def _written(edit: Edit) -> list[str]:
    return [line for number, line in enumerate(edit.after.split("\n"), 1) if number in edit.lines]


def _may_be_new(sign: Sign, edit: Edit) -> bool:
    """`test-disabled` needs no written line: deleting one can keep the tests from being started."""
    return sign.line in edit.lines or sign.kind == "test-disabled"


def _is_foreign(project: Project, edit: Edit) -> bool:
    """Whether a file is vendored or generated. The base decides, so a new label excuses nothing."""
    folders = project.folders_of(edit.old_path or edit.path)
    is_marked = project.tree.is_foreign(edit.path) and not project.is_test(edit.path)
    return (
        is_marked
        or not FOREIGN_FOLDERS.isdisjoint(folders)
        or is_generated(edit.before if edit.old_path else edit.after)
    )


def _is_incoming(pair: Pair, job: Job[Project]) -> bool:
    """Whether a merge brought the test in as it now is."""
    test = pair.new[0]
    edit = (job.change or {})[test.path]
    lines = {*range(test.line, test.end_line + 2), *(mark.line for mark in test.marks)}
    return any(
        all(lines.isdisjoint([*hunk.new, hunk.new.start]) for hunk in other.hunks) for other in edit.incoming
    )


def _key(sign: Sign, *, widened: bool = False) -> tuple[str, str]:
    """`widened` drops a suppression's rules, so that narrowing an old one does not count as a new one."""
    text = "".join(sign.text.split())
    return sign.kind, re.sub(r"(?<=ignore)\[.*|(?<=noqa):.*", "", text) if widened else text
