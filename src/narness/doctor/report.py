"""The diagnoses, for a person or for a program."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

from narness.doctor.diagnosis import Diagnosis
from narness.gate import overview
from narness.system.display import count, printable, some

VERSION = 1


def healthy(found: Sequence[Diagnosis]) -> bool:
    return all(each.status != "problem" for each in found)


def as_json(found: Sequence[Diagnosis], rows: Sequence[overview.Row]) -> str:
    verdict = "pass" if healthy(found) else "fail"
    results, code = list(map(asdict, found)), list(map(asdict, rows))
    return json.dumps({"version": VERSION, "verdict": verdict, "results": results, "code": code}) + "\n"


def as_text(found: Sequence[Diagnosis], rows: Sequence[overview.Row]) -> str:
    """What needs attention comes last, where a terminal leaves it in view."""
    found = list(_folded(found))
    fine = [each for each in found if each.status in ("ok", "note")]
    warnings = [each for each in found if each.status == "warning"]
    problems = [each for each in found if each.status == "problem"]
    lines = [f"{each.status:<4} {_inset(each.where)}: {_inset(each.why)}" for each in fine]
    lines += ["", *map(printable, overview.as_table(rows)), ""] if rows else []
    for each in (*warnings, *problems):
        lines.append(f"{each.status}: {_inset(each.where)} {each.rule}")
        lines += [f"  why: {_inset(each.why)}", f"  fix: {_inset(each.fix or '')}"]
    tally = f"{count(len(problems), 'problem')}, {count(len(warnings), 'warning')}"
    return "\n".join([*lines, f"{'failed' if problems else 'passed'}: {tally}", ""])


def _folded(found: Sequence[Diagnosis]) -> Iterator[Diagnosis]:
    """One row for all the projects of which the same is true."""
    alike: dict[Diagnosis, list[Diagnosis]] = {}
    for each in found:
        alike.setdefault(_of_any_project(each), []).append(each)
    for common, group in alike.items():
        roots = [each.project for each in group if each.project]
        if len(roots) < 2:
            yield from group
        else:
            yield replace(common, where=f"{common.where}{some(roots)})")


def _of_any_project(diagnosis: Diagnosis) -> Diagnosis:
    if not (root := diagnosis.project):
        return diagnosis
    why = diagnosis.why.replace(f" {root}/", " its ")
    return replace(diagnosis, where=diagnosis.where.removesuffix(f"{root})"), why=why, project=None)


def _inset(text: str) -> str:
    """So that no line of somebody else's text passes for one of doctor's own."""
    return printable(text).strip().replace("\n", "\n       | ")
