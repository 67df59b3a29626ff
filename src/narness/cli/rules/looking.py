"""How the rules stand."""

from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any, get_args

from narness.cli import terminal
from narness.cli.parser import Actions, Said
from narness.cli.rules import drawing
from narness.rules import catalogue, entries, ladder, learning, lifecycle, link, receipts, storage
from narness.rules.model import Status
from narness.system.display import count, table
from narness.system.errors import Error
from narness.workspace.outbox import Outbox
from narness.workspace.rule_actions import rule_actions_for


def register(actions: Actions) -> None:
    parser = actions.add("list", listing, "the rules, the proposals and your memory")
    parser.add_argument("--status", choices=get_args(Status), help="only these")
    actions.add("status", status, "counts, decisions on your proposals, and whether narness learns")
    parser = actions.add("test", test, "try each rule's wording, and its check on its examples")
    parser.add_argument("ids", nargs="*", metavar="ID")
    actions.add("ladder", show_ladder, "each rule's level and use, and which to sink next")


def listing(args: Namespace) -> Said:
    rules, troubles = storage.everything(args.root)
    rules += Outbox(args.root).rules()
    rules = [
        rule for rule in rules if args.status in (None, rule.status) and (rule.is_open or not rule.amends)
    ]
    memory, more = ([], []) if args.status else storage.memory(args.root).load()
    rows = [(rule.id, rule.status + ", checked" * bool(rule.check), rule.text) for rule in rules]
    rows += [(rule.id, "memory", rule.text) for rule in memory]
    data = {"rules": [rule.record() for rule in rules], "memory": [rule.record() for rule in memory]}
    terminal.warn(f"a rule is skipped: {trouble}" for trouble in troubles + more)
    return Said({**data, "skipped": troubles + more}, table(rows) or ["no rules yet"])


def status(args: Namespace) -> Said:
    found, decision = catalogue.of_project(args.root), learning.decide(str(args.root))
    waiting = Counter(rule.status for rule in storage.everything(args.root)[0])
    memories, queued = sum(entry.is_memory for entry in found.entries), len(Outbox(args.root).items())
    counts = {"rules": len(found.entries) - memories, "pending": waiting["pending"], "queued": queued}
    counts |= {"drafts": waiting["draft"], "memory": memories}
    parts = [count(counts["rules"], "team rule"), f"{counts['pending']} pending review"]
    others = {
        "queued": f"{queued} queued",
        "drafts": count(counts["drafts"], "draft"),
        "memory": f"{memories} in memory",
    }
    parts += [text for key, text in others.items() if counts[key]]
    workspace, news = _workspace(args.root), receipts.news(args.root)
    skipped = [f"a rule is skipped: {trouble}" for trouble in found.troubles]
    return Said(
        {
            **counts,
            "learning": decision._asdict(),
            "workspace": workspace,
            "notices": news,
            "skipped": found.troubles,
        },
        [", ".join(parts), *drawing.workspace(workspace), drawing.learning(decision), *news, *skipped],
    )


def _workspace(root: Path) -> dict[str, Any] | None:
    if not (linked := link.state(root).read()):
        return None
    return {
        **{key: linked["workspace"][key] for key in ("name", "member", "role")},
        **{key: linked[key] for key in ("url", "repository", "denied")},
        "revision": linked["pulled"] and linked["pulled"]["revision"],
        "pinned": linked["pin"] is not None,
    }


def test(args: Namespace) -> Said:
    rules, failures = (
        ([rule_actions_for(args.root).find(id) for id in args.ids], [])
        if args.ids
        else storage.everything(args.root)
    )
    tried = [rule for rule in rules if rule.is_open or rule.in_force]
    for rule in tried:
        try:
            lifecycle.vet(rule)
            entries.of(rule)
        except Error as error:
            failures.append(f"{rule.id}: {error}")
    checks = sum(bool(rule.check) for rule in tried)
    verdict = (
        f"{'failed' if failures else 'passed'}: {count(len(tried), 'rule')} tried, {checks} with a check"
    )
    return Said({"tried": len(tried), "failures": failures}, [*failures, verdict], failed=bool(failures))


def show_ladder(args: Namespace) -> Said:
    rungs = ladder.rungs(args.root)
    rows = [(each.id, f"{each.level} {each.held_by}", *each[4:], each.text) for each in rungs]
    lines = table([("rule", "level", "delivered", "caught", "corrected again", ""), *rows])
    if sink := ladder.next_to_sink(rungs):
        lines.append(
            f"\nsink next: narness rules propose --edit {sink.id} --language L --pattern P --bad B --good G"
        )
    data = {"rules": [rung._asdict() for rung in rungs], "next": sink and sink.id}
    return Said(data, lines if rungs else ["no rule is in force"])
