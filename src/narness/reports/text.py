"""The report for a terminal, a log or an agent."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from narness.gate.report import Report, Result
from narness.model.finding import Finding
from narness.reports import wording
from narness.system.display import count, printable, some

RED, GREEN, YELLOW, DIM = "1;31", "1;32", "1;33", "2"


@dataclass(frozen=True)
class Block:
    """Lines that belong together: a finding, say."""

    head: str
    body: tuple[str, ...] = ()
    style: str = ""

    def text(self, colour: bool = False) -> str:
        head, *body = (printable(part).replace("\n", "\n    ") for part in (self.head, *self.body))
        painted = f"\x1b[{self.style}m{head}\x1b[0m" if colour and self.style else head
        return "\n  ".join([painted, *body]) + "\n"


def render(report: Report, *, colour: bool = False) -> str:
    style = (
        RED
        if report.verdict != "pass"
        else GREEN
        if _checked_anything(report) and not report.unchecked
        else YELLOW
    )
    blocks = [
        *_findings(report),
        *_errors(report),
        *_gaps(report),
        *_skips(report),
        *_remarks(report),
        Block(verdict_line(report), style=style),
    ]
    return "".join(block.text(colour) for block in blocks)


def for_agent(
    report: Report, limit: int, save: Callable[[str], Path | None], known: Container[str] = ()
) -> str:
    """What an agent can act on, gravest first, in at most `limit` characters.

    If that is not all of it, `save` is given the whole report, and returns where it put it.
    A finding whose `name` is `known` has just been shown, and gets one line.
    """
    findings = list(_findings(report, known))
    findings.sort(key=lambda block: (block.style != RED, not block.body))
    grave = [block for block in findings if block.style == RED]
    blocks = [*grave, *_errors(report), *findings[len(grave) :], *_gaps(report), *_remarks(report)]
    entries = [block.text() for block in blocks]
    verdict = Block(verdict_line(report, skips=False)).text()
    if sum(map(len, entries)) + len(verdict) <= limit:
        return "".join([*entries, verdict])

    saved = save(render(report))
    where = f"the whole report is in {saved}" if saved else "`narness check` shows the whole report"

    def ending(hidden: int) -> str:
        return Block(f"{hidden:,} more not shown: {where}" if hidden else where).text() + verdict

    room = limit - len(ending(len(entries)))
    shown = []
    for entry in entries:
        room -= len(entry)
        if room < 0:
            break
        shown.append(entry)
    if blocks and not shown:
        # A finding that is too long by itself still says where it is and how to fix it.
        shown = _abridged(blocks[0], limit - len(ending(len(entries))))
    return ("".join(shown) + ending(len(entries) - len(shown)))[:limit]


def name(finding: Finding) -> str:
    """The same while its line shifts."""
    return f"{finding.path} {finding.rule} {finding.why}"


def status_line(result: Result) -> str:
    """One line of progress, with no newline."""
    status = "could not check" if result.status == "error" else result.status
    time = "cached" if result.cached else f"{result.seconds:.2f} s"
    outcome = status if result.status == "skipped" else f"{status}, {time}"
    return printable(f"{wording.label(result)}: {outcome}".replace("\n", " "))


def verdict_line(report: Report, *, skips: bool = True) -> str:
    """As in "failed: 1 new finding (compile); 37 existing not shown; 0.21 s"."""

    def having(status: str) -> list[Result]:
        return [result for result in report.results if result.status == status]

    def named(results: list[Result]) -> str:
        return ", ".join(dict.fromkeys(result.checkpoint for result in results))

    severities = [finding.severity for _, finding in wording.errors_first(report)]
    failed, errors, skipped = having("failed"), having("error"), having("skipped")
    existing = sum(result.existing for result in report.results)
    waived = sum(result.waived for result in report.results)
    noun = "new finding" if report.base else "finding"
    parts = [
        failed and f"failed: {count(severities.count('error'), noun)} ({named(failed)})",
        errors and f"could not check: {named(errors)}",
        report.strict and report.unchecked and not (failed or errors) and "could not check everything",
        not _checked_anything(report)
        and report.verdict == "pass"
        and ("nothing is left to check" if report.fixed else "nothing was checked"),
        report.verdict == "pass" and having("passed") and f"passed: {count(len(having('passed')), 'check')}",
        "warning" in severities and count(severities.count("warning"), "warning"),
        report.unchecked and f"{len({each.path for each in report.unchecked}):,} unchecked",
        skips and skipped and f"{len(skipped):,} skipped",
        existing and f"{existing:,} existing not shown",
        waived and f"{waived:,} waived",
        f"{report.seconds:.2f} s",
    ]
    return printable("; ".join(str(part) for part in parts if part).replace("\n", " "))


def _checked_anything(report: Report) -> bool:
    return any(result.status in ("passed", "failed") for result in report.results)


def _findings(report: Report, known: Container[str] = ()) -> Iterator[Block]:
    for (result, finding), *others in _by_fault(report):
        if finding.about == "test":
            more = f" (and {len(others):,} more on this line)" if others else ""
        else:
            more = "".join(f" (also {other.checkpoint} {echo.rule})" for other, echo in others)
        head = f"{wording.place(finding)} {result.checkpoint} {finding.rule}{more}"
        body: tuple[str, ...] = (f"why: {finding.why}", f"fix: {finding.fix}")
        if name(finding) in known:
            head, body = f"{head} (still there)", ()
        yield (
            Block(head, body, RED)
            if finding.severity == "error"
            else Block(f"{head} (warning)", body, YELLOW)
        )


def _by_fault(report: Report) -> Iterable[list[tuple[Result, Finding]]]:
    """A fault can fail a test for each of its parameters, or have two tools ask for one fix in one place."""
    alike: dict[object, list[tuple[Result, Finding]]] = {}
    repeats: Counter[object] = Counter()
    for result, finding in wording.errors_first(report):
        key: object = (finding.path, finding.line, finding.rule)
        if finding.about != "test":
            remedy = (wording.place(finding), finding.fix)
            repeats[remedy, result.checkpoint] += 1  # one checkpoint's findings are each a fault of their own
            key = (remedy, repeats[remedy, result.checkpoint])
        alike.setdefault(key, []).append((result, finding))
    return alike.values()


def _errors(report: Report) -> Iterator[Block]:
    for result in report.results:
        if result.status == "error":
            yield Block(f"{wording.label(result)} could not check", (f"why: {wording.reason(result)}",), RED)


def _gaps(report: Report) -> Iterator[Block]:
    for files, gap in wording.gaps(report.unchecked):
        yield Block(
            f"unchecked ({gap.checkpoint}): {files}",
            (f"why: {gap.reason}",),
            RED if report.strict else YELLOW,
        )


def _skips(report: Report) -> Iterator[Block]:
    labels: dict[str, list[str]] = {}
    for result in report.results:
        if result.status == "skipped":
            labels.setdefault(wording.reason(result), []).append(wording.label(result))
    for reason, skipped in labels.items():
        yield Block(f"skipped {some(skipped, 4)}: {reason}", style=DIM)


def _remarks(report: Report) -> Iterator[Block]:
    for waiver in report.waivers:
        yield Block(f"{waiver.path}:{waiver.line} {wording.waived(waiver)}", style=YELLOW)
    for path in report.fixed:
        yield Block(f"formatted {path}")
    for result in report.results:
        if result.reason and result.status in ("passed", "failed"):
            yield Block(f"note: {wording.label(result)}: {result.reason}", style=DIM)
    for note in report.notes:
        yield Block(f"note: {note}", style=DIM)


def _abridged(block: Block, room: int) -> list[str]:
    """The block with its lines halved until it fits, if it ever does."""
    width = room
    while width >= 20:
        head, *body = (part[:width] + "..." * (len(part) > width) for part in (block.head, *block.body))
        if len(entry := replace(block, head=head, body=tuple(body)).text()) <= room:
            return [entry]
        width //= 2
    return []
