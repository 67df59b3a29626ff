"""narness, set up in a project and run on each trial."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from project import Project
from trials import Trial
from verdicts import RIGHT, UNCHECKED, WRONG, judge


@dataclass(frozen=True)
class Outcome:
    trial: str
    verdict: str
    reason: str
    report: str


def _said(done: subprocess.CompletedProcess[str]) -> str:
    return f"exit {done.returncode}\n{done.stderr}\n{done.stdout}"


def _through_hook(project: Project, narness: Path, trial: Trial) -> Outcome:
    """Make the edit as an agent does. The hook must neither block it nor rewrite it against the commands."""
    session = {"session_id": uuid4().hex, "cwd": str(project.root)}

    def send(**event: object) -> subprocess.CompletedProcess[str]:
        return project.run(str(narness), "hook", "--host", "claude", stdin=json.dumps(session | event))

    [path] = trial.files
    send(hook_event_name="SessionStart", source="startup")
    project.write(trial.files)
    edited = {"file_path": str(project.root / path)}
    done = send(hook_event_name="PostToolUse", tool_name="Edit", tool_input=edited)
    left, report = {path: project.read(path)}, f"{_said(done)}\n{project.git('diff')}"
    name = f"{trial.name} in the hook"
    if done.returncode == 2:
        return Outcome(name, WRONG, f"blocked: {done.stderr}", report)
    for command in project.commands:
        if project.fails(command, project.head, left):
            return Outcome(name, WRONG, f"rewrote {path}, and now `{command.line}` fails", report)
    if done.returncode:
        return Outcome(name, WRONG if "Traceback" in done.stderr else UNCHECKED, done.stderr, report)
    return Outcome(name, RIGHT, "passed", report)


def _at_commit(project: Project, narness: Path, trial: Trial) -> Outcome:
    project.git("add", "--all")
    change = project.git("diff", "--cached", "--stat" if trial.commit else "--patch")
    # Advisories come from a service, and change from day to day.
    done = project.run(str(narness), "check", "--moment", "commit", "--skip", "audit", "--format", "json")
    report = f"{change}\n\n{_said(done)}"
    try:
        return Outcome(trial.name, *judge(trial, json.loads(done.stdout)), report)
    except json.JSONDecodeError:
        return Outcome(trial.name, WRONG, f"no report: {done.stderr}", report)


def _stage(project: Project, commit: str, adopted: str) -> None:
    """Leave the commit's change uncommitted on its parent, with the files that init added on both sides."""
    added = project.git("diff", "--name-only", "--diff-filter=A", project.head, adopted).splitlines()

    def with_narness(old: str) -> str:
        project.check_out(old)
        if added:
            project.git("checkout", adopted, "--", *added)
        return project.commit("Adopt narness")

    base = with_narness(f"{commit}^")
    with_narness(commit)
    project.git("reset", "--quiet", "--soft", base)


def outcomes(project: Project, narness: Path, trials: list[Trial]) -> Iterator[Outcome]:
    """Run init, commit what it wrote, and judge each trial. The first trial is the harmless edit."""
    project.check_out(project.head)
    done = project.run(str(narness), "init", "--yes", "--agent", "claude")
    try:
        yield Outcome("init", WRONG if done.returncode else RIGHT, f"exit {done.returncode}", _said(done))
        adopted = project.commit("Adopt narness")
        yield _through_hook(project, narness, trials[0])
        for trial in trials:
            if trial.commit:
                _stage(project, trial.commit, adopted)
            else:
                project.check_out(adopted)
                project.write(trial.files)
            yield _at_commit(project, narness, trial)
    finally:
        project.run(str(narness), "warm", "stop")
        project.run(str(narness), "init", "--uninstall", "--yes")  # also what it wrote to ignored files
