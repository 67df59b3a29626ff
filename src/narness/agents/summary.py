"""A session's record, as the page that a reviewer reads before the diff."""

import json
import re
import time
from collections.abc import Iterator
from textwrap import TextWrapper
from typing import Any

from narness.gate.waivers import APPROVAL
from narness.system.display import clipped, count, printable, some
from narness.system.state import Data

VERSION = 1
# The keys of the JSON, with their headings.
SECTIONS = {
    "red": "Still red",
    "errors": "Could not check",
    "pending": "Waivers that await a person",
    "waived": "Waived",
    "loosened": "Loosened",
    "warnings": "Warned of",
    "unchecked": "Unchecked",
    "silenced": "Blocked, then silenced",
    "mended": "Blocked, then mended",
    "denied": "Commands denied",
}
KINDS = {"error": "errors", "warned": "warnings"}
SCREEN_LINES, SCREEN_COLUMNS = 24, 120
MARKDOWN_LINES, MARKDOWN_COLUMNS = 40, 400


def of(record: Data) -> Data:
    """The JSON form, which is a public contract."""
    found: Data = {name: [] for name in (*SECTIONS, "blocked", "tests")}
    for root, own in record["work_trees"].items():
        for item in own["open"]:
            found[KINDS.get(item["kind"], item["kind"])].append(_public(item, root))
        for item in own["blocked"]:
            entry = {**_public(item, root), "moment": item["moment"], "times": item["times"]}
            found["blocked"].append(entry)
            if section := _section_for(item, own["open"]):
                found[section].append(entry)
        found["tests"] += ({**each, "work_tree": root} for each in own["tests"])
    times = {
        name: time.strftime("%Y-%m-%dT%H:%M:%S%z", time.localtime(record[name]))
        for name in ("started", "updated")
    }
    about = {
        "id": record["id"],
        **times,
        "work_trees": list(record["work_trees"]),
        "verdict": _verdict(record),
    }
    return {"version": VERSION, **about, **found}


def as_json(summary: Data) -> str:
    return json.dumps(summary, indent=2) + "\n"


def as_text(summary: Data) -> str:
    """An entry gets as many lines as the screen has room for."""
    head = f"Session {summary['id'][:12]}, {summary['updated'][:16].replace('T', ' ')}: {_headline(summary)}"
    for most in (3, 2, 1):
        wrapper = TextWrapper(SCREEN_COLUMNS, "  ", "    ", max_lines=most, placeholder=" ...")
        lines = [head]
        for title, entries in _sections(summary, SCREEN_LINES - 1):
            lines += [f"{title}:", *(line for each in entries for line in wrapper.wrap(printable(each)))]
        if len(lines) <= SCREEN_LINES:
            break
    return printable("\n".join(lines)) + "\n"


def as_markdown(summary: Data) -> str:
    """A tool's words stand in code spans, where they are never markup."""
    lines = [f"### narness: {_headline(summary)}"]
    for title, entries in _sections(summary, MARKDOWN_LINES):
        lines += [
            "",
            f"**{title}**",
            "",
            *(f"- {_code(clipped(each, MARKDOWN_COLUMNS))}" for each in entries),
        ]
    if summary["pending"]:
        lines += ["", f"To accept a waiver, {APPROVAL}."]
    return "\n".join(lines) + "\n"


def _public(item: Data, root: str) -> dict[str, Any]:
    return {"work_tree": root, **{name: item[name] for name in ("path", "line", "rule")}, "why": item["text"]}


def _section_for(blocked: Data, standing: list[Data]) -> str | None:
    """None for a finding that is still red, or that could not be checked again."""
    if blocked["moment"] == "command":
        return "denied"
    at_place = [each for each in standing if each["path"] == blocked["path"]]
    is_same_test = blocked["rule"].startswith("test-") and blocked["text"].partition(" ")[0]
    if any(each["kind"] == "error" for each in standing) or any(
        each["kind"] == "red"
        and (each["key"] == blocked["key"] or each["text"].partition(" ")[0] == is_same_test)
        for each in at_place
    ):
        return None
    hiding = (each for each in standing if "; it hides " in each["text"] and blocked["path"] in each["text"])
    is_silenced = any(
        blocked["rule"] == each["rule"] or f" {blocked['rule']}: " in each["text"] for each in hiding
    )
    return "silenced" if is_silenced else "mended"


def _verdict(record: Data) -> str:
    """`open` if no stop has judged the work as it now is."""
    stops = [
        own["stop"] for own in record["work_trees"].values() if own["stop"] or own["open"] or own["blocked"]
    ]
    verdicts = {"open" if not stop or stop["edited_since"] else stop["verdict"] for stop in stops}
    return next((each for each in ("fail", "error", "open", "pass") if each in verdicts), "open")


def _headline(summary: Data) -> str:
    state = {
        "pass": "the last stop passed",
        "fail": "the gate is red",
        "error": "the last stop could not be checked",
        "open": "no stop has judged the latest work",
    }
    blocks = (
        f"blocked on {count(len(summary['blocked']), 'thing')}" if summary["blocked"] else "never blocked"
    )
    return f"{state[summary['verdict']]}; {blocks}"


def _sections(summary: Data, room: int) -> Iterator[tuple[str, list[str]]]:
    """The longest sections are cut until all fit, each with its heading."""
    sections = {
        title: list(_entries(name, summary[name])) for name, title in SECTIONS.items() if summary[name]
    }
    sections["Tests"] = [_tests(each) for each in summary["tests"]] or ["none ran"]
    most = max(map(len, sections.values()))
    while most > 1 and sum(1 + min(len(entries), most) for entries in sections.values()) > room:
        most -= 1
    for title, entries in sections.items():
        yield title + (f" ({most} of {len(entries):,})" if len(entries) > most else ""), entries[:most]


def _entries(section: str, found: list[Data]) -> Iterator[str]:
    if section == "unchecked":
        for why in dict.fromkeys(each["why"] for each in found):
            yield f"{some([each['path'] for each in found if each['why'] == why])}: {why.partition('; ')[0]}"
        return
    for each in found:
        place = f"{each['path']}:{each['line']}" if each["line"] else each["path"]
        place, why = "" if place == "." else place, each["why"]
        yield (
            f"{place} {why}" if section in ("waived", "pending") else f"{place} {each['rule']}: {why}".strip()
        )


def _tests(run: Data) -> str:
    where = run["tool"] or "tests"
    where += "" if run["project"] == "." else f" in {run['project']}"
    files = f" ({some(run['files'])})" if run["files"] else ""
    return f"{where} {run['status']}{run['note'] and ': '}{' '.join(run['note'].split())}{files}"


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {printable(text)} {fence}" if "`" in text else f"`{printable(text)}`"
