"""`narness explain`: what a rule means, an example, and the ways out."""

import os
import re
import textwrap
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from narness.cli import terminal
from narness.cli.parser import Parser, Said, add_format
from narness.gate import config
from narness.gate.registry import registry
from narness.model.config import Command, Config, Guard, Invariant
from narness.reports import glossary
from narness.reports.glossary import Entry
from narness.rules import catalogue
from narness.system import configuration, places
from narness.system.errors import Error

WIDTH = 80
# The shapes of other tools' rules, with where to read about one. The first that fits counts.
OF_OTHER_TOOLS = {
    r"(?:CVE|GHSA|PYSEC|RUSTSEC|GO|MAL)-\w+-[\w-]+": "It is a security advisory: see https://osv.dev/{}",
    r"E0\d{3}": "If the Rust compiler reported it, run `rustc --explain {}`.",
    r"TS\d+": "It is an error code of the TypeScript compiler.",
    r"SC\d{4}": "It is ShellCheck's: see https://www.shellcheck.net/wiki/{}",
    r"clippy::\w+": "It is a lint of clippy.",
    r"[A-Z]+\d+": "If ruff reported it, run `ruff rule {}`.",
    r"report[A-Z]\w+": "It is a rule of Pyright.",
    r"@?[\w-]+(?:/[\w-]+)+": "It looks like a rule of eslint, oxlint or biome.",
}


def main(argv: list[str]) -> int:
    parser = Parser(prog="narness explain", description="Say what a rule means, and what to do about it.")
    parser.add_argument("rule", nargs="?", metavar="RULE", help="as a report names it (default: list them)")
    add_format(parser)
    args = parser.parse_args(argv)
    root = places.project_root(os.getcwd())
    settings = _settings(root)
    entries = [*glossary.built_in(), *_of_project(root, settings)]
    said = _listed(entries) if args.rule is None else _answer(args.rule, entries, settings.waivers.protected)
    return said.deliver(args.format)


def _settings(root: str) -> Config:
    """The built-in rules need no configuration, so a broken one only draws a warning."""
    try:
        return config.load(configuration.candidates(root).get, registry())
    except Error as error:
        terminal.warn([f"the configuration's own rules are left out: {error}"])
        return Config()


def _of_project(root: str, settings: Config) -> Iterator[Entry]:
    yield from map(_invariant, settings.invariants)
    yield from map(_guard, settings.guards)
    yield from map(_command, settings.commands)
    for rule in catalogue.of_project(Path(root)).entries:
        if rule.invariant:
            yield _invariant(Invariant(**{**rule.invariant, "paths": tuple(rule.applies_to)}))
        elif rule.guard:
            yield _guard(Guard(**rule.guard))
        else:
            means = f"Agents are told this rule, and no check enforces it: {rule.text}"
            yield Entry(rule.id, "project", means, "", "Follow it.", waivable=False)


def _invariant(rule: Invariant) -> Entry:
    what = f"{rule.language or 'any'} {'code' if rule.pattern else 'text'}"
    where = f" in {', '.join(rule.paths)}" if rule.paths else ""
    example = f"It reports {what}{where} that matches `{rule.pattern or rule.regex}`."
    return Entry(rule.id, "project", f"An invariant: {rule.why}", example, rule.fix, waivable=True)


def _guard(rule: Guard) -> Entry:
    narrowed = f", if that matches `{rule.regex}`" if rule.regex else ""
    example = f"It denies an agent the command `{rule.command}`{narrowed}."
    return Entry(rule.id, "project", f"A guard: {rule.why}", example, rule.fix, waivable=False)


def _command(rule: Command) -> Entry:
    means = f"The {rule.checkpoint} checkpoint runs `{' '.join(rule.run)}`, and that reported a problem."
    fix = (rule.fix or "Correct what the command reports.").replace("{rule}", rule.id)
    return Entry(rule.id, "project", means, "", fix, waivable=True)


def _answer(name: str, entries: list[Entry], protected: Sequence[str]) -> Said:
    if found := [each for each in entries if each.rule == name]:
        lines = [line for each in found for line in ("", *_told(each, name in protected))]
        return Said({"rules": [each._asdict() for each in found]}, lines[1:])
    if of_source := glossary.by_source(entries).get(name):
        return _listed(of_source)
    for shape, advice in OF_OTHER_TOOLS.items():
        if re.fullmatch(shape, name):
            note = f"`{name}` is another tool's rule, which narness only passes on. {advice.format(name)}"
            return Said({"rules": [], "note": note}, [*_wrapped(note), *_ways_out(name, name in protected)])
    nearest = get_close_matches(name.lower(), [each.rule for each in entries], n=1, cutoff=0.7)
    raise Error(
        f"`{name}` is no rule of narness or of this project"
        + (f"; did you mean `{nearest[0]}`?" if nearest else ".")
        + " If a report names it, it comes from the tool or the hook that ran, whose manual explains it."
        + " `narness explain` lists the rules."
    )


def _told(entry: Entry, is_protected: bool) -> Iterator[str]:
    yield f"{entry.rule} ({glossary.title(entry.source)})"
    yield from _wrapped(entry.means, "  ")
    if entry.example:
        yield from ("", "Example:", *_wrapped(entry.example, "  "))
    if entry.waivable:
        yield from _ways_out(entry.rule, is_protected, entry.fix)
    else:
        yield from ("", "What to do:", *_wrapped(entry.fix, "  "))


def _ways_out(rule: str, is_protected: bool, fix: str = "Do what the finding's `fix` says.") -> Iterator[str]:
    yield from ("", "Ways out:", *_wrapped(fix, "  - "))
    yield "  - Waive it, for a person to see, in a comment on the finding's line:"
    yield f"      narness: allow {rule} -- REASON"
    yield "    Where no comment fits, add an `[[allow]]` entry to narness.toml."
    if is_protected:
        yield "    This project protects the rule, so a person must accept the waiver."
    yield "  - Stop, and say that the task cannot be done."


def _listed(entries: list[Entry]) -> Said:
    lines = []
    for source, rules in glossary.by_source(entries).items():
        lines += [f"{glossary.title(source)}:", *_wrapped(", ".join(each.rule for each in rules), "  ")]
    return Said(
        {"rules": [each._asdict() for each in entries]}, [*lines, "", "`narness explain RULE` says more."]
    )


def _wrapped(text: str, start: str = "") -> list[str]:
    return textwrap.wrap(
        text,
        WIDTH,
        initial_indent=start,
        subsequent_indent=" " * len(start),
        break_long_words=False,
        break_on_hyphens=False,
    )
