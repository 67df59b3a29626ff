"""One thing to do to a project: it can be shown, then done."""

import difflib
import os
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from narness.system import files, process
from narness.system.errors import Error
from narness.warm import control

EXECUTABLE = 0o755
GENERATED = "/* @generated\n"
# init writes or deletes only generated scripts, whose diffs would bury the changes to the person's files.
SCRIPT_OPENINGS = ("#!", GENERATED)


@dataclass(frozen=True)
class Write:
    """It goes through a symbolic link, which stays one."""

    file: Path
    before: str | None
    after: str | None  # None deletes
    executable: bool = False

    def show(self, root: Path) -> str:
        name = os.path.relpath(self.file, root)
        if (self.after or self.before or "").startswith(SCRIPT_OPENINGS):
            verb = "delete" if self.after is None else "write" if self.before is None else "refresh"
            return f"{verb} {name}, a generated script"
        old, new = (name if text is not None else os.devnull for text in (self.before, self.after))
        lines = [(text or "").splitlines() for text in (self.before, self.after)]
        return "\n".join(difflib.unified_diff(lines[0], lines[1], old, new, lineterm="")) or f"refresh {name}"

    def apply(self, root: Path) -> None:
        if read(self.file) != self.before:
            raise Error(f"{self.file} has changed since it was read: run this again")
        if self.after is not None:
            files.rewrite(self.file, self.after.encode(), EXECUTABLE if self.executable else None)
            return
        self.file.unlink()
        for folder in self.file.parents:
            if root not in folder.parents or folder.is_symlink() or any(folder.iterdir()):
                break
            if ".git" not in folder.parts:
                folder.rmdir()


@dataclass(frozen=True)
class Move:
    file: Path
    to: Path

    def show(self, root: Path) -> str:
        return f"move {os.path.relpath(self.file, root)} to {os.path.relpath(self.to, root)}"

    def apply(self, root: Path) -> None:
        self.file.replace(self.to)


@dataclass(frozen=True)
class Run:
    program: Path
    args: tuple[str, ...]

    def show(self, root: Path) -> str:
        return f"run {shlex.join([self.program.name, *self.args])}"

    def apply(self, root: Path) -> None:
        process.run([self.program, *self.args], root)


@dataclass(frozen=True)
class Fetch:
    """Install a tool in an environment of its own, outside the project."""

    folder: Path
    requirements: tuple[str, ...]
    source: str  # the file that asks for it
    receipt: Path

    def show(self, root: Path) -> str:
        return f"download {shlex.join(self.requirements)}, as {self.source} asks, into {self.folder}"

    def apply(self, root: Path) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with files.locked(self.folder.with_suffix(".lock")):
            if self.receipt.exists() and (self.folder / "bin/python").exists():
                return
            process.run([sys.executable, "-I", "-m", "venv", "--clear", self.folder], self.folder.parent)
            pip = [str(self.folder / "bin/python"), "-I", "-m", "pip", "install", "--no-input", "--quiet"]
            process.run([*pip, *self.requirements], root)  # one may be a path in the project
            files.write(self.receipt, "\n".join(self.requirements).encode())


@dataclass(frozen=True)
class StopWarmProcess:
    def show(self, root: Path) -> str:
        return "stop the warm process"

    def apply(self, root: Path) -> None:
        control.ask("stop", str(root))


Change = Write | Move | Run | Fetch | StopWarmProcess
Step = Change | str  # a string is something that the person must know


def read(file: Path) -> str | None:
    """With its byte-order mark and its line ends, so that it can be written back as it was."""
    try:
        return files.read_bytes(file).decode() if file.exists() else None
    except UnicodeDecodeError as error:
        raise Error(f"{file} is not UTF-8 (byte {error.start}): save it as UTF-8") from None


def line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
