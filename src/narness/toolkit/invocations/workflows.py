"""The commands of task files that are written in YAML."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any

from narness.model.project import join
from narness.toolkit.invocations.script import ROOT, UNKNOWN, Invocation, read_script

OTHER_SYSTEM = re.compile(r"windows|macos", re.I)
GITHUB_EXPRESSION = r"\$\{\{(.*?)\}\}"
TASK_TEMPLATE = r"\{\{(.*?)\}\}"


def github(path: str, text: str) -> Iterator[Invocation]:
    workflow = _load(text)
    for job in map(_table, _table(workflow.get("jobs")).values()):
        if OTHER_SYSTEM.match(str(job.get("runs-on"))):
            continue
        for step in map(_table, _list(job.get("steps"))):
            variables = _variables(workflow.get("env"), job.get("env"), step.get("env"))
            known = {f"env.{name}": value for name, value in variables.items()} | {"github.workspace": ROOT}
            variables = {name: _filled(value, GITHUB_EXPRESSION, known) for name, value in variables.items()}
            places = [step, *(_table(_table(each.get("defaults")).get("run")) for each in (job, workflow))]
            folder = next((str(each[key]) for each in places if (key := "working-directory") in each), ".")
            script = _filled(str(step.get("run", "")), GITHUB_EXPRESSION, known)
            yield from read_script(path, script, variables, join(".", folder), has_services="services" in job)


def gitlab(path: str, text: str) -> Iterator[Invocation]:
    pipeline = _load(text)
    for job in map(_table, pipeline.values()):
        lines = [*_list(job.get("before_script")), *_list(job.get("script"))]
        variables = _variables(pipeline.get("variables"), job.get("variables"))
        has_services = any("services" in each for each in (job, pipeline, _table(pipeline.get("default"))))
        yield from read_script(path, "\n".join(map(str, lines)), variables, ".", has_services=has_services)


def taskfile(path: str, text: str) -> Iterator[Invocation]:
    file = _load(text)
    for each in _table(file.get("tasks")).values():
        task = each if isinstance(each, dict) else {"cmds": each}
        known = {f".{name}": value for name, value in _variables(file.get("vars"), task.get("vars")).items()}
        variables = _variables(file.get("env"), task.get("env"))
        variables = {name: _filled(value, TASK_TEMPLATE, known) for name, value in variables.items()}
        folder = join(posixpath.dirname(path), str(task.get("dir", ".")))
        for command in _list(task.get("cmds") or task.get("cmd")):
            script = str(command.get("cmd", "") if isinstance(command, dict) else command)
            script = _filled(script, TASK_TEMPLATE, {".CLI_ARGS": "", **known})
            yield from read_script(path, script, variables, folder)


def _load(text: str) -> dict[str, Any]:
    import yaml

    # Every value stays the text that a shell would get.
    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    try:
        return _table(yaml.load(text, loader))
    except yaml.YAMLError:  # whatever runs the file says what is wrong with it
        return {}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _variables(*tables: object) -> dict[str, str]:
    merged = {name: value for table in tables for name, value in _table(table).items()}
    return {name: value if isinstance(value, str) else UNKNOWN for name, value in merged.items()}


def _filled(template: str, placeholder: str, known: Mapping[str, str]) -> str:
    return re.sub(placeholder, lambda found: known.get(found[1].strip(), UNKNOWN), template)
