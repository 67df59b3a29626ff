"""Why a JSON, YAML or TOML text does not parse. A message never quotes a line, which may hold a secret."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from narness.api import MEND_SYNTAX

# The files whose readers take comments and trailing commas.
LENIENT_JSON = (
    r"\.jsonc$|(^|/)\.(vscode|devcontainer|zed|cursor|gemini|vim|rush)[^/]*/|(^|/)common/config/"
    r"|(^|/)([tj]sconfigs?|typescript-config)/(?!package)|(^|[/.])[tj]sconfig[^/]*$|(^|/)\.[\w.-]*rc[\w.-]*$"
    r"|(^|/)\.?(devcontainer[\w-]*|biome|deno|turbo|nx|project|rush|lerna|tslint|typedoc|tsdoc|api-extractor"
    r"|cspell|cSpell|dprint|knip|renovate|pyrightconfig|wrangler|angular|babel\.config|markdownlint|opencode"
    r"|appsettings[\w.]*|launchSettings|global|omnisharp|firebase|database\.rules|coc-settings|keybindings"
    r"|[\w-]*language-configuration|[\w-]*color-theme|eslintrc[\w.-]*|mocharc)\.json$"
)
# Helm, Jinja, ERB and their like: a line that is a statement, and a value within a line.
STATEMENT = (
    r"(?m)^[ \t]*(?:\{\{|\{#|<%|\[%|<#|#(?:if|foreach)\(|%\{)|\{%.*%\}|\{\{-|\A---\n(?:.*\n)*?---\n(?=[\[{])"
)
VALUE = r"(?<!\$)\{\{.*?\}\}+|<%.*?%>|\$\{[^{}\n]+\}|@[\w.-]+@|%[\w.()-]+%"
TOML_PART = r'''(?s)"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#[^\n]*|.'''


class Fault(NamedTuple):
    language: str
    why: str
    line: int
    column: int
    fix: str = MEND_SYNTAX
    is_dialect: bool = False  # some readers take it


def fault_in(path: str, text: str) -> Fault | None:
    """None too for a template, which is not meant to parse until it is filled in."""
    parse: Callable[[str], Fault | None] = _toml if path.endswith(".toml") else _yaml
    if path.endswith((".json", ".jsonc")):
        parse = _jsonc if re.search(LENIENT_JSON, path) else _json
    try:
        fault = parse(text)
        if not fault or path.startswith(".github/workflows/"):
            return fault
        return None if re.search(STATEMENT, text) or not parse(re.sub(VALUE, "0", text)) else fault
    except (RecursionError, ValueError):  # a limit of Python's, on depth or on digits
        return None


def _jsonc(text: str) -> Fault | None:
    from narness.api import parse_jsonc

    try:
        parse_jsonc(text)
    except json.JSONDecodeError as error:
        return Fault("JSON", error.msg.removesuffix(" at"), error.lineno, error.colno)
    return None


def _json(text: str) -> Fault | None:
    try:
        json.loads((text.strip() and text) or "{}")
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and not any(map(_jsonc, text.split("\n"))):
            return None  # one value on each line
        fault = Fault("JSON", error.msg.removesuffix(" at"), error.lineno, error.colno)
        if beyond_comments := _jsonc(text):
            return beyond_comments
        if text.startswith(("//", "/*"), error.pos):
            fix = "remove the comments, or name the file `.jsonc` if its reader takes them"
            return fault._replace(why="it has a comment", fix=fix, is_dialect=True)
        return fault._replace(why="a comma follows the last item", fix="remove that comma")
    return None


def _yaml(text: str) -> Fault | None:
    """Only the events are read, so any tag and any number of documents will do."""
    import yaml

    anchors = set()
    text = re.sub(r"\A%YAML:.*", "", text)  # as OpenCV writes it
    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            anchor = getattr(event, "anchor", None)
            if isinstance(event, yaml.AliasEvent) and anchor not in anchors:
                why, fix = "no anchor above has this alias's name", "define the anchor, or quote the value"
                return Fault("YAML", why, *_place(event.start_mark), fix, True)
            anchors.add(anchor)
    except yaml.MarkedYAMLError as error:
        line, column = _place(error.problem_mark)
        fix = "mend the indentation here, quote a value that holds `: `, or close what is open above it"
        why = ", ".join(filter(None, [error.context, error.problem]))
        return Fault("YAML", why, min(line, text.rstrip("\n").count("\n") + 1), column, fix)
    except yaml.YAMLError:
        return Fault("YAML", "it has a control character", 1, 1, "remove or escape the character", True)
    return None


def _place(mark: Any) -> tuple[int, int]:
    return (mark.line + 1, mark.column + 1) if mark else (1, 1)


def _toml(text: str) -> Fault | None:
    import tomllib

    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        try:
            tomllib.loads(_as_toml_1_0(text))
        except tomllib.TOMLDecodeError:
            why, _, place = str(error).rpartition(" (at ")
            line, column = map(int, re.findall(r"\d+", place) or (text.rstrip("\n").count("\n") + 1, 1))
            return Fault("TOML", why, line, column)
    return None


def _as_toml_1_0(text: str) -> str:
    """TOML 1.1 has more escapes, times without seconds, and inline tables of several lines."""
    parts: list[str] = []
    depth = 0
    for part in re.findall(TOML_PART, text):
        depth += (part == "{") - (part == "}")
        if part == "}" and parts[-1:] == [","]:
            parts.pop()
        if not (depth > 0 and (part.isspace() or part[0] == "#")):
            parts.append(re.sub(r"(\\\\)|\\(?:e|x[\da-fA-F]{2})", r"\1", part))
    return re.sub(r"(?<![\d:+-])(\d\d:\d\d)(?![\d:])", r"\1:00", "".join(parts))
