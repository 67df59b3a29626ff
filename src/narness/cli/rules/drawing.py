"""Rules, as text."""

from collections.abc import Iterator
from typing import Any

from narness.rules.card import Card
from narness.rules.learning import Decision
from narness.system.display import count

RELATIONS = {"contradiction": "may contradict", "duplicate": "says the same as", "similar": "is like"}


def card(shown: Card) -> list[str]:
    rows = [("rule", shown["text"])]
    if amends := shown["amends"]:
        rows.append((f"{amends['action']}s", f"{amends['rule']}: {shown['replaces'] or 'which is gone'}"))
    rows += [("scope", ", ".join(shown["applies_to"]) or "all files"), ("reason", shown["reason"])]
    rows.append(("pinned", "yes" * shown["pinned"]))
    rows += [("evidence", f'"{quote}"') for quote in shown["evidence"]]
    if check := shown["check"]:
        rows += [(key, check[key]) for key in ("language", "pattern", "command", "regex", "bad", "good")]
    for change in shown["changes"]:
        rows += [
            ("changes", change["field"]),
            ("  from", change["old"] or "none"),
            ("  to", change["new"] or "none"),
        ]
    if finds := shown["finds"]:
        today = finds["error"] or f"{count(finds['count'], 'finding')}; only new code will be held to it"
        rows += [("today", today), *(("", place) for place in finds["places"])]
    rows.append(("owners", ", ".join(shown["owners"])))
    by = f", from {shown['proposed_by']}" if shown["proposed_by"] else ""
    # With the bar no line starts with `::`, which would have to be escaped for CI runners.
    lines = [f"  {label:<10}{text}".replace("\n", "\n" + " " * 10 + "| ") for label, text in rows if text]
    return [f"{shown['id']} ({shown['status']}{by})", *lines, *warnings(shown)]


def warnings(shown: Card) -> Iterator[str]:
    if shown["refused"]:
        yield f"  refused: {shown['refused']}"
    if shown["flagged"] and not shown["anyway"]:
        yield f"  flagged: {shown['flagged']}, so approving it takes --anyway"
    if shown["outdated"]:
        yield f"  `{shown['amends']['rule']}` has changed since this was proposed, so it cannot be approved"
    for glob in shown.get("idle_globs", ()):
        yield f"  no file matches `{glob}` today" + ": give each glob an --applies-to of its own" * (
            "," in glob
        )
    for other in shown["related"]:
        yield f"  it {RELATIONS[other['relation']]} `{other['id']}` ({other['status']}): {other['text']}"


def workspace(linked: dict[str, Any] | None) -> Iterator[str]:
    if linked:
        revision = f"{'pinned to' if linked['pinned'] else 'at'} revision {linked['revision']}"
        state = (
            "which refuses the token"
            if linked["denied"]
            else "not synced"
            if linked["revision"] is None
            else revision
        )
        yield "linked to {name} at {url} as {member} ({role}), {state}".format(state=state, **linked)


def learning(decision: Decision) -> str:
    return f"learning is {'on' if decision.on else 'off'}, by {decision.source}"
