"""Problems that are printed one to a line."""

import re

from narness.formats.records import Problem

GNU = re.compile(r"^(.+?):(\d+):(?:(\d+):)?[ \t]*(.*)$", re.M)
LEVEL = re.compile(r"(?:(fatal error|error|warning|note|info|style): *)?(.*)", re.I)
RULE = re.compile(r" +\[([\w@./=-]+)\]$|^([A-Z]+\d+):? +")
TSC = re.compile(
    r"^\s*(\S.*?)\((\d+),(\d+)(?:,\d+,\d+)?\): *(error|warning) +(\w+) *: *(.*(?:\n  +[^\s(]+ .*)*)", re.M
)
GROUPS = ("path", "line", "column", "level", "rule", "message")


def read_matches(regex: str, text: str) -> list[Problem]:
    """Each match of a regex whose named groups are among `GROUPS`."""
    found = []
    for match in re.finditer(regex, text, re.M):
        path, line, column, level, rule, message = (match.groupdict().get(name) or "" for name in GROUPS)
        numbers = [max(int(each), 1) if each.isdecimal() else 1 for each in (line, column)]
        found.append(Problem(path, numbers[0], numbers[1], " ".join(message.split()), rule, level or "error"))
    return found


def read_located(text: str) -> list[Problem]:
    """`path:line[:column]: message`, with the message as it stands."""
    return [
        Problem(path, int(line), int(column or 1), said.strip())
        for path, line, column, said in GNU.findall(text)
    ]


def read_gnu(text: str) -> list[Problem]:
    """The same, with a level before the message, and a rule before it or in brackets after it."""
    found = []
    for each in read_located(text):
        level, message = LEVEL.findall(each.message)[0]
        rule = "".join(next(iter(RULE.findall(message)), ()))
        if rule or level.lower() != "note":  # a compiler's note explains the problem before it
            found.append(each._replace(message=RULE.sub("", message, 1), rule=rule, level=level or "error"))
    return found


def read_tsc(text: str) -> list[Problem]:
    """`path(line,column): error CODE: message`, as tsc and MSBuild print."""
    return [
        Problem(path, int(line), int(column), message.strip(), rule, level)
        for path, line, column, level, rule, message in TSC.findall(text)
    ]
