"""Claude Code's events, sent to `narness hook`, and commands that answer in JSON."""

import json
from dataclasses import dataclass

from support import Repo


@dataclass
class Heard:
    code: int
    agent: str
    person: str
    specific: dict


@dataclass
class Agent:
    repo: Repo
    session: str = "one"
    env: dict | None = None

    def send(self, event, **fields):
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.repo.root), **fields}
        done = self.repo.narness("hook", "--host", "claude", stdin=json.dumps(payload), env=self.env)
        said = json.loads(done.stdout or "{}")
        specific = said.get("hookSpecificOutput", {})
        to_agent, to_person = (done.stderr, "") if done.returncode == 2 else ("", done.stderr)
        context, notice = specific.get("additionalContext", ""), said.get("systemMessage", "")
        return Heard(done.returncode, to_agent + context, to_person + notice, specific)

    def start(self, source="startup", **fields):
        return self.send("SessionStart", source=source, **fields)

    def prompt(self, text, **fields):
        return self.send("UserPromptSubmit", prompt=text, **fields)

    def shell(self, command):
        return self.send("PreToolUse", tool_name="Bash", tool_input={"command": command})

    def read(self, path, **fields):
        given = {"file_path": str(self.repo.root / path)}
        return self.send("PostToolUse", tool_name="Read", tool_input=given, **fields)

    def write(self, path, text):
        given = {"file_path": str(self.repo.write({path: text}).root / path)}
        return self.send("PostToolUse", tool_name="Write", tool_input=given)


def answer(repo, *args, **options):
    """What a command that must succeed says in JSON."""
    done = repo.narness(*args, "--format", "json", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def refusal(repo, *args, **options):
    """Why a command that must fail did."""
    done = repo.narness(*args, **options)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stdout + done.stderr
    return done.stdout + done.stderr
