import json
import os
import sys

import pytest
import yaml

from support import BIN, Repo

pytestmark = pytest.mark.slow

FILE = ".github/workflows/narness.yml"
INIT = ("init", "--yes", "--no-git-hooks", "--agent", "claude")
LOCKED = '[[package]]\nname = "six"\nversion = "1.16.0"\n'


def project(name, more=""):
    return f'[project]\nname = "{name}"\nversion = "1"\n{more}'


def generate(repo, files):
    repo.commit(files)
    done = repo.narness(*INIT)
    assert done.returncode == 0, done.stderr
    repo.commit()
    return yaml.safe_load(repo.read(FILE))["jobs"]["narness"]["steps"], done.stdout


@pytest.mark.needs("npm", "uv")
def test_a_fresh_clone_passes_the_gate_after_the_steps_have_run(repo, tmp_path):
    steps, _ = generate(
        repo,
        {
            ".gitignore": "node_modules\n",
            "backend/setup.cfg": """
                [metadata]
                name = shop
                [options]
                package_dir =
                    =src
                py_modules = shop
                [options.extras_require]
                testing = six
                [flake8]
            """,
            "backend/src/shop.py": "ONE = 1\n",
            "backend/tests/test_shop.py": """
                import shop
                import six


                def test_one():
                    assert shop.ONE == six.PY3
            """,
            "web/package.json": json.dumps(
                {"scripts": {"test": "node --test"}, "dependencies": {"one": "file:fixtures/one"}}
            ),
            "web/fixtures/one/package.json": '{"name": "one", "version": "1.0.0"}',
            "web/fixtures/one/index.js": "module.exports = 1;\n",
            "web/a.test.js": "require('node:test')('loads', () => require('one'));\n",
        },
    )
    clone = Repo(tmp_path / "clone")
    repo.git("clone", "-q", ".", clone.root)
    runner = Repo(tmp_path / "runner").write({"pipx": '#!/bin/sh\nshift\nexec "$@"\n'})
    (runner.root / "pipx").chmod(0o755)
    (runner.root / "uv").symlink_to(BIN / "uv")
    (runner.root / "python").symlink_to(os.path.realpath(sys.executable))
    path = [str(runner.root), *(each for each in os.get_exec_path() if each != str(BIN))]
    env = {"PATH": os.pathsep.join(path), "VIRTUAL_ENV": None, "npm_config_audit": "false"}
    for step in steps[3:-1]:
        done = clone.run("bash", "-ec", step.get("run", ""), cwd=step.get("working-directory", "."), env=env)
        assert done.returncode == 0, done.stderr
    checked = clone.check("--all", "--only", "lint,test", env=env)
    passed = {
        (each["project"], each["tool"]) for each in checked.report["results"] if each["status"] == "passed"
    }
    assert checked.code == 0, checked.stderr
    assert passed >= {("backend", "flake8"), ("backend", "pytest"), ("web", "node")}
    assert clone.git("status", "--porcelain", "--", ":!*.venv*", ":!*.egg-info*") == ""


LAYOUTS = {
    "uv/pyproject.toml": project("top", '[dependency-groups]\nqa = ["mypy"]\ndocs = ["x"]\n')
    + '[tool.mypy]\n[tool.uv.workspace]\nmembers = ["libs/*"]\n',
    "uv/uv.lock": LOCKED,
    "uv/.python-version": "3.11\n",
    "uv/libs/a/pyproject.toml": project("a"),
    "poetry/pyproject.toml": '[tool.poetry.dependencies]\npython = "~3.10"\n'
    "[tool.poetry.group.test]\noptional = true\n",
    "poetry/poetry.lock": "",
    "pdm/pyproject.toml": project("pdm", 'requires-python = ">=3.14"\n'),
    "pdm/pdm.lock": "",
    "pipenv/setup.cfg": "",
    "pipenv/Pipfile": '[requires]\npython_version = "3.9"\n',
    "pipenv/Pipfile.lock": "{}",
    "pixi/pyproject.toml": "[tool.pixi.workspace]\n",
    "pixi/pixi.lock": "",
    "conda/pyproject.toml": project("conda"),
    "conda/conda-lock.yml": "",
    "it's: pip/pyproject.toml": project("pip", 'requires-python = "<3.13"\ndependencies = ["pdm"]\n'),
    "it's: pip/.python-version": "my-environment\n",
    "it's: pip/uv.lock": "",
    "it's: pip/requirements-dev.txt": "",
    "it's: pip/requirements-docs.txt": "",
    ".gitignore": "/it*/uv.lock\n",
    "web/package.json": '{"engines": {"node": "22"}}',
    "web/pnpm-workspace.yaml": "packages: ['apps/*']\n",
    "web/pnpm-lock.yaml": "lockfileVersion: '6.0'\n",
    "web/apps/a/package.json": '{"name": "a"}',
    "web/examples/b/package.json": '{"name": "b"}',
    "yarn/package.json": '{"packageManager": "yarn@4.5.0"}',
    "yarn/yarn.lock": "__metadata:\n",
    "yarn/.nvmrc": "20\n",
    "old/go.mod": "module a.com/old\n\ngo 1.9\n",
    "go/go.mod": "module a.com/a\n\ngo 1.22\n\nrequire a.com/b v1.0.0\n",
    "go/go.sum": "",
    "rust/Cargo.toml": '[package]\nname = "c"\nversion = "0.1.0"\n',
    "rust/Cargo.lock": "",
    "rust/rust-toolchain.toml": '[toolchain]\nchannel = "stable"\n',
    ".yamllint": "extends: relaxed\n",
    "narness.toml": '[[commands]]\nid = "own"\ncheckpoint = "lint"\nrun = ["own"]\ninstall = "ask Ops"\n',
}


@pytest.mark.needs("actionlint", "shellcheck")
def test_each_project_gets_its_own_manager_and_version_in_its_own_folder(repo):
    steps, said = generate(repo, LAYOUTS)
    scripts, versions, version = {}, {}, None
    for step in steps:
        if step.get("uses", "").startswith("actions/setup-"):
            version = next(iter(step["with"].values()))
        elif "run" in step:
            folder = step.get("working-directory", ".")
            scripts[folder], versions[folder] = scripts.get(folder, "") + step["run"], version
    expected = {
        "uv": ("uv/.python-version", "uv sync --active --locked --all-packages --group qa\n"),
        "poetry": ("3.10", "poetry install --with test\n"),
        "pdm": ("3.14", "pdm sync"),
        "pipenv": ("3.9", "pipenv sync --dev\n"),
        "it's: pip": ("3.12", "pip install -r requirements-dev.txt -e . -e ../pdm\n"),
        "web": ("web/package.json", "pnpm@8\npnpm install --frozen-lockfile\n"),
        "yarn": ("yarn/.nvmrc", "corepack\nyarn install --immutable\n"),
        "go": ("go/go.mod", "go mod download\n"),
        "pixi": (None, "pixi install --locked --all\n"),
        "conda": (None, "--file conda-lock.yml"),
        "rust": (None, "rustup toolchain install\n"),
    }
    assert scripts.keys() - {".", "${{ runner.temp }}"} == expected.keys()
    for folder, (wanted, command) in expected.items():
        assert command in scripts[folder]
        assert wanted in (None, versions[folder])
    assert "pipx install pip-audit yamllint\n" in scripts["."]
    assert "conda-forge cargo-audit osv-scanner\n" in scripts["."]
    assert [step["env"] for step in steps if "setup-go" in step.get("uses", "")] == [{"GOTOOLCHAIN": "auto"}]
    assert "does not install own: add a step for it (ask Ops)" in said
    linted = repo.run("actionlint", FILE)
    assert linted.returncode == 0, linted.stdout
    assert "Nothing to change" in repo.narness(*INIT).stdout


def test_no_auditor_is_installed_in_vain_and_no_name_becomes_an_expression(repo):
    off = "checkpoints.audit.enabled = false\n"
    generate(repo, {"pyproject.toml": project("a"), "uv.lock": LOCKED, "narness.toml": off})
    before = repo.read(FILE)
    assert "audit" not in before
    repo.commit({"${{ github.token }}/pyproject.toml": project("b")})
    done = repo.narness(*INIT)
    assert (done.returncode, repo.read(FILE)) == (1, before)
    assert "cannot hold the name '${{ github.token }}'" in done.stdout + done.stderr
