"""Compiling the files that build constraints exclude here, each for a target that includes it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from narness.api import Error, Finding, Selection
from narness.languages.go.command import Go
from narness.languages.go.constraints import Target, target_for

MOST_TARGETS = 6  # the first build for a platform compiles the standard library
NEEDS_MODULE = ("import", "stale-lock")


def compile_elsewhere(go: Go) -> Iterator[Finding]:
    """Tells `go` which of its excluded files were compiled, and why the others were not."""
    if not go.excluded:
        return
    job, project = go.job, go.job.project
    settings = job.run(job.tool, "env", "GOOS", "GOARCH", "CGO_ENABLED", env=go.variables).stdout.split()
    host = Target(settings[0], settings[1], settings[2] == "1", frozenset(go.tags))
    wanted: dict[Target, list[str]] = defaultdict(list)
    for path in go.excluded:
        planned = (each for each in wanted if each.includes(project, path))
        if target := next(planned, None) or target_for(project, path, host):
            wanted[target].append(path)
    for target, paths in list(wanted.items())[:MOST_TARGETS]:
        label = _label(target, host)
        try:
            yield from _compile(go, target, paths, label)
        except _Unbuildable as trouble:
            go.obstacles |= dict.fromkeys(paths, f"it could not be compiled with {label}: {trouble}")


class _Unbuildable(Exception):
    """The build stopped for a cause that is not known to be the change's."""


def _compile(go: Go, target: Target, paths: Sequence[str], label: str) -> list[Finding]:
    job, project = go.job, go.job.project
    folders = sorted(set(map(project.package_of, paths)))
    there = Go(job, Selection(chosen=tuple((folder, label) for folder in folders)))
    there.tags = sorted(target.tags)
    there.variables |= {
        "GOOS": target.system,
        "GOARCH": target.architecture,
        "CGO_ENABLED": str(int(target.cgo)),
        "GOPROXY": "off",
    }
    siblings = (path for folder in folders for path in project.files_in(folder))
    uses_cgo = any("C" in project.imports(path) for path in siblings)
    if uses_cgo and "GOOS" in label and not any("!cgo" in project.constraint(path) for path in paths):
        raise _Unbuildable("its package uses cgo, which needs a C compiler for that platform")
    try:
        faults = there.compile(strict=True) if there.packages else []
    except Error as error:
        if job.supervisor.objection():
            raise
        raise _Unbuildable(str(error).split("\n")[0][:300]) from None
    own = [each for each in faults if _is_to_blame(go, paths, each)]
    for path in set(paths).difference(there.excluded):
        if not faults or any(each.path == path for each in own):
            go.built_elsewhere.add(path)
        else:  # the compiler may not have reached it
            go.obstacles[path] = (
                f"with {label}, the build stops at {faults[0].path}:{faults[0].line}: {faults[0].why}"
            )
    job.notes.append(f"also compiled with {label}")
    can_wait = job.mid_edit and all(each.rule.startswith("unused-") for each in own)
    return [
        # Not fatal, since the build for this machine stands.
        replace(
            each, why=f"{each.why} (with {label})", fatal=False, severity="warning" if can_wait else "error"
        )
        for each in own
    ]


def _is_to_blame(go: Go, paths: Sequence[str], fault: Finding) -> bool:
    """A fault in another file counts only if the base, which has the same files, can show it to be old."""
    job = go.job
    edits = job.change or {}
    if fault.rule in NEEDS_MODULE:
        return fault.path in edits and fault.line in edits[fault.path].lines
    return fault.path in job.sources or any(path in edits and edits[path].old_path for path in paths)


def _label(target: Target, host: Target) -> str:
    words = []
    if (target.system, target.architecture) != (host.system, host.architecture):
        words.append(f"GOOS={target.system} GOARCH={target.architecture}")
    elif target.cgo != host.cgo:
        words.append("CGO_ENABLED=0")
    if target.tags != host.tags:
        words.append(f"-tags={','.join(sorted(target.tags))}")
    return " ".join(words)
