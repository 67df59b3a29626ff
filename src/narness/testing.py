"""For a plugin's tests: real git repositories, and narness run in them as a user runs it.

Put `pytest_plugins = ["narness.testing"]` in the top conftest.py to get the fixture `narness_repo`.
"""

import json
import os
import subprocess
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent
from typing import Any, Self

import pytest

__all__ = ["Checked", "Repo", "isolate", "narness_repo"]

BIN = Path(sysconfig.get_path("scripts"))
FOREIGN = ("XDG_", "GIT_", "GITHUB_", "CLAUDE", "ANTHROPIC_", "NARNESS_", "PRE_COMMIT", "PYTEST_")
TOOLCHAINS = {"CARGO_HOME": ".cargo", "RUSTUP_HOME": ".rustup", "PYENV_ROOT": ".pyenv"}

Files = Mapping[str, str | bytes | None]


@dataclass
class Checked:
    """A finished `narness check --format json`."""

    code: int
    report: dict[str, Any]
    stderr: str

    @property
    def findings(self) -> list[dict[str, Any]]:
        return [finding for result in self.report["results"] for finding in result["findings"]]

    @property
    def located(self) -> list[tuple[str, int, str]]:
        """Each finding as (path, line, rule)."""
        return [(finding["path"], finding["line"], finding["rule"]) for finding in self.findings]

    def results(self, checkpoint: str) -> list[dict[str, Any]]:
        return [result for result in self.report["results"] if result["checkpoint"] == checkpoint]

    def result(self, checkpoint: str) -> dict[str, Any]:
        (only,) = self.results(checkpoint)
        return only


@dataclass
class Repo:
    root: Path

    @classmethod
    def create(cls, root: Path) -> Self:
        root.mkdir(parents=True)
        repo = cls(root.resolve())
        repo.git("init", "-q")
        return repo

    def write(self, files: Files) -> Self:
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

    def read(self, name: str) -> str:
        return (self.root / name).read_bytes().decode()

    def commit(self, files: Files | None = None, message: str = "change") -> str:
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "--no-verify", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(
        self, *args: object, stdin: str = "", env: Mapping[str, str | None] | None = None, cwd: str = "."
    ) -> subprocess.CompletedProcess[str]:
        """In `env`, None removes a variable."""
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

    def git(self, *args: object) -> str:
        done = self.run("git", *args)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def narness(self, *args: object, **options: Any) -> subprocess.CompletedProcess[str]:
        return self.run(BIN / "narness", *args, **options)

    def check(self, *args: object, **options: Any) -> Checked:
        done = self.narness("check", "--format", "json", *args, **options)
        assert done.stdout, done.stderr
        assert "Traceback (most recent" not in done.stderr, done.stderr
        return Checked(done.returncode, json.loads(done.stdout), done.stderr)


def isolate(monkeypatch: pytest.MonkeyPatch, home: Path) -> None:
    """Hide the real HOME, git settings, cache, CI and agent. Toolchains stay where they are."""
    home.mkdir(exist_ok=True)
    for name, default in TOOLCHAINS.items():
        monkeypatch.setenv(name, os.environ.get(name, str(Path.home() / default)))
    for name in list(os.environ):
        if name == "CI" or (name.startswith(FOREIGN) and name != "GIT_SSL_CAINFO"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("NARNESS_WARM", "0")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", str(BIN), prepend=os.pathsep)
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
    )


@pytest.fixture
def narness_repo(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Repo:
    """An empty git repository, in an isolated environment."""
    isolate(monkeypatch, tmp_path / "narness-home")
    return Repo.create(tmp_path / "narness-repo")
