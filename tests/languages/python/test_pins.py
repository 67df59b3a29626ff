"""A tool runs in the version that the project asks for, or only warns."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from hook_support import Agent
from support import BIN, Repo

pytestmark = pytest.mark.slow

OLD = "0.4.10"
# The old ruff accepts this. Newer ones have a rule against `exit`, and format inside f-strings.
OLD_STYLE = 'x = 1\nexit(f"{x+1}")\n'
ABSENT = "https://example.invalid"


def hook(repo, rev, *ids):
    listed = "".join(f"  - {{id: {each}}}\n" for each in ids)
    return {".pre-commit-config.yaml": f"repos:\n- repo: {repo}\n  rev: {rev}\n  hooks:\n{listed}"}


def gaps(checked):
    return {each["checkpoint"]: each["reason"] for each in checked.report["unchecked"]}


def statuses(checked):
    return [(each["tool"], each["status"]) for each in checked.report["results"]]


def assert_the_old_ruff_judges(repo):
    repo.write({"a.py": OLD_STYLE, "b.py": "import  os\n"})
    checked = repo.check("--only", "format,lint")
    assert (sorted(checked.located), gaps(checked)) == ([("b.py", 1, "F401"), ("b.py", 1, "unformatted")], {})


def test_a_hooks_version_only_warns_until_init_has_fetched_it(repo):
    frozen = f"{'a' * 40}  # frozen: v{OLD}"
    repo.commit({**hook(f"{ABSENT}/ruff-pre-commit", frozen, "ruff", "ruff-format"), "ruff.toml": ""})
    repo.write({"a.py": OLD_STYLE, "b.py": "import  os\n"})
    checked = repo.check("--only", "format,lint", "--fix")
    assert [(each["rule"], each["severity"]) for each in checked.findings] == [("F401", "warning")]
    assert (repo.read("a.py"), repo.read("b.py")) == (OLD_STYLE, "import  os\n")
    assert gaps(checked).keys() == {"format", "lint"}
    assert f"asks for ruff=={OLD}" in gaps(checked)["format"]
    assert "run `narness init`" in gaps(checked)["format"]
    assert Agent(repo).write("c.py", "x = 1\n").agent.count("asks for ruff") == 1

    init = ("init", "--yes", "--no-git-hooks", "--agent", "claude")
    offline = repo.narness(*init, env={"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": None})
    assert (offline.returncode, "was not downloaded" in offline.stderr) == (0, True)
    assert "pre-commit install-hooks" in repo.read(".github/workflows/narness.yml")
    assert f"download ruff=={OLD}" in repo.narness(*init).stdout
    assert_the_old_ruff_judges(repo)
    assert "Nothing to change" in repo.narness(*init).stdout


@pytest.mark.needs("pre-commit", "prek")
@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_the_hook_runners_own_copy_is_used(repo, tmp_path, runner):
    mirror = Repo.create(tmp_path / "ruff-pre-commit")
    mirror.commit(
        {
            "pyproject.toml": f"project = {{name = 'mirror', version = '0', dependencies = ['ruff=={OLD}']}}",
            ".pre-commit-hooks.yaml": "- {id: ruff, name: ruff, entry: ruff check, language: python}",
        }
    )
    repo.commit({**hook(mirror.root, mirror.git("rev-parse", "HEAD").strip(), "ruff"), "ruff.toml": ""})
    repo.write({"a.py": OLD_STYLE})
    assert "run `pre-commit install-hooks`" in gaps(repo.check("--only", "lint"))["lint"]
    subprocess.run([BIN / runner, "install-hooks"], cwd=repo.root, check=True, capture_output=True)
    assert_the_old_ruff_judges(repo)


@pytest.mark.parametrize(
    ("files", "remedy"),
    [
        ({"requirements-dev.txt": f"ruff=={OLD}\n"}, f"pip install ruff=={OLD}"),
        ({"pyproject.toml": "dependency-groups.dev = ['ruff']", "uv.lock": "LOCK"}, "uv sync"),
        (
            {"pyproject.toml": "[tool.poetry.dev-dependencies]\nruff = '*'", "poetry.lock": "LOCK"},
            "poetry install",
        ),
        ({"Pipfile": f"dev-packages.ruff = '=={OLD}'"}, "pipenv install --dev"),
        ({"ruff.toml": "required-version = '<0.5'"}, "narness init"),
    ],
)
def test_another_version_than_the_dependencies_ask_for_only_warns(repo, files, remedy):
    lock = f'[[package]]\nname = "ruff"\nversion = "{OLD}"\n'
    settings = {"member/pyproject.toml": "", "ruff.toml": ""}
    repo.commit(settings | {name: text.replace("LOCK", lock) for name, text in files.items()})
    repo.write({"member/a.py": "import os\n"})
    checked = repo.check("--only", "lint")
    assert statuses(checked) == [("ruff", "passed")]
    assert gaps(checked)["lint"].endswith(f"{remedy}`")


@pytest.mark.needs("mypy")
def test_mypy_runs_as_its_hook_does_and_ty_stands_in_until_then(repo):
    url, entry = f"{ABSENT}/mirrors-mypy", "mypy, exclude: ^docs/"
    repo.commit(hook(url, "v0.1", entry))
    wrong = 'x: int = ""\n'
    repo.write({"a.py": f"import absent\n\n{wrong}", "docs/conf.py": wrong})
    bare = {"VIRTUAL_ENV": None, "PATH": os.pathsep.join(["/usr/bin", "/bin"])}
    checked = repo.check("--only", "compile", env=bare)
    assert ("a.py", 3, "invalid-assignment") in checked.located
    assert "asks for mypy==0.1" in gaps(checked)["compile"]

    prefix = Path.home() / ".cache/prek/hooks/python-a"
    (prefix / "bin").mkdir(parents=True)
    for name in ("mypy", "python"):
        (prefix / "bin" / name).symlink_to(BIN / name)
    (prefix / ".prek-hook.json").write_text(
        json.dumps({"repo": {"url": url, "rev": "v0.1"}, "dependencies": []})
    )
    assert repo.check("--only", "compile", env=bare).located == [("a.py", 3, "assignment")]

    # What the hook leaves out and another command checks is judged by that command's options.
    tox = "[testenv:types]\ncommands = mypy --warn-unused-ignores cases/\n"
    repo.commit({**hook(url, "v0.1", "mypy, exclude: ^(docs|cases)/, args: [--strict]"), "tox.ini": tox})
    cases = f"{wrong}y = 1  # type: ignore\ndef untyped(a): ...\n"
    repo.write({"cases/b.py": cases, "docs/more.py": wrong})
    for form in ("--fast", "--moment=commit"):
        checked = repo.check("--only", "compile", form, env=bare)
        assert checked.located == [("cases/b.py", 1, "assignment"), ("cases/b.py", 2, "unused-ignore")]


@pytest.mark.parametrize(
    ("tool", "settings", "option"),
    [
        pytest.param(
            "mypy", {"mypy.ini": "[mypy]\nfiles = a.py\n"}, "--config-file", marks=pytest.mark.needs("mypy")
        ),
        pytest.param(
            "pyright",
            {"pyrightconfig.json": '{"include": ["a.py"]}'},
            "-p",
            marks=pytest.mark.needs("pyright"),
        ),
    ],
)
def test_a_file_that_only_a_command_names_is_checked_or_named(repo, tool, settings, option):
    tox = f"[testenv]\ncommands =\n  {tool}\n  {tool} cases\n  {tool} {option} other.cfg other\n"
    repo.commit({**settings, "tox.ini": tox, "a.py": ""})
    repo.write(dict.fromkeys(("cases/b.py", "docs/conf.py", "other/c.py"), 'x: int = ""\n'))
    checked = repo.check("--only", "compile")
    assert [place[:2] for place in checked.located] == [("cases/b.py", 1)]
    assert [each["path"] for each in checked.report["unchecked"]] == ["other/c.py"]
