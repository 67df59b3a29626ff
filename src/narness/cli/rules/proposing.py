"""Wording a rule or a memory."""

from argparse import ArgumentParser, Namespace
from typing import Any

from narness.cli.parser import Actions, Said
from narness.cli.rules import drawing
from narness.rules import card, memory
from narness.system.errors import Error
from narness.workspace.rule_actions import rule_actions_for

CHECK_KEYS = ("language", "pattern", "regex", "command", "bad", "good")


def register(actions: Actions) -> None:
    parser = actions.add("propose", propose, "draft a rule; nothing is shared until a person confirms")
    _add_wording(parser)
    parser.add_argument("--id", help="its name (default: made from the text)")
    parser.add_argument("--topic", help="the corrections that led to it, as narness named them")
    amending = parser.add_mutually_exclusive_group()
    amending.add_argument("--edit", metavar="ID", help="propose to change this rule")
    amending.add_argument("--retire", metavar="ID", help="propose to retire this rule")

    parser = actions.add("edit", edit, "change a proposal, which is checked again")
    parser.add_argument("proposal", metavar="ID")
    _add_wording(parser)

    parser = actions.add("remember", remember, "keep a preference or a fact, for you alone")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("text", nargs="?")
    source.add_argument("--draft", metavar="ID", help="a draft of yours, which is then no proposal")
    parser.add_argument("--applies-to", action="append", default=[], metavar="GLOB")
    parser.add_argument("--anyway", action="store_true", help="although it weakens verification")

    actions.add("forget", forget, "remove a memory").add_argument("id", metavar="ID")


def propose(args: Namespace) -> Said:
    rule_actions, given = rule_actions_for(args.root), _wording(args)
    if args.edit or args.retire:
        rule, is_known = rule_actions.amend(
            args.edit or args.retire, "edit" if args.edit else "retire", given
        )
    elif args.text is None:
        raise Error("give the rule's text, or --edit or --retire with an id")
    else:
        rule, is_known = rule_actions.propose(given)
    shown = card.brief(rule, rule_actions.rules()) | {"idle_globs": card.idle_globs(args.root, rule)}
    if is_known:
        head = f'duplicate: `{rule.id}` ({rule.status}) says that already: "{rule.text}"'
    else:
        head = f"proposed: {rule.id}. It is a draft until a person confirms it with `narness rules review`."
    return Said({**shown, "duplicate": is_known}, [head, *drawing.warnings(shown)])


def edit(args: Namespace) -> Said:
    rule_actions = rule_actions_for(args.root)
    shown = card.brief(rule_actions.reword(args.proposal, _wording(args)), rule_actions.rules())
    return Said(shown, [f"edited: {args.proposal}", *drawing.warnings(shown)])


def remember(args: Namespace) -> Said:
    if args.draft:
        kept = rule_actions_for(args.root).keep_as_memory(args.draft)
    else:
        kept = memory.remember(args.root, args.text, args.applies_to, anyway=args.anyway)
    stale = [
        f"it may contradict `{each.id}`: {each.text}" for each in memory.contradicted_by(args.root, kept)
    ]
    return Said(kept.record(), [f"remembered, for you alone: {kept.id}", *stale])


def forget(args: Namespace) -> Said:
    return Said(memory.forget(args.root, args.id).record(), [f"forgotten: {args.id}"])


def _add_wording(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("text", nargs="?", help="one line of at most 140 characters")
    add("--reason", help="why; an agent that breaks the rule is told this")
    add("--applies-to", action="append", metavar="GLOB", help="the files that it is about; repeatable")
    add("--pin", dest="pinned", action="store_true", default=None, help="deliver it before the others")
    add = parser.add_argument_group("a check, which enforces the rule in place of the prompt").add_argument
    add("--language", help="of the files to look in; a pattern needs one")
    add("--pattern", help="an ast-grep pattern, such as 'print($$$)'")
    add("--regex", help="text to forbid; with --command, it narrows that")
    add("--command", help="a shell command to deny, such as 'pip install'")
    add("--bad", metavar="CODE", help="an example on which it must fire")
    add("--good", metavar="CODE", help="one on which it must not")


def _wording(args: Namespace) -> dict[str, Any]:
    given = {key: value for key, value in vars(args).items() if value is not None}
    wording = {
        key: given[key] for key in ("id", "text", "reason", "applies_to", "pinned", "topic") if key in given
    }
    check = {key: given[key] for key in CHECK_KEYS if key in given}
    if check and not {"bad", "good"} <= check.keys():
        raise Error(
            "a check needs both --bad and --good: an example on which it fires, and one on which it does not"
        )
    return wording | ({"check": check} if check else {})
