"""What a gate that passes still has to tell: the person at a stop, and the agent at an edit."""

from collections.abc import Iterator, Sequence

from narness.gate.report import Report
from narness.gate.waivers import APPROVAL
from narness.reports import items
from narness.reports.items import Item
from narness.system.display import clipped, printable, some

MOST_LINES = 10
LINE_CHARACTERS = 320
ORDER = ("pending", "waived", "loosened", "warned", "unchecked")


def for_person(report: Report, told: list[str]) -> str:
    """Empty if there is nothing new. `told` has the keys of what was said before, and gains the rest."""
    news = _new(items.to_notice(report), told)
    lines = _capped([*_lines(news)], "`narness session` shows")
    if any(each.kind == "pending" for each in news):
        lines.append(f"To accept a waiver, {APPROVAL}.")
    return printable("".join(f"{line}\n" for line in lines))


def for_agent(report: Report, told: list[str]) -> str:
    """Warnings that it can still act on, and once for each reason, that it must check a file itself."""
    found = list(items.of(report))
    warnings = _new([each for each in found if each.kind in ("loosened", "warned")], told)
    lines = [f"{_line(each)}\n  fix: {each.fix}" for each in warnings]
    for gap in (each for each in found if each.kind == "unchecked"):
        reason = gap.text.partition("; ")[0]
        if _new([gap._replace(path="", rule="", text=reason)], told):
            lines.append(f"{gap.path} is unchecked, so check it yourself: {reason}")
    if not lines:
        return ""
    return printable(
        "\n".join(["narness, without blocking:", *_capped(lines, "`narness check --fast` shows")])
    )


def _new(found: Sequence[Item], told: list[str]) -> list[Item]:
    known = set(told)
    news = {each.key: each for each in found if each.key not in known}
    told += news
    return sorted(news.values(), key=lambda each: ORDER.index(each.kind))


def _lines(news: Sequence[Item]) -> Iterator[str]:
    gaps: dict[str, list[str]] = {}
    for each in news:
        if each.kind == "unchecked":
            gaps.setdefault(each.text, []).append(each.path)
        else:
            yield _line(each)
    for reason, paths in gaps.items():
        yield f"unchecked: {some(paths)}: {clipped(reason, LINE_CHARACTERS)}"


def _line(item: Item) -> str:
    rule = "" if item.kind in ("pending", "waived") else f" {item.rule}:"
    return f"{item.place}{rule} {clipped(item.text, LINE_CHARACTERS)}"


def _capped(lines: list[str], way: str) -> list[str]:
    hidden = len(lines) - MOST_LINES
    return lines if hidden <= 0 else [*lines[:MOST_LINES], f"{way} {hidden:,} more."]
