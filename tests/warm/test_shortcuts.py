"""What a warm process spares itself, and that it still notices all that git would."""

import json
import os
import shutil
import sys

import pytest

from warm_support import WARM, eventually

pytestmark = pytest.mark.slow

WRONG = 'x: int = ""\n'


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of changes")
def test_git_is_asked_again_only_when_it_would_list_other_files(repo, tmp_path, monkeypatch):
    spy, log, rules = tmp_path / "bin/git", tmp_path / "git-calls", tmp_path / "ignore"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho "$@" >> "{log}"\nexec "{shutil.which("git")}" "$@"\n')
    spy.chmod(0o755)
    monkeypatch.setenv("PATH", str(spy.parent), prepend=os.pathsep)
    repo.install("ty")
    repo.git("config", "core.excludesFile", str(rules))
    repo.commit({".gitignore": ".venv\n", "ty.toml": "", "a.py": "", "old/b.py": "", "c.py": ""})

    def is_spared():
        draft = repo.root / "a.py.tmp"
        draft.write_text(f"# {os.urandom(4).hex()}\n")
        draft.replace(repo.root / "a.py")
        log.write_text("")
        event = json.dumps({"tool_input": {"file_path": str(repo.root / "a.py")}})
        assert repo.narness("check", "--fast", stdin=event, env=WARM).returncode == 0
        return " status " not in log.read_text()

    def write_by_another_name():
        (tmp_path / "link").hardlink_to(repo.root / "c.py")
        (tmp_path / "link").write_text(WRONG)

    def found_after(action):
        eventually(is_spared)
        action()
        return [path for path, _, _ in repo.compare()[0].located]

    assert found_after(lambda: repo.write({"old/b.py": WRONG})) == ["old/b.py"]
    assert found_after(lambda: (repo.commit(), repo.write({"a.py": ""}))) == []
    assert found_after(write_by_another_name) == ["c.py"]
    repo.commit()
    assert found_after(lambda: repo.write({"new/deep/d.py": WRONG})) == ["new/deep/d.py"]
    assert found_after(lambda: rules.write_text("new\n")) == []
    assert found_after(lambda: repo.write({".gitignore": ".venv\n!new\n"})) == ["new/deep/d.py"]
    assert found_after(lambda: repo.write({"new/deep/d.py": None, "new/deep/e.py": WRONG})) == [
        "new/deep/e.py"
    ]


def test_a_hook_hands_over_only_edits_of_that_work_tree(repo, tmp_path):
    other = type(repo).create(tmp_path / "other")
    for each in (repo, other):
        each.commit({"ty.toml": ""})
        each.write({"a.py": WRONG})

    def calls_after(tool, root, code, **more):
        event = {"hook_event_name": "PostToolUse", "tool_name": tool, "cwd": str(repo.root)}
        event["tool_input"] = {"file_path": str(root / "a.py"), **more}
        done = repo.narness("hook", "--host", "claude", stdin=json.dumps(event), env=WARM)
        assert (done.returncode, "invalid-assignment" in done.stderr) == (code, bool(code))
        return [each.status().get("calls", 0) for each in (repo, other)]

    try:
        assert calls_after("Edit", repo.root, 2) == [1, 0]
        assert calls_after("Write", repo.root, 2) == [2, 0]
        assert calls_after("Read", repo.root, 0, pattern="Edit") == [2, 0]
        assert calls_after("Edit", other.root, 2) == [2, 1]
    finally:
        other.narness("warm", "stop")
