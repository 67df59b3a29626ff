"""A person's decisions. A built-in guard denies these to agents."""

from argparse import Namespace

from narness.cli import terminal
from narness.cli.parser import Actions, Said
from narness.cli.rules import drawing
from narness.rules import card, corrections, learning
from narness.rules.actions import RuleActions
from narness.rules.model import Rule
from narness.workspace.rule_actions import rule_actions_for


def register(actions: Actions) -> None:
    actions.add("send", send, "send a draft for review, as a pending file").add_argument("id", metavar="ID")
    for name, act, summary in (
        ("approve", approve, "put a proposal in force"),
        ("reject", reject, "turn a proposal down"),
        ("retire", retire, "end a rule; if you are no owner, ask for that"),
    ):
        parser = actions.add(name, act, summary)
        parser.add_argument("id", metavar="ID")
        parser.add_argument("--reason", default="", required=act is reject, help="the proposer sees it")
        if act is approve:
            parser.add_argument("--anyway", action="store_true", help="although it weakens verification")
    actions.add("dismiss", dismiss, "drop a draft, and mute its topic").add_argument("id", metavar="ID")
    parser = actions.add("learning", choose, "choose whether narness notices your corrections here")
    parser.add_argument("choice", choices=("on", "off"))


def send(args: Namespace) -> Said:
    return _shared(args, rule_actions_for(args.root).send(args.id))


def approve(args: Namespace) -> Said:
    return _shared(args, current_rule_actions(args).approve(args.id, args.reason, anyway=args.anyway))


def reject(args: Namespace) -> Said:
    return _shared(args, current_rule_actions(args).reject(args.id, args.reason))


def retire(args: Namespace) -> Said:
    return _shared(args, rule_actions_for(args.root).retire(args.id, args.reason))


def dismiss(args: Namespace) -> Said:
    rule = rule_actions_for(args.root).dismiss(args.id)
    return Said(
        rule.record(), [f"dismissed: {rule.id}. Its topic is muted for {corrections.MUTED_DAYS} days."]
    )


def choose(args: Namespace) -> Said:
    learning.choose(str(args.root), args.choice == "on")
    decision = learning.decide(str(args.root))
    overruled = ["your choice is saved, but that comes before it"] * (decision.source != learning.CHOICE)
    return Said({"learning": decision._asdict()}, [drawing.learning(decision), *overruled])


def current_rule_actions(args: Namespace) -> RuleActions:
    rule_actions = rule_actions_for(args.root)
    terminal.warn(filter(None, [rule_actions.refresh()]))
    return rule_actions


def _shared(args: Namespace, rule: Rule) -> Said:
    rule_actions = rule_actions_for(args.root)
    line = f"{rule.status}: {rule.id}. {rule_actions.next_step(rule)}".rstrip()
    if rule.status == "pending" and (named := rule_actions.owners_of(rule)):
        line += f" The decision is with {', '.join(named)}."
    shown = card.brief(rule, rule_actions.rules())
    return Said(shown, [line, *(drawing.warnings(shown) if rule.is_open or rule.in_force else ())])
