import json
import os
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from narness.agents.hosts import hermes

CONFIG = """
[[invariants]]
id = "no-todo"
regex = "TO+DO"
why = "it is never done"
fix = "do it"
"""
PATCH = "*** Begin Patch\n*** Add File: b.txt\n+TODO\n*** Add File: c.txt\n+TODO\n*** End Patch"
NOISE = "".join(f"copied one more chunk of the table, at offset {at}\n" for at in range(900))
END = ("transform_llm_output", {"response_text": "Done.", "platform": "cli"})


@pytest.fixture
def hooks(repo, monkeypatch):
    """The plugin's callbacks, without Hermes."""
    repo.commit({"narness.toml": CONFIG})
    monkeypatch.setenv("TERMINAL_CWD", str(repo.root))
    monkeypatch.delenv("TERMINAL_ENV", raising=False)
    registered = {}
    hermes.register(SimpleNamespace(register_hook=registered.__setitem__))
    return lambda name, session_id="one", **call: registered[name](session_id=session_id, **call)


@pytest.mark.slow
@pytest.mark.needs("hermes-with-narness")
def test_a_session_in_the_real_hermes(repo):
    repo.commit({"narness.toml": f"{CONFIG}\n[trim]\nenabled = true\n", "noise.log": NOISE})
    repo.write({"mine.txt": "TODO\n"})
    home = Path.home()
    (home / ".hermes").mkdir()
    (home / ".hermes/config.yaml").write_text(
        "plugins: {enabled: [narness]}\nlsp: {enabled: false}\nsecurity: {allow_lazy_installs: false}\n"
    )
    steps = {
        "first turn": ("pre_llm_call", {"is_first_turn": True}),
        "denied": ("terminal", {"command": "git commit -n"}),
        "ordinary": ("terminal", {"command": "git status"}),
        "clean": ("write_file", {"path": "a.txt", "content": "fine\n"}),
        "green stop": ("pre_verify", {}),
        "green end": END,
        "second turn": ("pre_llm_call", {"is_first_turn": False}),
        "failed": ("patch", {"path": "a.txt", "old_string": "absent", "new_string": "x"}),
        "replaced": ("patch", {"path": "a.txt", "old_string": "fine", "new_string": "TODO"}),
        "patched": ("patch", {"mode": "patch", "patch": PATCH}),
        **{f"stop {attempt}": ("pre_verify", {"attempt": attempt}) for attempt in range(3)},
        "red end": END,
        "output": ("transform_terminal_output", {"command": "./sync", "output": NOISE, "returncode": 0}),
        "search": ("search_files", {"pattern": "chunk", "path": "noise.log", "limit": 900}),
    }
    python = Path(shutil.which("hermes-with-narness")).resolve().with_name("python")
    done = subprocess.run(
        [python, "-P", Path(__file__).with_name("hermes_driver.py")],
        input=json.dumps(steps),
        cwd=home,
        env={"HOME": str(home), "PATH": os.environ["PATH"], "TERMINAL_CWD": str(repo.root)},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    said = json.loads(done.stdout.splitlines()[-1])

    assert "narness checks each edit" in said["first turn"][0]["context"]
    assert "skips-git-hooks" in said["denied"]
    assert not any(said[label] for label in ("ordinary", "green stop", "green end", "second turn"))
    assert "narness" not in said["clean"]
    assert "narness" not in said["failed"]
    assert said["replaced"]["success"]
    assert "a.txt:1" in said["replaced"]["narness"]
    assert all(place in said["patched"]["narness"] for place in ("b.txt:1", "c.txt:1"))
    assert all("no-todo" in said[f"stop {attempt}"] for attempt in range(3))
    assert "mine.txt" not in said["stop 0"]
    assert said["red end"][0].startswith("Done.\n\nnarness let the agent stop after 3 blocks")
    assert "still red" in done.stderr
    assert "898 similar lines left out" in said["output"][0]
    assert "lines left out" in said["search"]["matches_text"]


def test_a_shell_edit_by_a_subagent_is_told_to_the_person(repo, hooks):
    hooks("pre_llm_call")
    hooks("subagent_start", parent_session_id="one", child_session_id="child")
    hooks("pre_llm_call", "child")
    repo.write({"a.txt": "TODO\n"})
    assert hooks("pre_verify", "child") is None
    assert hooks("transform_llm_output", "child", response_text="Done.") is None
    assert "a.txt:1" in hooks("transform_llm_output", response_text="Done.")


def test_terse_mode_is_for_one_session(hooks):
    assert "Level terse" in hooks("pre_llm_call", user_message="Be terse.")["context"]
    assert "Terse mode" in hooks("pre_llm_call", user_message="Go on.")["context"]
    assert "Terse" not in hooks("pre_llm_call", "other", user_message="Go on.")["context"]


def test_trouble_is_told_and_never_raised(hooks):
    assert hooks("transform_tool_result", tool_name="patch", args=None, result=None) is None
    assert "could not answer transform_tool_result" in hooks("transform_llm_output", response_text="Done.")


def test_a_remote_backend_is_guarded_but_not_checked(hooks, monkeypatch):
    monkeypatch.setenv("TERMINAL_ENV", "docker")
    assert hooks("pre_llm_call") is None
    assert (
        hooks("pre_tool_call", tool_name="terminal", args={"command": "git commit -n"})["action"] == "block"
    )
    assert "checks no edits" in hooks("transform_llm_output", response_text="Done.")
