"""What every declared tool has in common, be it the catalogue's or a project's own."""

import json
import os
import shutil
import sys

import pytest
import tomli_w

from support import BIN

pytestmark = pytest.mark.slow

BAD_SCRIPT = "#!/bin/sh\necho $1\n"
PYTHON = '[project]\nname = "shop"\nversion = "1"\n'


def command(**keys):
    return {"narness.toml": tomli_w.dumps({"commands": [{"checkpoint": "lint", "id": "own", **keys}]})}


def levels(checked):
    return [(each["path"], each["rule"], each["severity"]) for each in checked.findings]


@pytest.mark.needs("shellcheck")
def test_only_new_findings_in_the_projects_own_paths_block(repo):
    repo.commit({"Makefile": "lint:\n\tshellcheck bin/*\n", "bin/old": BAD_SCRIPT})
    repo.write({"bin/old": BAD_SCRIPT + "echo\n", "other.sh": BAD_SCRIPT, "bin/new": "#!/bin/sh\nls $2\n"})
    checked = repo.check("--only", "lint")
    assert (checked.located, checked.result("lint")["existing"]) == ([("bin/new", 2, "SC2086")], 1)
    assert checked.findings[0]["fix"].startswith("see https://www.shellcheck.net/wiki/SC2086")
    assert repo.check("--only", "lint").result("lint")["cached"]

    repo.write({"Makefile": "lint:\n\tshellcheck -e SC2086 bin/*\n"})
    assert ("Makefile", "gate-weakened", "error") in levels(repo.check("--only", "lint,test-discipline"))
    repo.write({"Makefile": "lint:\n\tshellcheck bin/*\n"})
    repo.write({"bin/new": "#!/bin/sh\nls $2 # narness: allow SC2086 -- it holds several names\n"})
    assert repo.check("--only", "lint").code == 0


@pytest.mark.needs("shellcheck")
def test_another_version_than_the_hook_pins_only_warns_and_a_manual_hook_asks_for_nothing(repo):
    def hooks(**keys):
        hook = {
            "repo": "https://example.com/shellcheck-py",
            "rev": "v0.4.0.1",
            "hooks": [{"id": "shellcheck", **keys}],
        }
        return {".pre-commit-config.yaml": json.dumps({"repos": [hook]})}

    repo.commit(hooks())
    checked = repo.write({"a.sh": BAD_SCRIPT}).check("--fast", "--only", "lint")
    assert (checked.code, levels(checked)) == (0, [("a.sh", "SC2086", "warning")])
    assert "asks for shellcheck 0.4.0.1" in checked.report["unchecked"][0]["reason"]

    own = repo.write({".gitignore": "node_modules\n"}).root / "node_modules/.bin/shellcheck"
    own.parent.mkdir(parents=True)
    own.symlink_to(shutil.which("shellcheck"))
    assert repo.check("--fast", "--only", "lint").code == 1
    assert repo.write(hooks(stages=["manual"])).check("--fast", "--only", "lint").findings == []


def test_a_missing_tool_is_unchecked_unless_the_configuration_names_it(repo):
    repo.commit({"stylua.toml": "", "narness.toml": "[checkpoints.format]\nenabled = true\n"})
    path = {"PATH": os.pathsep.join([str(BIN), os.defpath])}
    checked = repo.write({"a.lua": "a=1\n"}).check("--only", "format,lint", env=path)
    (gap,) = checked.report["unchecked"]
    assert (checked.code, gap["path"]) == (0, "stylua.toml")
    assert "conda install -c conda-forge stylua" in gap["reason"]

    hook = {"repo": "https://example.com/stylua", "rev": "v2", "hooks": [{"id": "stylua"}]}
    repo.write({".pre-commit-config.yaml": json.dumps({"repos": [hook]})})
    (gap,) = repo.check("--only", "format,lint", env=path).report["unchecked"]
    assert "install-hooks" in gap["reason"]

    repo.write({"narness.toml": "[checkpoints.format]\nenabled = true\n[catalogue]\nstylua = true\n"})
    assert repo.check("--only", "format", env=path).result("format")["status"] == "error"
    repo.write({"narness.toml": "[checkpoints.format]\nenabled = true\n[catalogue]\nstylua = false\n"})
    assert "turns off stylua" in json.dumps(repo.check("--only", "test-discipline").findings)
    repo.commit({"narness.toml": "[catalogue]\nstylus = true\n"})
    assert "none of its tools" in repo.narness("check", "--only", "format").stderr


@pytest.mark.usefixtures("installed")
def test_the_exit_code_decides_what_blocks_and_a_crash_is_an_error(repo):
    repo.commit({".yamllint": "extends: default\n"})
    checked = repo.write({"a.yml": "a: 1\n"}).check("--only", "lint")
    assert (checked.code, levels(checked)) == (0, [("a.yml", "document-start", "warning")])
    checked = repo.write({"Makefile": "lint:\n\tyamllint --strict .\n"}).check("--only", "lint")
    assert (checked.code, levels(checked)) == (1, [("a.yml", "document-start", "error")])
    assert repo.write({".yamllint": "rules: 7\n"}).check("--only", "lint").result("lint")["status"] == "error"


@pytest.mark.usefixtures("installed")
def test_a_tools_own_exclusions_hold_and_it_writes_nothing(repo):
    word = "t" + "eh\n"
    settings = "[codespell]\nskip = vendor\nignore-words = words/known.txt\n"
    repo.commit({".codespellrc": settings, "words/known.txt": "cr" + "eat\n"})
    repo.write({"vendor/a.txt": word, "a.txt": word, "b.txt": "cr" + "eat\n"})
    assert repo.check("--only", "lint").located == [("a.txt", 1, "codespell")]

    repo.commit({".codespellrc": None, "taplo.toml": 'exclude = ["old.toml"]\n'})
    repo.write({"old.toml": "a=1\n", "broken.toml": "a = 1\nb = = 2\n"})
    assert repo.check("--only", "format").located == [("broken.toml", 2, "syntax")]


@pytest.mark.usefixtures("installed")
def test_prettier_takes_data_files_only_where_a_call_covers_them(repo):
    repo.commit({".prettierrc": "{}\n", "Makefile": "lint:\n\tprettier --check docs\n"})
    repo.write({"a.md": "*  a\n", "docs/a.md": "*  a\n"})
    assert repo.check("--only", "format").located == [("docs/a.md", 1, "unformatted")]
    repo.commit({"Makefile": None})
    assert repo.write({"b.md": "*  b\n"}).check("--only", "format").located == []


@pytest.mark.usefixtures("installed")
def test_two_formatters_mend_one_file(repo):
    repo.commit({"pyproject.toml": PYTHON + '[tool.black]\n[tool.isort]\nprofile = "black"\n'})
    checked = repo.write({"a.py": "import sys\nimport os\nprint( os,sys )\n"}).check(
        "--only", "format", "--fix"
    )
    assert (checked.code, repo.read("a.py")) == (0, "import os\nimport sys\n\nprint(os, sys)\n")


@pytest.mark.usefixtures("installed")
def test_a_call_from_above_counts_for_the_project_that_it_names(repo):
    task = "lint:\n\tpycodestyle --config=ci/style.cfg api/shop\n"
    repo.commit(
        {"Makefile": task, "ci/style.cfg": "[pycodestyle]\nselect = E225\n", "api/pyproject.toml": PYTHON}
    )
    repo.write({"api/shop/a.py": "a=1  #b\n", "api/b.py": "a=1\n"})
    assert repo.check("--only", "lint").located == [("api/shop/a.py", 1, "E225")]


def test_a_projects_own_tool_takes_the_same_keys(repo):
    script = "import sys\nfor name in sys.argv[1:]: print(f'{name}|2|R1|no good')\nsys.exit(4)\n"
    regex = r"(?P<path>.+)\|(?P<line>\d+)\|(?P<rule>\w+)\|(?P<message>.+)"
    keys = {"run": [sys.executable, "-c", script, "{files}"], "shebangs": ["perl"], "regex": regex}
    repo.commit(command(**keys, exits=[4], fix="read about {rule}"))
    checked = repo.write({"run": "#!/usr/bin/env perl\na\n", "other": "#!/bin/sh\n"}).check("--only", "lint")
    assert (checked.located, checked.findings[0]["fix"][:13]) == ([("run", 2, "R1")], "read about R1")
    assert repo.write(command(**keys, exits=[1])).check("--only", "lint").result("lint")["status"] == "error"
    repo.write(command(**keys | {"regex": "(?P<file>.+)"}))
    assert "unknown group `file`" in repo.narness("check").stderr


FIXER = """\
import pathlib, sys
failed = False
for file in map(pathlib.Path, sys.argv[1:]):
    text = file.read_text()
    file.write_text(text.replace(" \\n", "\\n"))
    if "TODO" in text:
        print(f"{file}:1: it is not done")
    failed |= " \\n" in text or "TODO" in text
sys.exit(failed)
"""


def test_a_fixer_runs_on_a_copy_and_its_result_is_offered(repo):
    fixer = command(run=[sys.executable, "fix.py", "{files}"], paths=["*.txt"], rewrites="in-place")
    repo.commit({**fixer, "fix.py": FIXER, "old.txt": b"a \n", "a.txt": "a\n"})
    repo.write({"a.txt": b"a\nb \n", "old.txt": b"a \nb\n", "c.txt": "TODO\n"})
    checked = repo.check("--only", "lint")
    assert checked.located == [("a.txt", 2, "unformatted"), ("c.txt", 1, "own")]
    assert (repo.read("a.txt"), "--only lint --fix" in checked.findings[0]["fix"]) == ("a\nb \n", True)

    checked = repo.write({"c.txt": None}).check("--only", "lint", "--fix")
    assert (checked.code, repo.read("a.txt")) == (0, "a\nb\n")

    repo.commit()
    repo.write({"a.txt": b"a\nb\nc \n"})
    edit = {"file_path": str(repo.root / "a.txt"), "old_string": "b\n", "new_string": "b\nc \n"}
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(repo.root), "tool_name": "Edit"}
    done = repo.narness("hook", "--host", "claude", stdin=json.dumps({**event, "tool_input": edit}))
    assert (done.returncode, repo.read("a.txt")) == (0, "a\nb\nc\n"), done.stderr
