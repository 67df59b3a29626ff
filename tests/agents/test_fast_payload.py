"""`narness check --fast` as a PostToolUse hook of Claude Code."""

import json
import subprocess
from pathlib import Path

import pytest

from support import BIN, Repo

RUFF = {"ruff.toml": "[lint]\nselect = ['F']\n"}


HOST = {"CLAUDE_PROJECT_DIR": "/repo"}


def payload(file, original=None):
    event = json.loads((Path(__file__).parent / "payloads/claude-edit.json").read_text())
    event["tool_input"]["file_path"] = event["tool_response"]["filePath"] = str(file)
    event["tool_response"]["originalFile"] = original
    return json.dumps(event)


def edit(repo, name, text, original=None):
    """The hook runs wherever the agent last went, which need not be the repository."""
    repo.write({name: text})
    return repo.narness("check", "--fast", stdin=payload(repo.root / name, original), cwd="..", env=HOST)


def test_a_pass_is_silent_and_a_failure_exits_2(repo):
    repo.commit({**RUFF, "a.py": "x = old\n"})
    repo.write({"other.py": "x = not_this_file\n"})
    passed = edit(repo, "a.py", "x = old\ny = 1\n")
    assert (passed.returncode, passed.stdout, passed.stderr) == (0, "", "")
    failed = edit(repo, "a.py", "x = old\ny = new\n")
    assert (failed.returncode, failed.stdout) == (2, "")
    assert "a.py:2:5 compile unresolved-reference (also lint F821)" in failed.stderr
    assert "a.py:1" not in failed.stderr
    assert "other.py" not in failed.stderr


def test_feedback_is_capped_with_a_path_to_the_rest(repo):
    repo.commit(RUFF)
    done = edit(repo, "a.py", "".join(f"x = missing_{n}\n" for n in range(200)))
    assert (done.returncode, len(done.stderr) <= 4000) == (2, True)
    assert (
        "missing_199" in Path(done.stderr.partition("the whole report is in ")[2].split("\n")[0]).read_text()
    )


@pytest.mark.parametrize(
    ("base", "original", "after"),
    [
        ("a = 1\n", "a = 1\n", "a = 1\nb = 2\n"),
        ("a = 1\n", None, "a = 1\nb = 2\n"),
        ("a = 1\n", "a = (\n", "a = 1\nb = 2\n"),
        ("a=1\n", "a = 1\n", "a = 1\nb = 2\n"),
        ("a=1\n", "a=1\n", "a=1\nb=2\n"),
        ("a=1\n", None, "a=1\nb=2\n"),
    ],
)
@pytest.mark.slow
def test_the_file_is_formatted_unless_it_was_unformatted_before(repo, base, original, after):
    repo.commit({**RUFF, "a.py": base})
    assert (edit(repo, "a.py", "a=1\nb=2\n", original).returncode, repo.read("a.py")) == (0, after)


@pytest.mark.slow
def test_what_the_next_edit_may_settle_waits(repo):
    repo.commit(RUFF)
    assert edit(repo, "new.py", "import os\n\n\ndef f():\n    return 1\n").returncode == 0
    assert {rule for _, _, rule in repo.check("--fast", "new.py").located} == {"F401", "untested-source"}


@pytest.mark.slow
def test_an_edit_that_is_no_change_passes(repo, tmp_path):
    repo.commit({**RUFF, "a.py": "x = old\n", ".gitignore": "ignored.py\n"})
    assert edit(repo, "a.py", "x = old\n").returncode == 0
    assert edit(repo, "ignored.py", "x = y\n").returncode == 0
    assert edit(Repo(tmp_path / "nowhere"), "note.py", "x = y\n").returncode == 0


def test_narness_own_trouble_tells_the_person_and_blocks_nothing(repo):
    repo.commit({"narness.toml": "nonsense = 1\n"})
    done = edit(repo, "a.py", "x = 1\n")
    assert (done.returncode, "nonsense" in done.stderr) == (1, True)


@pytest.mark.parametrize("stdin", ["", "a.py\n", "{broken", '{"some": "json"}'])
@pytest.mark.slow
def test_anything_but_a_payload_means_an_ordinary_call(repo, stdin):
    assert repo.write({"a.py": "x = y\n"}).narness("check", "--fast", stdin=stdin).returncode == 1


@pytest.mark.parametrize(("sent", "code"), [(False, 1), (True, 2)])
@pytest.mark.slow
def test_a_pipe_that_stays_open_does_not_hang_it(repo, sent, code):
    repo.write({"a.py": "x = y\n"})
    with subprocess.Popen([BIN / "narness", "check", "--fast"], cwd=repo.root, stdin=subprocess.PIPE) as run:
        run.stdin.write(payload(repo.root / "a.py").encode() if sent else b"")
        run.stdin.flush()
        assert run.wait(60) == code


@pytest.mark.slow
def test_a_payload_over_the_limit_is_refused(repo):
    done = repo.narness("check", "--fast", stdin=payload(repo.root / "a.py", "x" * (65 << 20)), env=HOST)
    assert (done.returncode, "over the limit of 64 MB" in done.stderr) == (1, True)
