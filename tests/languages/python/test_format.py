import json

import pytest

UGLY = "import os\n\nx=1\n"
TIDY = "import os\n\nx = 1\n"


def notebook(*source):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None, "source": source}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


@pytest.mark.slow
@pytest.mark.needs("black")
@pytest.mark.parametrize(
    ("tool", "settings"),
    [
        ("ruff", '[tool.ruff]\nextend-exclude = ["made", "old code"]\n'),
        (
            "black",
            "[tool.black]\nexclude = '/old code/'\nextend-exclude = '''\n/( made  # by a script\n)/\n'''\n",
        ),
    ],
    ids=["ruff", "black"],
)
def test_locates_and_mends_only_what_the_project_formats(repo, tool, settings):
    repo.commit({"pyproject.toml": settings, "legacy.py": UGLY})
    repo.write(
        {
            "legacy.py": UGLY + "y = 2\n",
            "-né w.py": UGLY,
            "stub.pyi": "x:int\n",
            "made/a.py": UGLY,
            "old code/a.py": UGLY,
            "broken.py": "x = 1\ndef (:\n",
        }
    )
    checked = repo.check("--only", "format")
    assert sorted(checked.located) == [
        ("-né w.py", 3, "unformatted"),
        ("broken.py", 2, "syntax"),
        ("stub.pyi", 1, "unformatted"),
    ]
    assert (checked.result("format")["tool"], checked.result("format")["existing"]) == (tool, 1)
    assert repo.read("-né w.py") == UGLY
    assert not repo.git("ls-files", "--others", "--", ".*")

    repo.write({"broken.py": None, "dos.py": b"\xef\xbb\xbf" + UGLY.replace("\n", "\r\n").encode()})
    line = {"ruff": 1, "black": 3}[tool]  # ruff would drop the byte-order mark too
    assert repo.check("--only", "format", "dos.py").located == [("dos.py", line, "unformatted")]
    assert repo.check("--only", "format", "--fix").code == 0
    assert repo.read("-né w.py") == TIDY
    assert repo.read("dos.py") == "\ufeff" + TIDY.replace("\n", "\r\n")
    assert repo.check("--only", "format", "made/a.py").result("format")["status"] == "skipped"
    assert repo.read("made/a.py") == repo.read("old code/a.py") == UGLY


@pytest.mark.slow
@pytest.mark.needs("black")
def test_the_settings_choose_the_formatter(repo):
    def chosen(files):
        result = repo.write(files).check("--only", "format").result("format")
        return result["status"] == "failed" and result["tool"]

    assert not chosen({"pyproject.toml": "[project]\nname = 'a'\n", "a.py": UGLY})
    assert chosen({"pyproject.toml": "[tool.ruff.lint]\n[tool.black]\n"}) == "black"
    assert chosen({"ruff.toml": "[format]\n"}) == "ruff"


def test_ruff_formats_notebooks(repo):
    repo.commit({"pyproject.toml": "[tool.ruff]\n"})
    repo.write({"a.ipynb": notebook("x=1"), "b.ipynb": notebook("x = 1"), "c.ipynb": notebook("def (")})
    assert sorted(repo.check("--only", "format").located) == [
        ("a.ipynb", 1, "unformatted"),
        ("c.ipynb", 1, "syntax"),
    ]


def test_settings_that_the_tool_rejects_are_an_error(repo):
    repo.write({"ruff.toml": "line-lenght = 3\n", "a.py": TIDY})
    result = repo.check("--only", "format").result("format")
    assert result["status"] == "error"
    assert "line-lenght" in result["reason"]
