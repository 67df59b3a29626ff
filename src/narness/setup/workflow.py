"""The workflow for GitHub Actions."""

import re
from collections.abc import Collection, Iterator

from narness.gate.registry import registry
from narness.model.tree import Tree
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
SOURCE_VARIABLE = "${{ vars.NARNESS_SOURCE }}"
FILL_IN = "set the Actions variable NARNESS_SOURCE to git+https://HOST/OWNER/narness@COMMIT"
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


def install(
    repository: Repository, languages: Collection[str], source: Source | None, *, hook_tools: bool
) -> Iterator[Step]:
    """`hook_tools` says that only a pre-commit hook installs some tool."""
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
        preparation=_preparation(repository, languages, hook_tools=hook_tools),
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


def _preparation(repository: Repository, languages: Collection[str], *, hook_tools: bool) -> str:
    listed = repository.git("ls-files", "-zco", "--exclude-standard").stdout.split("\0")[:-1]
    tree = Tree(repository.root, repository.root, lambda: listed)
    steps = [each.ci_steps(tree) for name, each in registry().languages.items() if name in languages]
    setup = "".join(each.actions for each in steps)
    commands = [command for each in steps for command in each.commands]
    if hook_tools:
        commands.append("pipx run pre-commit install-hooks")
    if not commands:
        return setup
    lines = "".join(f"          {command}\n" for command in commands)
    return f"{setup}      - name: Install the project and its tools\n        run: |\n{lines}"
