"""Every declaration, against its real program."""

import json
from typing import NamedTuple

import pytest

from narness import catalogue

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("installed")]


class Example(NamedTuple):
    asks: dict  # the files with which a project asks for the tool
    path: str
    good: str
    bad: str
    line: int
    rule: str = "unformatted"


def task(command):
    return {"Makefile": f"lint:\n\t{command}\n"}


def package(**keys):
    return {
        "package.json": json.dumps({"name": "shop", **keys}, indent=2) + "\n",
        ".gitignore": "node_modules\n",
    }


def python(text=""):
    return {"pyproject.toml": f'[project]\nname = "shop"\nversion = "1"\n{text}'}


def hook(id, *args):
    repo = {"repo": "https://example.com/hooks", "rev": "v1.0", "hooks": [{"id": id, "args": args}]}
    return {".pre-commit-config.yaml": json.dumps({"repos": [repo]})}


GO = {"go.mod": "module shop\n\ngo 1.22\n"}
WORKFLOW = """\
name: a
on: push
permissions: {}
jobs:
  a:
    runs-on: ubuntu-latest
    steps:
      - run: echo %s
"""
TOKEN = "ghp_" + "8fK2mQ9xL4vB7nR1tY" + "6wZ3cH5jD0sPaE2uGi"
MISSPELT = "t" + "eh"
MODEL = "from django.db import models\n"
DJANGO = {
    **python(),
    **task("python manage.py makemigrations --check"),
    "manage.py": """
        import os
        from django.core.management import execute_from_command_line
        os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
        execute_from_command_line()
    """,
    "settings.py": """
        INSTALLED_APPS = ["shop"]
        DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
        DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}
    """,
    "shop/__init__.py": "",
    "shop/migrations/__init__.py": "",
}

EXAMPLES = {
    "actionlint": Example(
        task("actionlint"),
        ".github/workflows/a.yml",
        WORKFLOW % "a",
        WORKFLOW % "${{ no.x }}",
        8,
        "expression",
    ),
    "bandit": Example(
        python("[tool.bandit]\nskips = ['B101']\n"), "a.py", "assert 1\n", "\neval('1')\n", 2, "B307"
    ),
    "biome-data": Example(
        package(scripts={"lint": "biome ci styles"}),
        "styles/a.css",
        "a {\n\tcolor: red;\n}\n",
        "a {\ncolor:red;\n}\n",
        2,
    ),
    "clang-format": Example(
        {".clang-format": "BasedOnStyle: LLVM\n"}, "a.c", "int a;\nint b;\n", "int a;\nint  b;\n", 2
    ),
    "codespell": Example(
        python("[tool.codespell]\nwrite-changes = false\n"),
        "a.txt",
        "the\n",
        f"a\n{MISSPELT}\n",
        2,
        "codespell",
    ),
    "gitleaks": Example(
        {".gitleaks.toml": "[extend]\nuseDefault = true\n"},
        "a.txt",
        "a\n",
        f"a\nkey = '{TOKEN}'\n",
        2,
        "github-pat",
    ),
    "hadolint": Example(
        {".hadolint.yaml": "ignored: [DL3006]\n"},
        "Dockerfile",
        "FROM debian\n",
        "FROM debian\nMAINTAINER a\n",
        2,
        "DL4000",
    ),
    "isort": Example(
        {**python(), **hook("isort", "--sl")},
        "a.py",
        "from os import path\nfrom os import sep\n",
        "from os import sep, path\n",
        1,
    ),
    "makemigrations": Example(
        DJANGO, "shop/models.py", MODEL, MODEL + "class Item(models.Model):\n    pass\n", 1, "makemigrations"
    ),
    "markdownlint": Example({".markdownlint.json": "{}\n"}, "a.md", "# A\n", "# A\n\n### B\n", 3, "MD001"),
    "markdownlint-cli2": Example(
        {".markdownlint-cli2.jsonc": "{}\n"}, "a.md", "# A\n", "# A\n\n### B\n", 3, "MD001"
    ),
    "prettier-data": Example(
        package(scripts={"lint": "prettier --check '**/*.{md,yml}'"}),
        "a.yml",
        "a: 1\nb: 2\n",
        "a: 1\nb:   2\n",
        2,
    ),
    "pycodestyle": Example(
        {**python(), "setup.cfg": "[pycodestyle]\nignore = E225\n"},
        "a.py",
        "a=1\n",
        "a=1\nb = 2;\n",
        2,
        "E703",
    ),
    "pydocstyle": Example(
        python("[tool.pydocstyle]\nconvention = 'pep257'\n"),
        "a.py",
        '"""A."""\n',
        '"""A."""\ndef f(): pass\n',
        2,
        "D103",
    ),
    "pylint": Example(
        {**python(), "tox.ini": "[testenv]\ncommands = pylint --disable=C a.py\n"},
        "a.py",
        "a = 1\n",
        "a = 1\nimport os\n",
        2,
        "unused-import",
    ),
    "pyrefly": Example(
        {**python(), "pyrefly.toml": ""}, "a.py", "a: int = 1\n", "\na: int = ''\n", 2, "bad-assignment"
    ),
    "revive": Example(
        {**GO, "revive.toml": "warningCode = 1\n[rule.increment-decrement]\n"},
        "a.go",
        "package shop\n",
        "package shop\n\nfunc F(a int) int {\n\ta += 1\n\treturn a\n}\n",
        4,
        "increment-decrement",
    ),
    "shellcheck": Example(
        hook("shellcheck", "-e", "SC2034"), "bin/run", "#!/bin/sh\na=1\n", "#!/bin/sh\necho $1\n", 2, "SC2086"
    ),
    "shfmt": Example(task("shfmt -d -i 2 ."), "a.sh", "if a; then\n  b\nfi\n", "if a; then\nb\nfi\n", 2),
    "sqlfluff": Example(
        {".sqlfluff": "[sqlfluff]\ndialect = ansi\n"},
        "a.sql",
        "SELECT a FROM b\n",
        "SELECT a  FROM b\n",
        1,
        "LT01",
    ),
    "standard": Example(
        package(devDependencies={"standard": "17"}),
        "a.js",
        "console.log(1)\n",
        "console.log(1);\n",
        1,
        "semi",
    ),
    "staticcheck": Example(
        {**GO, **task("staticcheck ./...")},
        "a/a.go",
        "package a\n",
        "package a\n\nfunc unused() {}\n",
        3,
        "U1000",
    ),
    "stylelint": Example(
        package(stylelint={"rules": {"block-no-empty": True}}),
        "a.css",
        "a { top: 0 }\n",
        "\na {}\n",
        2,
        "block-no-empty",
    ),
    "stylua": Example({"stylua.toml": ""}, "a.lua", "a = 1\nb = 2\n", "a = 1\nb=2\n", 2),
    "taplo": Example({"taplo.toml": ""}, "a.toml", "a = 1\nb = 2\n", "a = 1\nb=2\n", 2),
    "typos": Example({"_typos.toml": ""}, "a.txt", "the\n", f"a\n{MISSPELT}\n", 2, "typos"),
    "xo": Example(
        package(xo={"semicolon": False}),
        "a.js",
        "console.log(1)\n",
        "console.log(1);\n",
        1,
        "@stylistic/semi",
    ),
    "yamllint": Example(
        {".yamllint": "extends: relaxed\n"}, "a.yml", "a: 1\n", "a: 1\na: 2\n", 2, "key-duplicates"
    ),
    "zizmor": Example(
        {"zizmor.yml": "rules: {}\n"},
        ".github/workflows/a.yml",
        WORKFLOW % "a",
        WORKFLOW % "${{ github.head_ref }}",
        8,
        "template-injection",
    ),
}


@pytest.mark.parametrize("file", catalogue.declarations(), ids=lambda file: file.stem)
def test_a_tool_finds_the_bad_example_and_passes_the_good_one(repo, file):
    tool, example = catalogue.load(file), EXAMPLES[file.stem]
    assert (tool.tool, tool.language or catalogue.EVERY_LANGUAGE) == (file.stem, file.parent.name)

    def check(*flags):
        checked = repo.check("--only", tool.checkpoint, *flags)
        (result,) = (each for each in checked.report["results"] if each["tool"] == tool.tool)
        assert TOKEN not in json.dumps(checked.report) + checked.stderr
        return result

    repo.commit(example.asks)
    repo.write({example.path: example.bad.encode()})
    before = repo.git("status", "--porcelain")
    result = check()
    assert result["status"] == "failed", result
    errors = {
        (each["path"], each["line"], each["rule"])
        for each in result["findings"]
        if each["severity"] == "error"
    }
    assert errors == {(example.path, example.line, example.rule)}
    assert (repo.read(example.path), repo.git("status", "--porcelain")) == (example.bad, before)

    result = check("--fix") if tool.command.rewrites else repo.write({example.path: example.good}) and check()
    assert (result["status"], result["findings"], repo.read(example.path)) == ("passed", [], example.good)
