"""Problems in the output of a program whose format is not known."""

import re
from collections.abc import Callable, Iterator, Sequence

from narness.formats.lines import read_located
from narness.formats.records import Problem

Resolver = Callable[[str], str | None]  # gives the path of the file that a word names, if it names one

COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
MENTION = re.compile(
    r"""([^\s"'`:,()\[\]<>]+)["'`]?(?:(?::|\(|,? line )(\d+)(?:(?::|,|, column )(\d+))?\)?)?"""
)
UNDER_A_NAME = re.compile(r"\s+(\d+):(\d+)\s+(\S.*)")  # as ESLint and yamllint print
POINTS_BACK = re.compile(r"\s*(-->|┌─|in\b)")  # as rustc, ruff and PyYAML print, below the message
MOST_LINES = 6


def read_free_text(text: str, resolve: Resolver) -> tuple[list[Problem], list[str]]:
    """What names a file, with line 0 where it names no line; and the lines that are left."""
    lines = COLOUR.sub("", text).splitlines()
    places = [_place(line, resolve) for line in lines]
    found, used = [], set()
    for index, place in enumerate(places):
        if not place or index in used:
            continue
        used.add(index)
        below = list(_paragraph(lines, places, index + 1))
        if rows := [(n, row) for n in below if not place.line and (row := UNDER_A_NAME.fullmatch(lines[n]))]:
            found += [
                Problem(place.path, int(row[1]), int(row[2]), " ".join(row[3].split())) for _, row in rows
            ]
            used.update(n for n, _ in rows)
        elif POINTS_BACK.match(lines[index]) and index and not places[index - 1]:
            found.append(place._replace(message=lines[index - 1].strip()))
            used.add(index - 1)
        elif place.line and len(re.findall(r"\w+", place.message)) < 2 and lines[index].endswith(":"):
            found.append(place._replace(message="\n".join(lines[n] for n in below[:MOST_LINES])))
            used.update(below)
        else:
            found.append(place)
    return found, [line.strip() for index, line in enumerate(lines) if line.strip() and index not in used]


def _place(line: str, resolve: Resolver) -> Problem | None:
    for located in read_located(line):  # its path may hold spaces
        if path := resolve(located.path):
            return located._replace(path=path)
    if path := resolve(line.partition(":")[0].strip()):
        number = re.search(r"\bline (\d+)", line)
        return Problem(path, int(number[1]) if number else 0, 1, line.partition(":")[2].strip())
    mentions = [(path, each) for each in MENTION.finditer(line) if (path := resolve(each[1].rstrip(".")))]
    for path, each in sorted(mentions, key=lambda mention: not mention[1][2]):
        rest = f"{line[: each.start()]}{line[each.end() :]}".strip(" :") if each[2] else line.strip()
        return Problem(path, int(each[2] or 0), int(each[3] or 1), rest)
    return None


def _paragraph(lines: Sequence[str], places: Sequence[Problem | None], start: int) -> Iterator[int]:
    for index in range(start, len(lines)):
        if not lines[index].strip() or (places[index] and not UNDER_A_NAME.fullmatch(lines[index])):
            return
        yield index
