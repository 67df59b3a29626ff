import os
import posixpath
import re
from collections.abc import Iterator
from functools import partial

from narness.api import SYNTAX, Error, FileFormatter, Finding, Job, Output, decode, first_difference, matches
from narness.languages.rust.cargo import expect_component
from narness.languages.rust.project import RustProject

SETTINGS = ("rustfmt.toml", ".rustfmt.toml")
PARSE_ERROR = re.compile(r"^error(?:\[\w+\])?: (.*)\n\s*--> <stdin>:(\d+):(\d+)", re.M)
# After these it fails, but has written all that it could format.
GAVE_UP = re.compile(r"^error\[internal\]: (.*)\n\s*--> <stdin>:(\d+)", re.M)


class Rustfmt(FileFormatter[RustProject]):
    """Files go in on stdin: given a name, rustfmt follows `mod` lines into files that nobody edited."""

    language = "rust"
    tool = "rustfmt"
    hooks = ("fmt", "rustfmt", "cargo-fmt")
    install = "rustup component add rustfmt"
    default = True
    settings = SETTINGS

    def named(self, project: RustProject) -> str | None:
        return next(iter(project.nearest(SETTINGS)), None)

    def inputs(self, job: Job[RustProject]) -> object:
        project = job.project
        return [
            (project.package_of(path).edition, _is_exempt(project, path), _is_module(project, path))
            for path in job.sources
        ]

    def differences(self, job: Job[RustProject]) -> Iterator[tuple[str, int] | Finding]:
        from concurrent.futures import ThreadPoolExecutor

        paths = [path for path in job.sources if not _is_exempt(job.project, path)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            yield from filter(None, pool.map(partial(_difference, job), paths))

    def reformat(self, job: Job[RustProject], path: str, content: bytes) -> bytes:
        if _is_exempt(job.project, path):
            return content
        output = _rustfmt(job, path, content)
        if output.code and not GAVE_UP.search(output.stderr):
            raise output.failure()
        return output.raw or content


def _rustfmt(job: Job[RustProject], path: str, content: bytes) -> Output:
    edition = job.project.package_of(path).edition
    folder = (job.tree.root / path).parent  # where its search for settings starts
    output = job.run(job.tool, "--edition", edition, "--color=never", stdin=content, cwd=folder, ok=None)
    expect_component(output)
    return output


def _difference(job: Job[RustProject], path: str) -> tuple[str, int] | Finding | None:
    output = _rustfmt(job, path, job.tree.read(path))
    gave_up = GAVE_UP.search(output.stderr)
    if output.code and not gave_up:
        if error := PARSE_ERROR.search(output.stderr):
            if not _is_module(job.project, path):  # a template, or an expression for `include!`
                job.notes.append(f"{path} is no module and does not parse as one, so it was left alone")
                return None
            fix = "complete or remove the construct that ends here"
            return Finding(path, int(error[2]), SYNTAX, error[1], fix, column=int(error[3]))
        raise Error(f"{path}: {output.failure()}")
    before, after = job.tree.text(path), decode(output.raw)
    if not after or before == after:  # some versions print nothing for a file that they are told to skip
        return _left_to_mend(path, gave_up) if gave_up else None
    return path, first_difference(before, after)


def _left_to_mend(path: str, gave_up: re.Match[str]) -> Finding:
    why = f"rustfmt cannot format this line: {gave_up[1]}"
    fix = "delete the white space at its end" if "whitespace" in gave_up[1] else "shorten it by hand"
    return Finding(path, int(gave_up[2]), "unformatted", why, fix, identity="layout")


def _is_exempt(project: RustProject, path: str) -> bool:
    """Whether `cargo fmt` would pass over a file."""
    if "rustfmt::skip" in project.attributes(path):
        return True
    for settings in project.nearest(SETTINGS)[:1]:
        ignored = project.tree.toml(settings).get("ignore", ())
        if matches(ignored, path.removeprefix(f"{posixpath.dirname(settings)}/")):
            return True
    return not _is_module(project, path) and project.is_test(path)


def _is_module(project: RustProject, path: str) -> bool:
    return project.is_crate_root(path) or bool(project.declarations(path))


CHECKS = [Rustfmt()]
