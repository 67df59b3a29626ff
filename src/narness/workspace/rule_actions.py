"""Acting on rules in a linked clone: new proposals go to the workspace, and its rules are decided there."""

from dataclasses import replace
from pathlib import Path

from narness.rules import lifecycle, link, receipts, storage
from narness.rules.actions import RuleActions, Wording
from narness.rules.model import Rule
from narness.system.errors import Error
from narness.workspace import sync
from narness.workspace.connection import Connection
from narness.workspace.outbox import Outbox


def rule_actions_for(root: Path) -> RuleActions:
    return LinkedRuleActions(root) if link.state(root).read() else RuleActions(root)


class LinkedRuleActions(RuleActions):
    """Rules that are in the repository, and amendments to them, still go through git."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.link, self.outbox, self.pulled = link.state(root).read(), Outbox(root), storage.pulled(root)

    def refresh(self) -> str | None:
        try:
            sync.run(self.root)
        except Error as error:
            return f"this is the workspace as of the last sync: {error}"
        self.link = link.state(self.root).read()
        return None

    def rules(self) -> list[Rule]:
        return super().rules() + self.outbox.rules()

    def find(self, id: str) -> Rule:
        if self.shared.file(id).exists() or self.drafts.file(id).exists():
            return super().find(id)
        queued = (rule for rule in self.outbox.rules() if rule.id == id)
        return self.pulled.get(id) or next(queued, None) or super().find(id)

    def may_decide(self, rule: Rule) -> bool:
        return (
            super().may_decide(rule) if self._is_in_git(rule) else self.link["workspace"]["role"] == "owner"
        )

    def owners_of(self, rule: Rule) -> list[str]:
        is_in_git = self._is_in_git(rule)
        return super().owners_of(rule) if is_in_git else [f"the owners of {self.link['workspace']['name']}"]

    def next_step(self, rule: Rule) -> str:
        if any(each.id == rule.id for each in self.outbox.rules()):
            when = "once you link with a valid token" if self.link["denied"] else "with the next sync"
            return f"It is queued, and goes to the workspace {when}."
        return super().next_step(rule)

    def propose(self, given: Wording) -> tuple[Rule, bool]:
        rule, is_duplicate = super().propose(given)
        if is_duplicate and self.pulled.file(rule.id).exists():
            self.outbox.repeat(rule.id)
        return rule, is_duplicate

    def reword(self, id: str, given: Wording) -> Rule:
        if (rule := self.find(id)).status != "draft" and not self._is_in_git(rule):
            raise Error(f"`{id}` is with the workspace: an owner can reject it, and you can propose it anew")
        return super().reword(id, given)

    def send(self, id: str) -> Rule:
        if self._is_in_git(rule := self.find(id)):
            return super().send(id)
        lifecycle.expect_open(rule)
        if rule.status != "draft":
            return rule
        lifecycle.vet(rule)
        with storage.locked(self.root):
            item = self.outbox.add(queued := replace(self._draft(id), status="pending"))
            self._discard(rule)
        self.refresh()  # offline, it waits
        if self.drafts.get(id):
            raise Error("; ".join(receipts.news(self.root)))
        return self.pulled.get(self.outbox.awaited().get(item["key"], id)) or queued

    def approve(self, id: str, reason: str = "", *, anyway: bool = False) -> Rule:
        if self._is_in_git(rule := self.find(id)):
            return super().approve(id, reason, anyway=anyway)
        if not self.may_decide(rule):
            raise Error(f"only {self.owners_of(rule)[0]} may approve. `narness rules send {id}` asks them")
        lifecycle.expect_unflagged(rule, anyway=anyway)
        return self._decide(self.send(id), "proposals", "approve", reason=reason, anyway=anyway)

    def reject(self, id: str, reason: str) -> Rule:
        if (rule := self.find(id)).status == "draft" or self._is_in_git(rule):
            return super().reject(id, reason)
        return self._decide(rule, "proposals", "reject", reason=reason)

    def retire(self, id: str, reason: str = "") -> Rule:
        if self._is_in_git(rule := self.find(id)) or not self.may_decide(rule):
            return super().retire(id, reason)
        return self._decide(rule, "team-rules", "retire", reason=reason)

    def _decide(self, rule: Rule, collection: str, action: str, **verdict: object) -> Rule:
        if rule in self.outbox.rules():
            raise Error(f"`{rule.id}` is still queued: run `narness rules sync`, and then {action} it")
        server = Connection(self.link["url"], self.link["token"])
        table = server.call(
            "POST", f"/{collection}/{rule.id}/{action}", {"expected_version": rule.version, **verdict}
        )
        self.outbox.settle(rule.id)
        self.refresh()  # if this fails, the decision still stands
        return Rule.from_table(table)

    def _is_in_git(self, rule: Rule) -> bool:
        return self.shared.file(rule.subject).exists()

    def _is_taken(self, id: str) -> bool:
        is_queued = any(rule.id == id for rule in self.outbox.rules())
        return super()._is_taken(id) or self.pulled.file(id).exists() or is_queued
