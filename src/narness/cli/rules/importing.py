"""Proposals from what people said before: previewed, and sent only when a person confirms."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from narness.cli import terminal
from narness.cli.parser import Actions, Said, positive
from narness.rules import corrections, harvest
from narness.system import schema, transcripts
from narness.system.display import count
from narness.workspace.rule_actions import rule_actions_for


def register(actions: Actions) -> None:
    parser = actions.add("bootstrap", bootstrap, "find rules in your past Claude Code and Codex sessions")
    parser.add_argument("paths", nargs="*", type=Path, help="transcripts (default: this project's)")
    _add_sending(parser)
    parser = actions.add("import-reviews", import_reviews, "find rules in merged pull requests, through gh")
    parser.add_argument("--limit", type=positive, default=50, help="how many pull requests (default: 50)")
    _add_sending(parser)


def bootstrap(args: Namespace) -> Said:
    files = transcripts.find(args.paths, of=args.root, codex=True)
    return _offer(args, harvest.from_transcripts(files), count(len(files), "transcript"))


def import_reviews(args: Namespace) -> Said:
    return _offer(args, harvest.from_reviews(args.root, args.limit), "the merged pull requests")


def _add_sending(parser: ArgumentParser) -> None:
    parser.add_argument("--send", nargs="*", metavar="ID", help="send these for review; with no id, all")


def _offer(args: Namespace, heard: Iterable[harvest.Heard], source: str) -> Said:
    rule_actions = rule_actions_for(args.root)
    found = {
        rule.id: rule
        for rule in harvest.candidates(heard, rule_actions.rules(), corrections.muted(args.root))
    }
    for id in args.send or ():
        schema.expect_known(id, found, "candidate")
    lines = [
        line
        for rule in found.values()
        for line in (f"{rule.id}: {rule.text}", *(f'  "{q}"' for q in rule.evidence))
    ]
    lines.append(f"{count(len(found), 'candidate')} in {source}")
    chosen = [] if args.send is None else args.send or list(found)
    if args.send is None and args.format == "text" and terminal.is_attended():
        terminal.show(lines)
        lines, chosen = [], [id for id in found if terminal.agrees(f"Send {id} for review?")]
    proposed = [
        rule_actions.propose({"text": found[id].text, "evidence": list(found[id].evidence), "id": id})
        for id in chosen
    ]
    sent = [rule_actions.send(rule.id) for rule, is_known in proposed if not is_known]
    if sent:
        lines.append(
            f"sent for review: {', '.join(rule.id for rule in sent)}. {rule_actions.next_step(sent[-1])}"
        )
    elif found:
        lines.append("nothing was sent: --send does that")
    return Said(
        {"candidates": [rule.record() for rule in found.values()], "sent": [rule.id for rule in sent]}, lines
    )
