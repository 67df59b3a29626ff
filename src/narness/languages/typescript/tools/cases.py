"""From the reporters' entries to test cases."""

import os
import re
import shlex
from collections import Counter
from typing import Any

from narness.api import Job, Output, TestCase, count, shortened
from narness.languages.typescript.project import TypeScriptProject

FRAME = re.compile(r"^\s*at (?:async )?(?:.*? \()?(?:file://)?(.+?):(\d+):\d+\)?$", re.M)
COLOUR = re.compile(r"\x1b\[[\d;]*m")
SPECIAL = re.compile(r"[\\^$.*+?()[\]{}|]")
COMPARED = re.compile(r"^(?:[-+] |(?:expected|actual|received): )(.*)", re.M | re.I)
UNHANDLED = "(unhandled error)"


def read_cases(job: Job[TypeScriptProject], tool: str, report: Any, output: Output) -> list[TestCase]:
    entries = [entry for entry in report["cases"] if entry["outcome"] != "unfinished"]
    for error in report["unhandled"]:
        if not error.get("file"):
            raise output.failure(f"met an error outside any test ({shortened(error['message'])})")
        entries.append({**error, "titles": [], "outcome": "failed", "label": UNHANDLED})
    if unfinished := sum(entry["outcome"] == "unfinished" for entry in report["cases"]):
        raise output.failure(f"ended with {count(unfinished, 'test')} still to run")
    seen: Counter[str] = Counter()
    return [_case(job, tool, entry, seen) for entry in sorted(entries, key=lambda entry: entry["file"])]


def _case(job: Job[TypeScriptProject], tool: str, entry: dict[str, Any], seen: Counter[str]) -> TestCase:
    path, name = job.path(entry["file"]), "::".join(entry["titles"])
    label = "::".join(filter(None, [entry.get("group"), job.argument(path), name, entry.get("label")]))
    seen[label] += 1
    identity = label if seen[label] == 1 else f"{label} ({seen[label]})"
    if entry["outcome"] in ("passed", "skipped"):
        return TestCase(identity, path, name, entry["outcome"])
    frames = _own_frames(job, entry.get("stack") or "")
    line = next((line for file, line in frames if file == path), entry.get("line") or 1)
    message = _legible(entry.get("message") or "it gave no message").replace(f"{job.tree.root}/", "")
    if frames and frames[0][0] != path:
        first, _, rest = message.partition("\n")
        message = f"{first} (at {frames[0][0]}:{frames[0][1]})\n{rest}"
    command = _rerun(job, tool, path, entry["titles"])
    return TestCase(identity, path, name, entry["outcome"], line, shortened(message), command)


def _legible(message: str) -> str:
    """Without colour codes, unless values that were compared differ in nothing else."""
    values = set(COMPARED.findall(message))
    if len({COLOUR.sub("", value) for value in values}) < len(values):
        return message.replace("\x1b", "\\x1b")
    return COLOUR.sub("", message)


def _own_frames(job: Job[TypeScriptProject], stack: str) -> list[tuple[str, int]]:
    """Innermost first."""
    frames = [(job.path(file), int(line)) for file, line in FRAME.findall(COLOUR.sub("", stack))]
    return [
        (file, line)
        for file, line in frames
        if not os.path.isabs(file) and "node_modules/" not in file and job.tree.exists(file)
    ]


def _rerun(job: Job[TypeScriptProject], tool: str, path: str, titles: list[str]) -> str:
    """As it would be typed at the root of the work tree."""
    if job.tree.main and job.project.needs_snapshot(job.tree, job.project.root):
        return shlex.join(["narness", "check", "--only", "test", job.project.root])  # it lends the packages
    home, root, call = job.tree.home, job.project.suite.host.root, job.project.suite.call(tool)
    program = os.path.relpath(job.tool, home / root) if job.tool.is_relative_to(home) else str(job.tool)
    only = ["-t", SPECIAL.sub(r"\\\g<0>", " ".join(titles))] if titles else []
    variables = "".join(f"{name}={shlex.quote(value)} " for name, value in call.env.items())
    command = variables + shlex.join([program, *call.args, os.path.relpath(path, root), *only])
    return command if root == "." else f"cd {shlex.quote(root)} && {command}"
