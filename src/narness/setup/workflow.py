"""The workflow for GitHub Actions."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from narness.setup import stamp
from narness.setup.changes import Step
from narness.setup.source import Source
from narness.system import files
from narness.system.git import Repository

FILE = ".github/workflows/narness.yml"
OTHER_SYSTEMS = (
    ".gitlab-ci.yml",
    ".circleci",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
    "Jenkinsfile",
)
CALL = re.compile(r"^[^#\n]*\bnarness(@| check| action)", re.MULTILINE)
GOLANGCI_SETTINGS = re.compile(r"((?!vendor/|testdata/)[^/]+/)*\.golangci\.(ya?ml|toml|json)")
SOURCE_VARIABLE = "${{ vars.NARNESS_SOURCE }}"
FILL_IN = "set the Actions variable NARNESS_SOURCE to git+https://HOST/OWNER/narness@COMMIT"
GO_SETUP = """\
      - uses: actions/setup-go@v6
        with:
          go-version: stable
"""
TEMPLATE = """\
name: gate
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]  # a label accepts protected waivers
  merge_group:
  push:
    branches: [{branches}]
permissions:
  contents: read
jobs:
  narness:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # Outside the checkout and with -I, so that no `pip.py` of a pull request is imported.
      - name: Install narness
        working-directory: ${{{{ runner.temp }}}}
        env:
          SOURCE: {source}
        run: |
          python -I -m venv gate
          gate/bin/python -I -m pip install --quiet "${{SOURCE:?{fill_in}}}"
{preparation}\
      - name: Check
        run: |
          "$RUNNER_TEMP/gate/bin/python" -I -m narness action
"""


def install(repository: Repository, languages: Collection[str], source: Source | None) -> Iterator[Step]:
    root = repository.root
    if not (root / FILE).exists():
        others = sorted((root / FILE).parent.glob("*.y*ml"))
        if any(CALL.search(files.decode(files.read_bytes(other))) for other in others):
            return
        if not others and (system := next((name for name in OTHER_SYSTEMS if (root / name).exists()), None)):
            yield f"Add `narness check --base TARGET_BRANCH` to {system}, in a clone with the whole history."
            return
    text = TEMPLATE.format(
        branches=", ".join(_main_branches(repository)),
        source=source.requirement if source else SOURCE_VARIABLE,
        fill_in=FILL_IN,
        preparation=_preparation(repository, languages),
    )
    if steps := list(stamp.keep(root / FILE, text, root)):
        yield from steps
        if not isinstance(steps[0], str):
            yield f"Check that {FILE} installs all that your tests need."
            if not source:
                yield f"This narness came from no public git URL, so that workflow fails until you {FILL_IN}."


def _main_branches(repository: Repository) -> list[str]:
    default = repository.git("symbolic-ref", "-q", "refs/remotes/origin/HEAD", ok=(0, 1)).stdout.strip()
    name = default.removeprefix("refs/remotes/origin/")
    return list(dict.fromkeys(["main", "master", *re.findall(r"^\w[\w./-]*$", name)]))


def _preparation(repository: Repository, languages: Collection[str]) -> str:
    root = repository.root
    commands = [*(_python(root) if "python" in languages else ())]
    if "rust" in languages:
        commands += [
            "rustup component add clippy rustfmt llvm-tools",
            "cargo install --locked cargo-llvm-cov",
        ]
    if "typescript" in languages:
        commands.append(_node(root))
    setup = GO_SETUP if "go" in languages else ""
    if setup:
        commands += _golangci_lint(repository)
    if not commands:
        return setup
    lines = "".join(f"          {command}\n" for command in commands)
    return f"{setup}      - name: Install the project and its tools\n        run: |\n{lines}"


def _golangci_lint(repository: Repository) -> list[str]:
    """Each major version reads only its own settings, and only those of version 2 say which they are."""
    listed = repository.git("ls-files", "-zco", "--exclude-standard").stdout.split("\0")
    found = [repository.root / path for path in listed if GOLANGCI_SETTINGS.fullmatch(path)]
    settings = "\n".join(files.decode(files.read_bytes(file)) for file in found if file.is_file())
    major = "/v2" if re.search(r"""\bversion"?\s*[:=]\s*["']?2""", settings) else ""
    return [f"go install github.com/golangci/golangci-lint{major}/cmd/golangci-lint@latest"] if found else []


def _node(root: Path) -> str:
    if (root / "pnpm-lock.yaml").exists():
        return "npm install --global pnpm && pnpm install --frozen-lockfile"
    if (root / "yarn.lock").exists():
        return "corepack enable && yarn install"
    if (root / "package-lock.json").exists():
        return "npm ci"
    return "npm install --no-package-lock"


def _python(root: Path) -> Iterator[str]:
    if (root / "uv.lock").exists():
        yield from ("pipx run uv sync --locked", "pipx run uv pip install pytest coverage")
        return
    yield "python -I -m venv .venv"
    if (root / "poetry.lock").exists():
        yield "pipx run poetry install"
    manifest = root / "pyproject.toml"
    table = files.parse_toml(files.read_bytes(manifest), manifest.name) if manifest.exists() else {}
    usual = ("dev", "test", "tests", "lint", "typing")
    wanted = [f"-r {file.name}" for file in sorted(root.glob("requirements*.txt")) if " " not in file.name]
    wanted += [f"--group {name}" for name in usual if name in table.get("dependency-groups", {})]
    if "project" in table or (root / "setup.py").exists():
        extras = [name for name in usual if name in table.get("project", {}).get("optional-dependencies", {})]
        wanted.append(f"-e '.[{','.join(extras)}]'" if extras else "-e .")
    yield " ".join([".venv/bin/pip install", *wanted, "pytest coverage"])
