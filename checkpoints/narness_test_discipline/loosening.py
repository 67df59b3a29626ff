"""Rule `gate-weakened`, as a warning, for looser settings of a linter or a type checker."""

import posixpath
import re
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

from narness.api import (
    GATE_WEAKENED,
    Edit,
    Finding,
    Job,
    Project,
    Skip,
    count,
    installed_languages,
    parse_jsonc,
)
from narness_test_discipline.base import DisciplineCheck

LENIENT_KEY = re.compile(r"ignore|exclu|disable|skip|omit|(?<!dis)allow", re.IGNORECASE)
STRICT_KEY = re.compile(r"strict|select$|disallow|warn|check|report|enable|recommended|no[A-Z_]")
LENIENT_VALUES = ("allow", "off", "none", "ignore", "skip", "silent", "basic")
STRICT_VALUES = ("deny", "forbid", "error", "strict")

Setting = tuple[str, str]  # a dotted key, and one of its values


class SettingsKept(DisciplineCheck[Project]):
    tool = "settings"
    self_contained = True

    def plan(self, job: Job[Project]) -> str:
        if not (edits := _edits(job)):
            raise Skip("no tool's settings changed")
        return count(len(edits), "settings file")

    def run(self, job: Job[Project]) -> Iterator[Finding]:
        for edit, key_pattern in _edits(job):
            old, new = (_settings(edit.path, text, key_pattern) for text in (edit.before, edit.after))
            added = [f"adds {key} = {value}" for key, value in sorted(new - old) if _is_lenient(key, value)]
            dropped = [
                f"drops {key} = {value}" for key, value in sorted(old - new) if _weakens(key, value, new)
            ]
            lowered = [f"lowers {key} from {was} to {now}" for key, was, now in _lowered(old, new)]
            if changes := added + dropped + lowered:
                more = f", and {len(changes) - 3} more" if len(changes) > 3 else ""
                yield Finding(
                    edit.path,
                    min(edit.lines, default=1),
                    GATE_WEAKENED,
                    why=f"this change loosens a checker's settings: it {'; '.join(changes[:3])}{more}",
                    fix="if this silences a finding, undo it and fix the code; otherwise tell the person why",
                    severity="warning",
                    about="change",
                )


def _edits(job: Job[Project]) -> list[tuple[Edit, str]]:
    return [
        (edit, key_pattern)
        for path, edit in (job.change or {}).items()
        for language in installed_languages().values()
        for name, key_pattern in language.checker_settings.items()
        if re.fullmatch(name, posixpath.basename(path)) and not job.project.is_test(path)
    ]


def _is_lenient(key: str, value: str) -> bool:
    if value == "false":
        return bool(STRICT_KEY.search(key.rpartition(".")[2])) and not LENIENT_KEY.search(key)
    return value in LENIENT_VALUES or bool(LENIENT_KEY.search(key) and "unused" not in key)


def _weakens(key: str, value: str, remaining: set[Setting]) -> bool:
    """Whether dropping this value lost a strict setting that none of the remaining ones covers."""
    name = key.rpartition(".")[2]
    was_strict = value in STRICT_VALUES or (
        STRICT_KEY.search(name) and value not in ("false", *LENIENT_VALUES)
    )
    same_key = [new for other, new in remaining if other.rpartition(".")[2] == name]
    return bool(was_strict) and not any(
        new in ("ALL", *STRICT_VALUES) or value.startswith(new) for new in same_key
    )


def _lowered(old: set[Setting], new: set[Setting]) -> Iterator[tuple[str, str, str]]:
    for key, was in sorted(old):
        now = dict(new).get(key, "0")
        if (
            key.endswith("fail_under")
            and all(each.replace(".", "").isdecimal() for each in (was, now))
            and float(now) < float(was)
        ):
            yield key, was, now


def _settings(path: str, text: str, key_pattern: str) -> set[Setting]:
    import configparser

    import yaml

    try:
        if path.endswith(".toml"):
            table = tomllib.loads(text)
        elif path.endswith((".ini", ".cfg", ".flake8", ".coveragerc")):
            parser = configparser.RawConfigParser(strict=False)
            parser.read_string(text)
            table = {
                name: {k: re.findall(r"[^,\s]+", v) for k, v in part.items()} for name, part in parser.items()
            }
        else:
            table = parse_jsonc(text) if text.lstrip()[:1] in "{/" else yaml.safe_load(text)
    except (ValueError, configparser.Error, yaml.YAMLError):
        return set()  # the tool itself will say what is wrong
    return {(key, value) for key, value in _flattened(table, "") if re.match(key_pattern, key)}


def _flattened(node: Any, key: str) -> Iterator[Setting]:
    if isinstance(node, Mapping):
        for name, value in node.items():
            yield from _flattened(value, f"{key}.{name}".removeprefix("."))
    elif isinstance(node, list):
        for item in node:
            yield from _flattened(item, key)
    elif node is not None:
        yield key, str(node).lower() if str(node) in ("True", "False") else str(node)
