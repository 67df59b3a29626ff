"""A project's repository, and what its own commands say about it."""

import glob
import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import TypedDict

KINDS = ("format", "compile", "lint", "test")
TIMEOUT = 600
KILLED = -signal.SIGKILL


@dataclass(frozen=True)
class Command:
    kind: str
    line: str


class Answer(TypedDict):
    command: str
    on: str
    code: int
    seconds: float
    output: str


def environment(home: Path) -> dict[str, str]:
    """Return this process's variables with another HOME. Go and Cargo keep the folders that they had."""
    real = Path.home()
    caches = {"CARGO_HOME": str(real / ".cargo"), "RUSTUP_HOME": str(real / ".rustup")}
    if shutil.which("go"):
        caches |= json.loads(subprocess.check_output(["go", "env", "-json", "GOCACHE", "GOMODCACHE"]))
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "XDG_"))}
    return caches | kept | {"HOME": str(home), "PYTHONDONTWRITEBYTECODE": ""}


def _key(command: Command, commit: str, files: Mapping[str, str]) -> str:
    return sha256(json.dumps([command.line, commit, files]).encode()).hexdigest()[:20]


@contextmanager
def _kept(folder: Path) -> Iterator[None]:
    """Put the folder's content back afterwards."""
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as saved:
        shutil.copytree(folder, saved, symlinks=True, dirs_exist_ok=True)
        try:
            yield
        finally:
            shutil.rmtree(folder)
            shutil.copytree(saved, folder, symlinks=True)


class Project:
    def __init__(self, root: Path, commands: list[Command], env: dict[str, str], record: Path) -> None:
        self.root, self.commands, self.env, self.record = root, commands, env, record
        self.known: dict[str, Answer] = json.loads(record.read_bytes()) if record.exists() else {}
        self.head = self.git("rev-parse", "HEAD")

    def run(self, *argv: str, stdin: str = "", timeout: float = TIMEOUT) -> subprocess.CompletedProcess[str]:
        """Run a program in the project. At the timeout its whole group is ended, and the code is KILLED."""
        pipe = subprocess.PIPE
        with subprocess.Popen(
            argv,
            cwd=self.root,
            env=self.env,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                out, err = process.communicate(stdin, timeout)
            except (subprocess.TimeoutExpired, KeyboardInterrupt) as stop:
                os.killpg(process.pid, signal.SIGKILL)
                if isinstance(stop, KeyboardInterrupt):
                    raise
                out, err = process.communicate()
        return subprocess.CompletedProcess(argv, process.returncode, out, err)

    def git(self, *args: str) -> str:
        settings = (f"core.hooksPath={os.devnull}", "user.name=first try", "user.email=first@example.com")
        done = self.run("git", *(word for each in settings for word in ("-c", each)), *args)
        if done.returncode:
            raise RuntimeError(f"git {shlex.join(args)}: {done.stderr}")
        return done.stdout.strip()

    def read(self, path: str) -> str:
        return (self.root / path).read_bytes().decode()

    def write(self, files: Mapping[str, str]) -> None:
        for path, text in files.items():
            (self.root / path).write_bytes(text.encode())

    def check_out(self, commit: str) -> None:
        self.git("checkout", "--quiet", "--force", "--detach", commit)
        self.git("clean", "-fdq")

    def commit(self, message: str) -> str:
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--message", message)
        return self.git("rev-parse", "HEAD")

    def answer(
        self, command: Command, commit: str, files: Mapping[str, str], timeout: float = TIMEOUT
    ) -> Answer:
        """Return the command's answer on the commit with these files. It runs only if the record lacks it."""
        key = _key(command, commit, files)
        if key not in self.known:
            self.check_out(commit)
            self.write(files)
            start = time.monotonic()
            done = self.run(*shlex.split(command.line), timeout=timeout)
            seconds = time.monotonic() - start
            # Python takes its bytecode as current if the next edit keeps the file's size and second.
            time.sleep(max(0, 1.05 - seconds))
            self.known[key] = Answer(
                command=command.line,
                on=" ".join([commit[:7], *files]),
                code=done.returncode,
                seconds=round(seconds, 1),
                output=(done.stdout + done.stderr)[-2000:] if done.returncode else "",
            )
            self.record.write_text(json.dumps(self.known, indent=1))
        return self.known[key]

    def forget(self, command: Command) -> Answer:
        """Take the command's answer on the untouched project out of the record, so that it is asked again."""
        answer = self.known.pop(_key(command, self.head, {}))
        self.record.write_text(json.dumps(self.known, indent=1))
        return answer

    def fails(self, command: Command, commit: str, files: Mapping[str, str]) -> bool:
        return self.answer(command, commit, files)["code"] != 0

    def catches(self, command: Command, files: Mapping[str, str]) -> bool:
        """Say whether the command fails on a planted fault. A fault that makes it hang is of no use."""
        patience = 20 + 2 * self.answer(command, self.head, {})["seconds"]
        return self.answer(command, self.head, files, patience)["code"] not in (0, KILLED)

    @contextmanager
    def restored(self) -> Iterator[None]:
        """Put the branch, the files and git's hooks back afterwards. Ignored files stay as they are."""
        if self.git("status", "--porcelain", "--untracked-files=all"):
            raise SystemExit(f"{self.root} has uncommitted changes, which the trials would destroy")
        start = self.git("branch", "--show-current") or self.head
        common = self.root / self.git("rev-parse", "--git-common-dir")
        with _kept(common / "hooks"), _kept(common / "info"):
            # An older commit's .gitignore may lack a path, which cleaning would then delete.
            ignored = self.git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
            with (common / "info/exclude").open("a") as exclude:
                exclude.writelines(f"\n/{glob.escape(path)}" for path in ignored.split("\0") if path)
            try:
                yield
            finally:
                self.check_out(self.head)
                self.git("checkout", "--quiet", start)
