"""What a decision does to a rule, wherever rules are kept."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from narness.rules import likeness, proof, wording
from narness.rules.model import Amendment, Rule
from narness.system.errors import Error


class Conflict(Error):
    """The rule is not, or no longer, as the caller thought."""


class Flagged(Conflict):
    """Approving the rule takes `anyway`."""


Proof = Callable[[Rule], None]


def vet(rule: Rule, prove: Proof = proof.prove) -> None:
    if why := wording.refusal(rule):
        raise Error(f"the rule is refused: {why}")
    prove(rule)


def flag(rule: Rule) -> str | None:
    """Why approving a rule takes `anyway`."""
    words = None if rule.retires else wording.weakening(rule.text)
    return words and f"it weakens verification (`{words}`)"


def twin(proposal: Rule, others: Iterable[Rule]) -> Rule | None:
    """A rule in force, or an open proposal, that says the same."""
    for other in others:
        is_live = other.is_open or (other.in_force and not proposal.amends)
        same_reach = (other.amends, set(other.applies_to)) == (proposal.amends, set(proposal.applies_to))
        if is_live and same_reach and likeness.relation(other.text, proposal.text) == "duplicate":
            return other
    return None


def relatives(proposal: Rule, others: Iterable[Rule]) -> list[tuple[likeness.Relation, Rule]]:
    """What a reviewer should see beside a proposal, contradictions first."""
    own = (proposal.id, proposal.subject)
    found = [
        (relation, other)
        for other in others
        if other.id not in own and not other.amends and not proposal.retires
        if (relation := likeness.relation(proposal.text, other.text))
        and (other.in_force or other.is_open or relation == "duplicate")
    ]
    return sorted(found, key=lambda pair: pair[0])


def approved(
    proposal: Rule, target: Rule | None, by: str, reason: str, *, anyway: bool, prove: Proof = proof.prove
) -> list[Rule]:
    """The rules to store. `target` is the one that the proposal amends."""
    expect_open(proposal)
    expect_unflagged(proposal, anyway=anyway)
    decided = _decided(replace(proposal, status="approved", anyway=bool(flag(proposal))), by, reason)
    if not proposal.retires:
        vet(decided, prove)
    if not (amends := proposal.amends):
        return [decided]
    if not (target and can_amend(amends, target)):
        raise Conflict(
            f"`{amends.rule}` has changed since version {amends.version}, which `{proposal.id}` amends: "
            "reject the proposal, and make it again"
        )
    if proposal.retires:
        return [retired(target, by, reason or proposal.reason), decided]
    return [replace(decided, id=target.id, version=target.version + 1, amends=None), decided]


def can_amend(amends: Amendment, target: Rule | None) -> bool:
    """Whether the rule is still as the proposer saw it."""
    return bool(target and target.in_force and target.version == amends.version)


def rejected(proposal: Rule, by: str, reason: str) -> Rule:
    expect_open(proposal)
    if not reason.strip():
        raise Error("a rejection needs a reason, which the proposer will see")
    return _decided(replace(proposal, status="rejected"), by, reason)


def retired(rule: Rule, by: str, reason: str) -> Rule:
    expect_in_force(rule)
    return _decided(replace(rule, status="retired"), by, reason)


def expect_unflagged(rule: Rule, *, anyway: bool) -> None:
    if (why := flag(rule)) and not anyway:
        raise Flagged(f"`{rule.id}` is flagged: {why}. If that is meant, approve it with --anyway")


def expect_open(rule: Rule) -> None:
    if not rule.is_open:
        raise Conflict(f"`{rule.id}` is already {rule.status}")


def expect_in_force(rule: Rule) -> None:
    if not rule.in_force:
        raise Conflict(f"`{rule.id}` is {'a proposal' if rule.amends else rule.status}, not a rule in force")


def _decided(rule: Rule, by: str, reason: str) -> Rule:
    reason = " ".join(reason.split())
    if why := wording.refusal(Rule("reason", "-", decision=reason)):
        raise Error(f"the decision is refused: {why}")
    version = rule.version + (rule.status == "retired")
    return replace(rule, version=version, decided_by=by, decision=reason)
