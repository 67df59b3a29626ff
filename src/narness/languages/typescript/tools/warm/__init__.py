"""tsc, eslint and prettier, kept running. The modules beside this one are the side that Node runs."""

import json
import os
import threading
from pathlib import Path
from typing import Any

from narness.api import Job
from narness.languages.typescript import NODE_MODULES
from narness.languages.typescript.project import TypeScriptProject

SERVER = Path(__file__).with_name("server.cjs")
SUPPRESSIONS = "eslint-suppressions.json"
OWN_SETTINGS = "only its command takes the `--config` that a script gives it"


def refusal(job: Job[TypeScriptProject]) -> str | None:
    """Why the job's tool is not kept, as far as that shows without starting it."""
    project, tool = job.project, job.tool.name
    if tool == "eslint":
        if (project.folder / SUPPRESSIONS).exists():
            return f"only its command applies {SUPPRESSIONS}"
        return (
            None if project.version_of(tool) >= (8, 57) else "it takes eslint 8.57 or later in node_modules"
        )
    if tool == "prettier":
        return None if project.version_of(tool)[:1] == (3,) else "it takes prettier 3 in node_modules"
    is_kept = tool == "tsc" and project.version_of("typescript")[:1] in ((5,), (6,))
    return None if is_kept else "only the tsc of TypeScript 5 or 6 can be kept running"


def ask(job: Job[TypeScriptProject], **question: object) -> Any:
    """Put a question to the job's tool. None means that only the command can answer it."""
    if refusal(job):
        return None
    for _ in range(2):
        if not (server := job.warm(lambda: NodeServer(job))):
            break
        reply = server.exchange(question)
        if not reply.get("stale"):
            return reply.get("answer")
        server.close()
    return None


class NodeServer:
    def __init__(self, job: Job[TypeScriptProject]) -> None:
        # Started through the project's own launcher, it gets the command's Node, variables and package.
        options = (
            f"{os.environ.get('NODE_OPTIONS', '')} --require {json.dumps(str(SERVER), ensure_ascii=False)}"
        )
        env = {"NODE_OPTIONS": options.strip(), "NARNESS_SERVE": "1", "PWD": str(job.project.folder)}
        self._child = job.start(job.tool, "--version", env=env)
        self.why_cold: str | None = None
        self._lock = threading.Lock()
        self._awaits_reply = False
        installed = job.project.installed_packages()
        places = {*(each.resolve() for each in installed), *(each.parent.resolve() for each in installed)}
        packages = [str(each) for each in places if NODE_MODULES in each.parts]
        self._send({"tool": job.tool.name, "root": str(job.tree.root), "packages": packages})

    def exchange(self, question: object) -> dict[str, Any]:
        with self._lock:
            if self._awaits_reply:  # an earlier exchange broke off
                return {"stale": True}
            self._awaits_reply = True
            self._send(question)
            reply: dict[str, Any] = json.loads(self._child.read_line())
            self._awaits_reply = False
            self.why_cold = reply.get("why")
            return reply

    def close(self) -> None:
        self._child.close()

    def _send(self, message: object) -> None:
        self._child.write(f"{json.dumps(message)}\n".encode())
