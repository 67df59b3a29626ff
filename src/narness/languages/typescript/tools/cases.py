"""From the reporters' entries to test cases."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import unquote

from narness.api import Job, Output, TestCase, count, shortened
from narness.languages.typescript.project import TypeScriptProject
from narness.languages.typescript.script import Step

FRAME = re.compile(r"^\s*at (?:async )?(?:.*? \()?(?:file://)?(.+?):(\d+):\d+\)?$", re.M)
COLOUR = re.compile(r"\x1b\[[\d;]*m")
SPECIAL = re.compile(r"[\\^$.*+?()[\]{}|]")
COMPARED = re.compile(r"^(?:[-+] |(?:expected|actual|received): )(.*)", re.M | re.I)
UNHANDLED = "(unhandled error)"

Rerun = Callable[[str, Sequence[str]], str]  # from a test's file and titles to the command that runs it


def read_cases(job: Job[TypeScriptProject], report: Any, output: Output, rerun: Rerun) -> list[TestCase]:
    entries = [entry for entry in report["cases"] if entry["outcome"] != "unfinished"]
    for error in report["unhandled"]:
        if not error.get("file"):
            raise output.failure(f"met an error outside any test ({shortened(error['message'])})")
        entries.append({**error, "titles": [], "outcome": "failed", "label": UNHANDLED})
    if unfinished := sum(entry["outcome"] == "unfinished" for entry in report["cases"]):
        raise output.failure(f"ended with {count(unfinished, 'test')} still to run")
    if output.code and all(entry["outcome"] in ("passed", "skipped") for entry in entries):
        raise output.failure(f"exited {output.code}, though no test failed")
    seen: Counter[str] = Counter()
    return [_case(job, entry, seen, rerun) for entry in sorted(entries, key=lambda entry: entry["file"])]


def _case(job: Job[TypeScriptProject], entry: dict[str, Any], seen: Counter[str], rerun: Rerun) -> TestCase:
    path, name = job.path(entry["file"]), "::".join(entry["titles"])
    label = "::".join(filter(None, [entry.get("group"), job.argument(path), name, entry.get("label")]))
    seen[label] += 1
    identity = label if seen[label] == 1 else f"{label} ({seen[label]})"
    if entry["outcome"] in ("passed", "skipped"):
        return TestCase(identity, path, name, entry["outcome"])
    frames = own_frames(job, entry.get("stack") or "")
    line = next((line for file, line in frames if file == path), entry.get("line") or 1)
    message = _legible(entry.get("message") or "it gave no message").replace(f"{job.tree.root}/", "")
    if frames and frames[0][0] != path:
        first, _, rest = message.partition("\n")
        message = f"{first} (at {frames[0][0]}:{frames[0][1]})\n{rest}"
    command = rerun(path, entry["titles"])
    return TestCase(identity, path, name, entry["outcome"], line, shortened(message), command)


def _legible(message: str) -> str:
    """Without colour codes, unless values that were compared differ in nothing else."""
    values = set(COMPARED.findall(message))
    if len({COLOUR.sub("", value) for value in values}) < len(values):
        return message.replace("\x1b", "\\x1b")
    return COLOUR.sub("", message)


def own_frames(job: Job[TypeScriptProject], stack: str) -> list[tuple[str, int]]:
    """Innermost first."""
    frames = [(job.path(unquote(file)), int(line)) for file, line in FRAME.findall(COLOUR.sub("", stack))]
    return [
        (file, line)
        for file, line in frames
        if not os.path.isabs(file) and "node_modules/" not in file and job.tree.exists(file)
    ]


def typed_at_root(job: Job[TypeScriptProject], step: Step) -> str:
    """A command of the project, as it would be typed at the root of the work tree."""
    if job.tree.main and job.project.needs_snapshot(job.tree, job.project.root):
        return shlex.join(["narness", "check", "--only", "test", job.project.root])  # it links the packages
    home, root = job.tree.home, job.project.suite.host.root
    found = None if "/" in step.words[0] else job.project.find_tool(step.words[0])
    is_installed = found and "node_modules" in found.parts and found.is_relative_to(home)
    program = os.path.relpath(str(found), home / root) if is_installed else step.words[0]
    variables = "".join(f"{name}={shlex.quote(value)} " for name, value in step.env.items())
    command = variables + step.typed([program, *step.words[1:]])
    return command if root == "." else f"cd {shlex.quote(root)} && {command}"
