"""From a rule to its entry in the catalogue. A file can be written by hand, so it is vetted again here."""

from dataclasses import asdict

from narness.rules import likeness, wording
from narness.rules.entry import Entry
from narness.rules.model import Rule
from narness.system import globs
from narness.system.errors import Error


def of(rule: Rule) -> Entry | None:
    """None for a rule that is not in force. Raises Error for one that may not be."""
    if not rule.in_force:
        return None
    if why := wording.refusal(rule):
        raise Error(f"the rule `{rule.id}` is refused: {why}")
    if not rule.anyway and (words := wording.weakening(rule.text)):
        raise Error(f"the rule `{rule.id}` weakens verification (`{words}`), and was not approved --anyway")
    invariant, guard = rule.invariant(), rule.guard()
    return Entry(
        rule.id,
        rule.version,
        rule.text,
        rule.pinned,
        " ".join(sorted(likeness.words(rule.text))),
        list(rule.applies_to),
        globs.compiled(rule.applies_to),
        asdict(invariant) if invariant else None,
        asdict(guard) if guard else None,
    )
