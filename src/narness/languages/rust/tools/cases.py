"""From a Rust test's name and output to its place in the source."""

import posixpath
import re
import shlex
from typing import Literal

from narness.api import Job, TestCase
from narness.languages.rust.cargo import Artifact
from narness.languages.rust.project import RustProject
from narness.languages.rust.usage import FEATURES

Outcome = Literal["passed", "failed", "skipped"]

PANIC = re.compile(r"^thread '.*' (?:\(\d+\) )?panicked at (.+?):(\d+):\d+:\n", re.M)
BACKTRACE = re.compile(r"^(note: .*run with `RUST_BACKTRACE.*|[sS]tack backtrace:(\n +.*)*)", re.M)
LONGEST = 1500


def target_flags(target: Artifact) -> list[str]:
    return ["--lib"] if target.kind == "lib" else [f"--{target.kind}", target.name]


def test_case(job: Job[RustProject], target: Artifact, name: str, outcome: Outcome, said: str) -> TestCase:
    """An empty name stands for the whole target."""
    path, local = _definition(job, target.path, name)
    label = [target.package, *([] if target.kind == "lib" else [f"{target.kind}/{target.name}"])]
    identity = "::".join(filter(None, [*label, name]))
    if outcome != "failed":
        return TestCase(identity, path, local, outcome)
    panics = [(job.path(found[1]), int(found[2])) for found in PANIC.finditer(said)]
    here = [line for file, line in panics if file == path]
    elsewhere = f"panicked at {panics[0][0]}:{panics[0][1]}: " if panics and not here else ""
    line = here[-1] if here else _line_of(job.tree.text(path), local)
    only = ["--", "--exact", name] if name else []
    command = rerun(job, "-p", target.package, *target_flags(target), *only)
    return TestCase(identity, path, local, outcome, line, elsewhere + message(said), command)


def rerun(job: Job[RustProject], *args: str) -> str:
    project = job.project
    manifest = [] if project.root == "." else ["--manifest-path", project.path("Cargo.toml")]
    command = ["nextest", "run"] if job.name.endswith("nextest") and "--doc" not in args else ["test"]
    variables = "".join(
        f"{name}={shlex.quote(value)} " for name, value in project.usages.of("test").variables.items()
    )
    # Beside `-p`, cargo refuses a feature that the package lacks.
    arguments = project.cargo_args()
    if args[:1] == ("-p",) and len(project.packages) > 1 and FEATURES.search("\n".join(arguments)):
        args = ("--workspace", *args[2:])
    return variables + shlex.join(["cargo", *command, *manifest, *arguments, *args])


def message(said: str) -> str:
    """From the panic on, which has the expected and the actual value; else the end of the output."""
    panic = PANIC.search(said)
    text = BACKTRACE.sub("", PANIC.sub("", said[panic.start() :]) if panic else said[-LONGEST:])
    return text.strip()[:LONGEST] or "it gave no message"


def _definition(job: Job[RustProject], root: str, name: str) -> tuple[str, str]:
    """Follow a test's modules from its crate's root for as long as they are files."""
    path, folder, parts = root, posixpath.dirname(root), name.split("::")
    while len(parts) > 1:
        folder = posixpath.join(folder, parts[0].removeprefix("r#"))
        file = next(filter(job.tree.exists, (f"{folder}.rs", f"{folder}/mod.rs")), None)
        if not file:
            break
        path, parts = file, parts[1:]
    return path, "::".join(parts)


def _line_of(text: str, name: str) -> int:
    found = name and re.search(rf"\bfn\s+{re.escape(name.split('::')[-1])}\b", text)
    return text.count("\n", 0, found.start()) + 1 if found else 1
