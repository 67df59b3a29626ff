"""The commands of a Makefile, a justfile or a shell script."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from narness.model.project import join
from narness.toolkit.invocations.script import ROOT, UNKNOWN, Invocation, read_script

MAKE_ASSIGNMENT = re.compile(
    r"(?:([\w%./ -]+): *)?(export +)?(?:override +)?([\w.-]+) *(:{0,2}|[?+!])= *(.*)"
)
MAKE_REFERENCE = re.compile(r"\$\$|\$\(([^()]*)\)|\$\{([^{}]*)\}")
JUST_ASSIGNMENT = re.compile(r"""(export +)?([\w-]+) *:= *(?:(["'])(.*)\3 *$)?""")
MAX_DEPTH = 8  # of variables that refer to variables
MAX_LENGTH = 10_000  # of a line, as it is expanded


def makefile(path: str, text: str) -> Iterator[Invocation]:
    folder = posixpath.dirname(path) or "."
    lines = text.replace("\\\n", " ").split("\n")
    values = {"CURDIR": join(ROOT, folder), "PWD": join(ROOT, folder), "MAKE": "make", "shell pwd": "$$PWD"}
    exported: dict[str, set[str]] = {}  # by target, or "" for all
    for line in lines:
        if found := MAKE_ASSIGNMENT.fullmatch(line.partition("#")[0].rstrip()):
            targets, export, name, operator, value = found.groups()
            if operator == "+":
                value = f"{values.get(name, '')} {value}"
            if name not in values or operator != "?":
                values[name] = UNKNOWN if operator == "!" else value
            for target in (targets or "").split() or [""] if export else ():
                exported.setdefault(target, set()).add(name)
        elif line.startswith("export "):
            exported.setdefault("", set()).update(line.split()[1:])
    target = ""
    for line in lines:
        if line.startswith("\t"):
            names = sorted({*exported.get("", ()), *exported.get(target, ())} & values.keys())
            variables = {name: _make_expanded(values[name], values) for name in names}
            yield from read_script(path, _make_expanded(line, values).lstrip("\t @+-"), variables, folder)
        elif found := re.match(r"([\w%./-]+).*:", line):
            target = found[1]


def _make_expanded(text: str, values: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        if not name or found[0] in (ROOT, UNKNOWN):
            return found[0]
        is_function = bool(re.search(r"[ :]", name))
        return values.get(name, UNKNOWN if is_function else "")

    for _ in range(MAX_DEPTH):
        text = MAKE_REFERENCE.sub(value, text)[:MAX_LENGTH]
    return text.replace("$$", "$")


def justfile(path: str, text: str) -> Iterator[Invocation]:
    lines = text.replace("\\\n", " ").split("\n")
    assignments = list(filter(None, map(JUST_ASSIGNMENT.match, lines)))
    values = {found[2]: UNKNOWN if found[4] is None else found[4] for found in assignments}
    variables = {found[2]: values[found[2]] for found in assignments if found[1]}
    for line in lines:
        if line.startswith((" ", "\t")):
            # Any other name is a recipe's parameter, which is mostly left empty.
            script = re.sub(r"\{\{(.*?)\}\}", lambda found: values.get(found[1].strip(), ""), line)
            yield from read_script(path, script.lstrip("\t @-"), variables, posixpath.dirname(path) or ".")


def shell_script(path: str, text: str) -> Iterator[Invocation]:
    """It is taken to be started in its project's folder."""
    folder = re.sub(r"/?scripts?$", "", posixpath.dirname(path)) or "."
    return read_script(path, text, {}, folder) if re.match(r"#!.*sh\b|(?!#!)", text) else iter(())
