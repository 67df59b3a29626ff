"""npm has no client of Cursor, so this plays its part from descriptions of its hooks."""

import json
import re
import subprocess

from clients.drivers import PROMPT, Client, Played

LOOP_LIMIT = 5  # Cursor's default for the follow-ups of a stop hook


class Cursor(Client):
    name = "cursor"
    created = "The tool ran."

    def create(self, path, text):
        return "Write", {"file_path": str(self.repo.root / path), "content": text}

    def shell(self, command):
        return "Shell", {"command": command}

    def play(self, *turns):
        self.shown = []
        opening = [self.fire("sessionStart"), self.fire("beforeSubmitPrompt", prompt=PROMPT)]
        heard = ["\n".join(said.get("additional_context", "") for said in opening)]
        heard += [self.use(*turn) for turn in turns]
        for count in range(LOOP_LIMIT):
            if not (again := self.fire("stop", status="completed", loop_count=count).get("followup_message")):
                break
            heard.append(again)  # it is sent as the person's own message, so both read it
            self.shown.append(again)
        requests = [heard[: at + 1] for at in range(len(heard))]
        return Played(0, "\n".join(self.shown), {PROMPT: requests}, [])

    def use(self, tool, given):
        call = {"tool_name": tool, "tool_input": given}
        said = self.fire("preToolUse", **call)
        if said.get("permission") == "deny":
            self.shown.append(said.get("user_message", ""))
            return said.get("agent_message", "")
        if tool == "Shell":
            self.run(given["command"], "")
        else:
            self.repo.write({given["file_path"]: given["content"]})
        said = self.fire("postToolUse", **call, tool_output="{}")
        return f"{self.created}\n{said.get('additional_context', '')}"

    def fire(self, event, **fields):
        """What the event's hook answers. One that fails is noted only in a log, and the agent goes on."""
        payload = {
            "hook_event_name": event,
            "conversation_id": "c1",
            "generation_id": "g1",
            "cursor_version": "3.20.17",
            "workspace_roots": [str(self.repo.root)],
            **fields,
        }
        said = {}
        for hook in json.loads(self.repo.read(".cursor/hooks.json"))["hooks"].get(event, []):
            if re.search(hook.get("matcher", ""), fields.get("tool_name", "")):
                done = self.run(hook["command"], json.dumps(payload))
                assert done.returncode != 2, "Cursor would block, and give no reason"
                if done.returncode == 0:
                    said |= json.loads(done.stdout or "{}")
        return said

    def run(self, command, stdin):
        root = str(self.repo.root)
        env = {
            **self.env,
            "CURSOR_VERSION": "3.20.17",
            "CURSOR_PROJECT_DIR": root,
            "CLAUDE_PROJECT_DIR": root,
        }
        return subprocess.run(
            ["sh", "-c", command], input=stdin, cwd=root, env=env, capture_output=True, text=True, timeout=240
        )
