"""The formatters that golangci-lint's settings name, run by golangci-lint, which has them built in."""

import json
import posixpath
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from narness.api import Error, Finding, Job, decode, first_difference
from narness.languages.go import golangci
from narness.languages.go.module import imports_in
from narness.languages.go.project import GoProject
from narness.languages.go.tools.gofmt import Gofmt, formattable
from narness.languages.go.tools.lint import GolangciLint, other_version

DIFFERING = re.compile(r"^diff .*\.orig (.*\.go)\n--- ", re.M)
NO_FILES = re.compile(r"build constraints exclude all|no go files to analyze")


class GolangciFormat(Gofmt):
    tool = "golangci-lint"
    hooks = ("golangci-lint-fmt",)
    install = GolangciLint.install
    default = False
    settings = golangci.SETTINGS

    def hinted(self, project: GoProject) -> str | None:
        """Without the program gofmt serves, which undoes nothing of these formatters."""
        settings = golangci.Settings(project)
        return settings.path if settings.formatters else None

    def version(self, job: Job[GoProject]) -> str:
        return GolangciLint().version(job)

    def differences(self, job: Job[GoProject]) -> Iterator[tuple[str, int] | Finding]:
        # golangci-lint passes over a file that does not parse.
        by_gofmt = list(super().differences(job))
        if mismatch := other_version(job):
            job.pass_over(formattable(job), mismatch)
            yield from by_gofmt
            return
        broken = {each.path: each for each in by_gofmt if isinstance(each, Finding)}
        yield from broken.values()
        paths = [path for path in formattable(job) if path not in broken]
        settings = golangci.Settings(job.project)
        if settings.is_version_2:
            contents = {
                path: self.reformat(job, path, job.tree.read(path)) for path in _differing(job, paths)
            }
        else:
            # gofmt comes first, since version 1 passes over the files that build constraints exclude.
            plain = {
                each[0]: Gofmt.reformat(self, job, each[0], job.tree.read(each[0]))
                for each in by_gofmt
                if isinstance(each, tuple)
            }
            contents = _by_version_1(
                job, settings, {path: plain.get(path) or job.tree.read(path) for path in paths}
            )
        for path, content in contents.items():
            if content != job.tree.read(path):
                yield path, first_difference(job.tree.text(path), decode(content))

    def reformat(self, job: Job[GoProject], path: str, content: bytes) -> bytes:
        plain = super().reformat(job, path, content)  # it raises if the content does not parse
        settings = golangci.Settings(job.project)
        if other_version(job):
            return plain
        if not settings.is_version_2:
            return _by_version_1(job, settings, {path: plain})[path]
        # goimports looks at the files beside it, to tell their names from those of packages.
        folder = (job.tree.root / path).parent
        config = f"--config={job.tree.root / str(settings.path)}"
        formatted = job.run(job.tool, "fmt", "--stdin", config, stdin=content, cwd=folder).raw
        # An agent's next edit may use the import that goimports would remove.
        return plain if job.mid_edit and not _imports(content) <= _imports(formatted) else formatted


def _imports(content: bytes) -> set[str]:
    return set(imports_in(decode(content)))


def _differing(job: Job[GoProject], paths: Sequence[str]) -> Iterator[str]:
    """Given paths, it leaves out the generated files and those that the settings exclude."""
    for output in job.run_on(paths, job.tool, "fmt", "--diff", ok=None) if paths else ():
        found = DIFFERING.findall(output.stdout)
        if output.code and not found:
            raise output.failure()
        yield from (path for path in map(job.path, found) if path in paths)


def _by_version_1(
    job: Job[GoProject], settings: golangci.Settings, contents: Mapping[str, bytes]
) -> dict[str, bytes]:
    """Version 1 formats only in place, with `run --fix`, so it gets a copy of the files."""
    if not (contents and settings.formatters):
        return dict(contents)
    project, formatted = job.project, dict(contents)
    top = Path(tempfile.mkdtemp(dir=job.temp))
    module = top / project.root
    module.mkdir(parents=True, exist_ok=True)
    declared = re.findall(r"^(?:module|go)\s+\S+", job.tree.text(project.path("go.mod")), re.M)
    (module / "go.mod").write_text("\n".join(declared) + "\n")
    config = top / posixpath.dirname(str(settings.path)) / ".golangci.json"
    folders = sorted({f"./{job.argument(project.package_of(path))}" for path in contents})
    for name in settings.formatters:  # one at a time, since it drops fixes that overlap
        for path, content in formatted.items():
            (top / path).parent.mkdir(parents=True, exist_ok=True)
            (top / path).write_bytes(content)
        config.write_text(json.dumps(_alone(settings, name), default=str))
        variables = {
            "GOLANGCI_LINT_CACHE": str(top / ".cache"),
            "GOWORK": "off",
            "GOPROXY": "off",
            "GOFLAGS": "",
        }
        options = ["--fix", "--allow-parallel-runners", "--issues-exit-code=0", f"--config={config}"]
        output = job.run(job.tool, "run", *options, *folders, cwd=module, env=variables, ok=None)
        if output.code and not NO_FILES.search(output.stderr):
            raise output.failure()
        if "(typecheck)" in output.stdout and not NO_FILES.search(output.stdout):
            raise Error(f"{name} could not read the code: {output.stdout[:500]}")
        for path, content in formatted.items():
            # Without the rest of the module, goimports cannot tell which imports are needed.
            if _imports(result := (top / path).read_bytes()) == _imports(content):
                formatted[path] = result
    return formatted


def _alone(settings: golangci.Settings, formatter: str) -> dict[str, object]:
    """The settings with one formatter on, and with their exclusions."""
    run, issues = (golangci.table(settings.data.get(section)) for section in ("run", "issues"))
    return {
        "linters": {"disable-all": True, "enable": [formatter]},
        "linters-settings": {
            formatter: golangci.table(golangci.table(settings.data.get("linters-settings")).get(formatter))
        },
        "run": {
            key: run[key] for key in run if key.startswith("skip-") or key in ("go", "tests", "build-tags")
        },
        "issues": {
            **{key: issues[key] for key in issues if key.startswith("exclude")},
            "max-issues-per-linter": 0,
            "max-same-issues": 0,
        },
    }
