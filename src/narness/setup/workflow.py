"""The workflow for GitHub Actions."""

import json
import re
from collections.abc import Collection, Iterable, Iterator

import yaml

from narness.model.project import CiSteps
from narness.setup import ci_needs, stamp
from narness.setup.changes import Step
from narness.setup.source import Source
from narness.system import files
from narness.system.errors import Error
from narness.system.git import Repository
from narness.toolkit.ci import ci_action

FILE = ".github/workflows/narness.yml"
OTHER_SYSTEMS = (
    ".gitlab-ci.yml",
    ".circleci",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
    "Jenkinsfile",
)
CALL = re.compile(r"^[^#\n]*\bnarness(@| check| action)", re.MULTILINE)
QUOTED = re.compile(r"'([^']*)'")  # as a file's name is in a command
SOURCE_VARIABLE = "${{ vars.NARNESS_SOURCE }}"
FILL_IN = "set the Actions variable NARNESS_SOURCE to git+https://HOST/OWNER/narness@COMMIT"
OWN_PYTHON = ci_action("actions/setup-python@v6", {"python-version": "3.13"})
TEMPLATE = """\
# yamllint disable rule:line-length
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
{python}\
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
    repository: Repository, languages: Collection[str], source: Source, *, hook_tools: bool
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
    needs = list(ci_needs.steps(root, languages, hook_tools=hook_tools))
    text = TEMPLATE.format(
        branches=", ".join(_main_branches(repository)),
        source=source.requirement if source.is_public else SOURCE_VARIABLE,
        fill_in=FILL_IN,
        python=OWN_PYTHON,
        preparation="".join(_preparation(each for each in needs if not isinstance(each, str))),
    )
    if steps := list(stamp.keep(root / FILE, text, root)):
        yield from steps
        if not isinstance(steps[0], str):
            yield f"Check that {FILE} installs all that your tests need."
            yield from (each for each in needs if isinstance(each, str))
            if not source.is_public:
                yield f"This narness came from no public git URL, so that workflow fails until you {FILL_IN}."


def _main_branches(repository: Repository) -> list[str]:
    default = repository.git("symbolic-ref", "-q", "refs/remotes/origin/HEAD", ok=(0, 1)).stdout.strip()
    name = default.removeprefix("refs/remotes/origin/")
    return list(dict.fromkeys(["main", "master", *re.findall(r"^\w[\w./-]*$", name)]))


def _preparation(needs: Iterable[CiSteps]) -> Iterator[str]:
    in_effect = {"actions/setup-python": OWN_PYTHON}
    for each in needs:
        lines = [line for command in each.commands for line in command.split("\n")]
        for text in (each.folder, *QUOTED.findall("\n".join(lines))):
            if not text.expandtabs().isprintable() or "${{" in text:
                raise Error(f"cannot write {FILE}: a workflow cannot hold the name {text!r}, so change it")
        action = each.actions.partition("@")[0].rpartition(" ")[2]
        if in_effect.get(action) != each.actions:
            in_effect[action] = each.actions
            yield each.actions
        if lines:
            name = each.name or ("the project" if each.folder == "." else each.folder)
            yield f"      - name: {_scalar(f'Install {name}')}\n"
            if each.folder != ".":
                yield f"        working-directory: {_scalar(each.folder)}\n"
            yield "        run: |\n"
            yield from (f"          {line}\n" for line in lines)


def _scalar(text: str) -> str:
    is_plain = re.fullmatch(r"\w[\w ,./-]*", text) and yaml.safe_load(text) == text
    return text if is_plain else json.dumps(text, ensure_ascii=False)
