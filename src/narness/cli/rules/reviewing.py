"""`narness rules review`: each proposal's card, and a key for each thing that can be done with it."""

import sys
from argparse import Namespace

from narness.cli import terminal
from narness.cli.parser import Actions, Said
from narness.cli.rules import deciding, drawing, proposing
from narness.rules import card
from narness.rules.actions import RuleActions
from narness.rules.card import Card
from narness.system.errors import Error

ONWARD = "A person decides with `narness rules send|approve|reject|dismiss ID`, or here on a terminal."
KEYS = {
    "send": ("s", "send for review"),
    "approve": ("a", "approve now"),
    "reject": ("r", "reject"),
    "edit": ("e", "edit"),
    "remember": ("m", "save as memory"),
    "dismiss": ("n", "not a rule"),
}


def register(actions: Actions) -> None:
    parser = actions.add("review", review, "go through the proposals; without a terminal, only show them")
    parser.add_argument("ids", nargs="*", metavar="ID")


def review(args: Namespace) -> Said:
    rule_actions = deciding.current_rule_actions(args)
    waiting = [rule_actions.find(id) for id in args.ids] or [
        rule for rule in rule_actions.rules() if rule.is_open
    ]
    if args.format == "json" or not terminal.is_attended() or not waiting:
        cards = [card.full(rule_actions, rule) for rule in waiting]
        lines = [line for each in cards for line in (*drawing.card(each), "")]
        return Said({"proposals": cards}, [*lines, ONWARD] if lines else ["no proposal is waiting"])
    for rule in waiting:
        if not _review_one(rule_actions, rule.id):
            break
    return Said({}, [])


def _review_one(rule_actions: RuleActions, id: str) -> bool:
    """False if the person has had enough."""
    while True:
        shown = card.full(rule_actions, rule_actions.find(id))
        terminal.show(["", *drawing.card(shown), ""])
        offered = {KEYS[action][0]: action for action in shown["actions"]}
        menu = "  ".join("[{}] {}".format(*KEYS[action]) for action in shown["actions"])
        key = terminal.ask(f"{menu}  [Enter] later  [q] quit: ", otherwise="q").lower()
        if key in ("", "q"):
            return not key
        try:
            if key in offered and (said := _act(rule_actions, offered[key], shown)):
                terminal.show(said.lines)
                return True
        except Error as error:
            terminal.show([f"narness: {error}"], sys.stderr)


def _act(rule_actions: RuleActions, action: str, shown: Card) -> Said | None:
    """None if the card is to be shown again."""
    args = Namespace(root=rule_actions.root, id=shown["id"], draft=shown["id"], reason="", anyway=False)
    if action == "edit":
        text = terminal.ask("wording (Enter keeps it): ") or shown["text"]
        scope = (
            terminal.ask("scope, as globs (Enter keeps it, * is all files): ").split() or shown["applies_to"]
        )
        reason = terminal.ask("reason (Enter keeps it): ") or shown["reason"]
        rule_actions.reword(
            args.id, {"text": text, "applies_to": [] if scope == ["*"] else scope, "reason": reason}
        )
        return None
    if action == "reject":
        args.reason = terminal.ask("reason, which the proposer will see: ")
    if action == "approve" and shown["flagged"]:
        args.anyway = terminal.agrees("It weakens verification. Approve it anyway?")
    acts = {"send": deciding.send, "approve": deciding.approve, "reject": deciding.reject}
    return {**acts, "remember": proposing.remember, "dismiss": deciding.dismiss}[action](args)
