"""One person's work on one project's rules: proposing, sending and deciding."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from narness.rules import corrections, folders, lifecycle, likeness, memory, owners, receipts, storage
from narness.rules.model import Amendment, Rule, name_for
from narness.system import files
from narness.system.errors import Error

Wording = Mapping[str, Any]  # some keys of a rule's table


class RuleActions:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.shared, self.drafts = storage.shared(root), storage.drafts(root)

    def refresh(self) -> str | None:
        """Catch up with what others have done. Returns why that failed, if it did."""
        return None

    def rules(self) -> list[Rule]:
        return storage.everything(self.root)[0]

    def find(self, id: str) -> Rule:
        if rule := self.shared.get(id) or self.drafts.get(id):
            return rule
        raise Error(f"there is no rule `{id}`: `narness rules list` shows them")

    def may_decide(self, rule: Rule) -> bool:
        return owners.includes_person(self.root, rule.subject)

    def owners_of(self, rule: Rule) -> list[str]:
        return owners.of(self.root, rule.subject)

    def next_step(self, rule: Rule) -> str:
        """What is left to do before a teammate learns of it."""
        return f"Commit {folders.SHARED}/ to share that." if self.shared.file(rule.id).exists() else ""

    def propose(self, given: Wording) -> tuple[Rule, bool]:
        """The draft, and False. For a duplicate, the rule that says it already, and True."""
        with storage.locked(self.root):
            rules, proposal = self.rules(), self._drafted(given)
            if twin := lifecycle.twin(proposal, rules):
                if twin.check or not proposal.check or twin.status == "pending":
                    return twin, True
                # The same words, now with a check: this proposes to add the check to that rule.
                if twin.status == "draft":
                    return self._save_draft(replace(twin, check=proposal.check), renamed=False), False
                proposal = self._amending(twin, "edit", given)
            if "id" in given and not proposal.amends and self._is_taken(proposal.id):
                raise Error(f"the id `{proposal.id}` is taken")
            return self._save_draft(proposal), False

    def amend(self, id: str, action: Literal["edit", "retire"], given: Wording) -> tuple[Rule, bool]:
        with storage.locked(self.root):
            rules, target = self.rules(), self.find(id)
            lifecycle.expect_in_force(target)
            proposal = self._amending(target, action, given)
            twin = lifecycle.twin(proposal, rules)
            return (
                (twin, True) if twin and twin.check == proposal.check else (self._save_draft(proposal), False)
            )

    def reword(self, id: str, given: Wording) -> Rule:
        with storage.locked(self.root):
            lifecycle.expect_open(before := self.find(id))
            rule = Rule.from_table({**before.table(), **given, "id": id})
            lifecycle.vet(rule)
            if twin := lifecycle.twin(rule, (other for other in self.rules() if other.id != id)):
                raise Error(f"that says the same as `{twin.id}`")
            (self.drafts if rule.status == "draft" else self.shared).save(rule)
            return rule

    def send(self, id: str) -> Rule:
        with storage.locked(self.root):
            lifecycle.expect_open(rule := self.find(id))
            lifecycle.vet(rule)
            return self._share(replace(rule, status="pending"))

    def approve(self, id: str, reason: str = "", *, anyway: bool = False) -> Rule:
        """Returns the rule that is now in force, or retired."""
        with storage.locked(self.root):
            proposal = self.find(id)
            target = self.shared.get(proposal.amends.rule) if proposal.amends else None
            owners.expect_owner(self.root, target.id if target else id)
            changed = lifecycle.approved(proposal, target, owners.person(self.root), reason, anyway=anyway)
            for rule in changed:
                # Nobody else awaits the fate of an amendment that was never sent.
                if not (rule.amends and proposal.status == "draft"):
                    self._share(rule)
            self._discard(proposal)
            return changed[0]

    def reject(self, id: str, reason: str) -> Rule:
        with storage.locked(self.root):
            proposal = self.find(id)
            rule = lifecycle.rejected(proposal, owners.person(self.root), reason)
            if proposal.status == "draft":  # it was never shared, so neither is its rejection
                self.drafts.save(rule)
                return rule
            owners.expect_owner(self.root, id)
            return self._share(rule)

    def retire(self, id: str, reason: str = "") -> Rule:
        """Anyone but an owner can only ask for it."""
        if not self.may_decide(self.find(id)):
            return self.send(self.amend(id, "retire", {"reason": reason})[0].id)
        with storage.locked(self.root):
            return self._share(lifecycle.retired(self.find(id), owners.person(self.root), reason))

    def keep_as_memory(self, id: str) -> Rule:
        rule = self._draft(id)
        kept = memory.remember(self.root, rule.text, rule.applies_to, anyway=True)
        self._discard(rule)
        return kept

    def dismiss(self, id: str) -> Rule:
        rule = self._draft(id)
        corrections.mute(self.root, rule.topic, likeness.words(rule.text))
        self._discard(rule)
        return rule

    def _drafted(self, given: Wording) -> Rule:
        text = re.sub(r" +", " ", given["text"].strip())
        rule = Rule.from_table({"id": name_for(text), **given, "text": text})
        topic, quotes = corrections.evidence(self.root, rule.topic, likeness.words(text))
        return replace(
            rule, topic=topic, evidence=rule.evidence or quotes, proposed_by=owners.person(self.root)
        )

    def _amending(self, target: Rule, action: Literal["edit", "retire"], given: Wording) -> Rule:
        kept = (
            ("text", "applies_to")
            if action == "retire"
            else ("text", "reason", "applies_to", "pinned", "check")
        )
        proposal = self._drafted(
            {key: value for key, value in target.table().items() if key in kept} | dict(given)
        )
        # Two clones must not give one name to different amendments.
        name = f"{action}-{target.id[:50]}-{files.digest(proposal, target.version)[:4]}"
        return replace(proposal, id=name, amends=Amendment(action, target.id, target.version))

    def _save_draft(self, proposal: Rule, *, renamed: bool = True) -> Rule:
        lifecycle.vet(proposal)
        proposal = proposal.renamed(self._is_taken) if renamed else proposal
        self.drafts.save(proposal)
        receipts.watch(self.root, proposal.id)
        return proposal

    def _is_taken(self, id: str) -> bool:
        return self.shared.file(id).exists() or self.drafts.file(id).exists()

    def _share(self, rule: Rule) -> Rule:
        self.shared.save(rule)
        receipts.confirm(self.root, rule.id, self.shared.file(rule.id).read_text("utf-8"))
        self.drafts.remove(rule.id)
        return rule

    def _draft(self, id: str) -> Rule:
        if (rule := self.find(id)).status != "draft":
            raise Error(f"`{id}` is {rule.status}, and no longer a draft of yours")
        return rule

    def _discard(self, draft: Rule) -> None:
        self.drafts.remove(draft.id)
        receipts.watch(self.root, draft.id, awaited=False)
