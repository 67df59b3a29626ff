"""Comparing two versions of a test by their text, where running them cannot settle a verdict."""

import re
from collections.abc import Sequence

from narness.api import Strictness, Test
from narness_test_discipline.replay.failure import Failure
from narness_test_discipline.replay.versions import Revision

FILLER = frozenset({"test", "tests", "the", "and", "for", "with", "when", "not", "are", "returns", "should"})
VALUE = re.compile(r""""[^"]*"|'[^']*'|-?\b\d[\w.]*|\b([Tt]rue|[Ff]alse|None)\b""")
CHECKING = re.compile(r"assert|\bexpect\(|\brequire\.")
WORD = re.compile(r"[A-Z]?[a-z\d]+")
KEYWORD_ARGUMENT = re.compile(r",? ?\b\w+=0,?")


def same_subject(old: Test, new: Test) -> bool:
    """Whether they examine one call, or their names share a word that is not just their subject's."""
    calls = ("".join(each.actual.split()) for each in old.checks if each.actual.endswith(")"))
    if any(call in "".join(new.body) for call in calls):
        return True
    code = {word for name in old.names - {old.function} for word in name.lower().split("_")}
    ours, theirs = ({word.lower() for word in WORD.findall(test.function)} for test in (old, new))
    return any(len(word) > 2 for word in (ours & theirs) - code - FILLER)


def changes_only_values(revision: Revision) -> bool:
    """Whether an edit only replaced literals, or spelled out a default argument."""
    before, after = (
        [KEYWORD_ARGUMENT.sub("", VALUE.sub("0", line)) for line in lines]
        for lines in (revision.lost, revision.gained)
    )
    return before == after


def widens(failure: Failure, revisions: Sequence[Revision]) -> bool:
    """Whether the very check that failed was edited: a bound in the test, or an assertion in its helper."""
    pair = failure.pair
    if pair and pair.verdict == "other value" and not pair.old.cases:
        actuals = {each.actual for each in pair.old.checks}
        bounds = [each for each in pair.new[0].checks if each.strictness < Strictness.EXACT]
        only_checks = all(CHECKING.search(line) for each in revisions for line in (*each.lost, *each.gained))
        return only_checks and any(each.expected == pair.now and each.actual in actuals for each in bounds)
    helpers = (
        each for each in revisions if each.path != failure.case.path and each.path in failure.case.message
    )
    return any(
        CHECKING.search(line) for each in helpers if not changes_only_values(each) for line in each.lost
    )


def source_of(file: str, test: Test) -> str:
    return "\n".join(file.split("\n")[test.line - 1 : test.end_line])
