"""The reference of rules."""

from narness.manual import markdown
from narness.reports import glossary

OPENING = """\
Every finding names a rule. This page lists the rules that narness itself reports. `narness explain RULE`
adds an example and the ways out, and also explains your project's own invariants and guards. Any other
rule, such as `F401` or a security advisory's id, comes from the tool that narness ran, and that tool's
manual explains it."""
ELSEWHERE = "`narness explain` knows these too. No waiver applies to them."


def page() -> str:
    blocks, elsewhere = [], []
    for source, entries in glossary.by_source(glossary.built_in()).items():
        title, rows = glossary.title(source), [(f"`{each.rule}`", each.means) for each in entries]
        if source in glossary.OUTSIDE_THE_GATE:
            elsewhere.append((title, ", ".join(rule for rule, _ in rows)))
        else:
            blocks += [f"## {title}", markdown.table(("Rule", "Meaning"), rows)]
    blocks += ["## Outside the gate", ELSEWHERE, markdown.table(("From", "Rules"), elsewhere)]
    return markdown.page("Rules in findings", OPENING, *blocks)
