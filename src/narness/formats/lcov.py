"""LCOV's trace files."""

from narness.formats.records import Hits


def read_lcov(text: str) -> Hits:
    hits: Hits = {}
    lines: dict[int, int] = {}
    for record in text.split("\n"):
        kind, _, value = record.strip().partition(":")
        if kind == "SF":
            lines = hits.setdefault(value, {})
        elif kind == "DA":
            number, times = (int(float(each)) for each in value.split(",")[:2])
            lines[number] = lines.get(number, 0) + times
    if not hits:
        raise ValueError("it has no `SF:` record")
    return hits
