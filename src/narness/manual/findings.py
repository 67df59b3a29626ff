"""The reference of rules."""

from narness.manual import markdown
from narness.reports import glossary

OPENING = """\
Every finding names a rule. This page lists the rules that narness itself reports. `narness explain RULE`
adds an example and the ways out, and also explains your project's own invariants and guards. Any other
rule, such as `F401` or a security advisory's id, comes from the tool that narness ran, and that tool's
manual explains it."""


def page() -> str:
    blocks = []
    for source, entries in glossary.by_source(glossary.built_in()).items():
        rows = ((f"`{each.rule}`", each.means) for each in entries)
        blocks += [f"## {glossary.title(source)}", markdown.table(("Rule", "Meaning"), rows)]
    return markdown.page("Rules in findings", OPENING, *blocks)
