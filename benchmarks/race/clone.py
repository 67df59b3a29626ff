"""A temporary clone of a project, with caches and a warm process of its own."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

NARNESS = Path(sys.executable).with_name("narness")
FAST = (NARNESS, "check", "--fast")
COLD = {"NARNESS_WARM": "0"}
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Clone:
    root: Path
    env: Mapping[str, str]
    farewells: list[Command] = field(default_factory=list)  # they stop what runs in the background

    @classmethod
    @contextmanager
    def of(cls, project: Path) -> Iterator[Self]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name).resolve()
            root = folder / "clone" / project.name
            env = {
                **{key: value for key, value in os.environ.items() if not key.startswith("CARGO_TARGET")},
                **{f"XDG_{kind}_HOME": str(folder / kind.lower()) for kind in ("CACHE", "STATE")},
                "XDG_RUNTIME_DIR": str(folder),
                "PATH": os.pathsep.join([str(root / ".venv/bin"), str(NARNESS.parent), *os.get_exec_path()]),
                "CLAUDE_PROJECT_DIR": str(root),
                "NARNESS_WARM": "1",
                "NO_COLOR": "1",
            }
            env.pop("PYTHONDONTWRITEBYTECODE", None)
            subprocess.run(["git", "clone", "-q", project, root], check=True)
            clone = cls(root, env, [(NARNESS, "warm", "stop")])
            clone._borrow_from(project)
            try:
                yield clone
            finally:
                for command in clone.farewells:
                    clone.run(command)

    def _borrow_from(self, project: Path) -> None:
        """Its environment, and ignored files such as a generated version module or Cargo.lock."""
        ignored = self.git("-C", project, "ls-files", "-zoi", "--exclude-standard", "--directory")
        for path in ignored.split("\0"):
            if (project / path).is_file() and (self.root / path).parent.is_dir():
                shutil.copy(project / path, self.root / path)
        if (project / ".venv").is_dir():
            (self.root / ".venv").symlink_to(project / ".venv")
        (self.root / ".git/info/exclude").write_text("/.venv\n/target\n.dmypy.json\n")

    def run(
        self, command: Command, stdin: str = "", env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=self.root,
            env={**self.env, **(env or {})},
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def ask(self, *command: str | Path) -> str:
        done = self.run(command)
        if done.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}")
        return done.stdout

    def git(self, *args: str | Path) -> str:
        return self.ask("git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", *args)

    def commit(self) -> None:
        self.git("add", "-A")
        self.git("commit", "-qm", "Prepare the benchmark", "--no-gpg-sign")

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def warm_status(self) -> dict[str, Any]:
        status: dict[str, Any] = json.loads(self.ask(NARNESS, "warm", "status", "--format", "json"))
        return status

    def payload(self, tool: str, event: str = "PostToolUse", **tool_input: str) -> str:
        call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": uuid4().hex, "tool_response": {}}
        return json.dumps({"session_id": "bench", "cwd": str(self.root), "hook_event_name": event, **call})

    def edit(self, path: str, text: str) -> str:
        """Write a file, and return the event that tells of it."""
        self.write(path, text)
        return self.payload("Edit", file_path=str(self.root / path))
