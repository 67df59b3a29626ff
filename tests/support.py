"""Real git repositories, and narness run in them as a user runs it."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

CHECKOUT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent


@dataclass
class Checked:
    """A finished `narness check --format json`."""

    code: int
    report: dict
    stderr: str

    @property
    def findings(self):
        return [finding for result in self.report["results"] for finding in result["findings"]]

    @property
    def located(self):
        """Each finding as (path, line, rule)."""
        return [(finding["path"], finding["line"], finding["rule"]) for finding in self.findings]

    def results(self, checkpoint):
        return [result for result in self.report["results"] if result["checkpoint"] == checkpoint]

    def result(self, checkpoint):
        (only,) = self.results(checkpoint)
        return only


@dataclass
class Repo:
    root: Path

    @classmethod
    def create(cls, root):
        root.mkdir(parents=True)
        repo = cls(root.resolve())
        repo.git("init", "-q")
        return repo

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes."""
        for name, content in files.items():
            file = self.root / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_bytes(
                    content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode()
                )
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def commit(self, files=None, message="change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "--no-verify", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(self, *args, stdin="", env=None, cwd="."):
        return subprocess.run(
            [str(arg) for arg in args],
            cwd=self.root / cwd,
            input=stdin,
            env={name: value for name, value in {**os.environ, **(env or {})}.items() if value is not None},
            capture_output=True,
            text=True,
            errors="surrogateescape",
            timeout=600,
        )

    def git(self, *args):
        done = self.run("git", *args)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def narness(self, *args, **options):
        return self.run(BIN / "narness", *args, **options)

    def check(self, *args, **options):
        done = self.narness("check", "--format", "json", *args, **options)
        assert done.stdout, done.stderr
        assert "Traceback (most recent" not in done.stderr, done.stderr
        return Checked(done.returncode, json.loads(done.stdout), done.stderr)
