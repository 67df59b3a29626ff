"""`narness hook`, on payloads that the hosts sent. Cursor's are written from its documentation."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import Repo

RUFF = {"ruff.toml": "[lint]\nselect = ['F']\n"}
GOOD, BAD = "x = 1\n", "x = missing\n"


def send(repo, name, *, host=None, env=None, file="a.py", **fields):
    text = (Path(__file__).parent / f"payloads/{name}.json").read_text()
    payload = json.loads(text.replace("/repo/a.py", f"/repo/{file}").replace('"/repo', f'"{repo.root}'))
    if "session_id" in payload:
        payload["session_id"] = "one"
    stdin = json.dumps(payload | fields)
    return repo.narness("hook", "--host", host or name.partition("-")[0], stdin=stdin, env=env, cwd="..")


def silent(done):
    return (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.fixture
def project(repo):
    repo.commit({**RUFF, "a.py": GOOD})
    return repo


@pytest.fixture
def session(project):
    send(project, "claude-start")
    return project


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_a_session_starts_with_a_short_introduction(project, host):
    (said,) = json.loads(send(project, f"{host}-start").stdout).values()
    assert set(said) == {"hookEventName", "additionalContext"} and said["hookEventName"] == "SessionStart"
    assert "narness" in said["additionalContext"] and len(said["additionalContext"]) < 350


@pytest.mark.slow
def test_where_feedback_replaces_the_result_it_says_that_the_edit_was_applied(project):
    gemini = send(project.write({"a.py": BAD}), "gemini-edit")
    codex = send(project.write({"a.py": None, "c.py": BAD, "lib/b.py": "y = gone\n"}), "codex-edit")
    assert (gemini.returncode, codex.returncode) == (2, 2)
    assert gemini.stderr.startswith("The edit was applied") and "a.py:1:5" in gemini.stderr
    assert (
        codex.stderr.startswith("The edit was applied")
        and "c.py:1:5" in codex.stderr
        and "lib/b.py:1:5" in codex.stderr
    )


@pytest.mark.slow
def test_an_agent_whose_host_will_not_tell_it_of_formatting_is_told(project):
    done = send(project.write({"a.py": "x=2\n"}), "gemini-edit")
    assert json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"] == "narness formatted a.py."
    assert silent(send(project.write({"a.py": "x=3\n"}), "claude-edit"))


@pytest.mark.slow
def test_cursor_is_answered_in_json_and_once_though_it_runs_claudes_hooks_too(project):
    assert "narness" in json.loads(send(project, "cursor-start").stdout)["additional_context"]
    project.write({"a.py": BAD})
    for name, key in {"cursor-edit": "additional_context", "cursor-stop": "followup_message"}.items():
        done = send(project, name, host="claude")
        assert (done.returncode, "a.py:1:5" in json.loads(done.stdout)[key]) == (0, True)
        assert silent(send(project, name))
    assert silent(send(project, "cursor-stop", status="aborted"))


@pytest.mark.slow
def test_a_finding_that_was_just_shown_gets_one_line(session):
    assert "why:" in send(session.write({"a.py": BAD}), "claude-edit").stderr
    again = send(session.write({"a.py": f"y = 1\n{BAD}"}), "claude-edit")
    line = again.stderr.splitlines()[0]
    assert (again.returncode, "why:" in again.stderr) == (2, False)
    assert line.startswith("a.py:2:5 ")
    assert line.endswith("(also lint F821) (still there)")
    assert "why:" in send(session, "claude-edit", agent_id="sub").stderr
    send(session, "claude-start", source="compact")
    assert "why:" in send(session, "claude-edit", tool_use_id="later").stderr


@pytest.mark.slow
def test_the_persons_earlier_work_is_not_the_agents(project):
    project.write({"a.py": BAD, "mine.py": BAD})
    before = sorted(project.root.glob(".git/objects/*/*"))
    send(project, "claude-start")
    assert silent(send(project, "claude-stop"))
    assert silent(send(project.write({"a.py": f"{BAD}y = 1\n"}), "claude-edit"))
    assert silent(send(project, "claude-stop"))
    assert sorted(project.root.glob(".git/objects/*/*")) == before


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
@pytest.mark.slow
def test_a_stop_answers_for_shell_edits_and_commits_even_after_a_resume(project, host):
    send(project, f"{host}-start")
    project.commit({"committed.py": BAD})
    send(project.write({"shell.py": BAD}), f"{host}-start", source="resume")
    done = send(project, f"{host}-stop")
    assert (done.returncode, "committed.py:1" in done.stderr, "shell.py:1" in done.stderr) == (2, True, True)
    assert "cannot be done" in done.stderr


@pytest.mark.slow
def test_what_a_pull_brings_is_not_the_agents(session, tmp_path):
    session.git("clone", "-q", session.root, tmp_path / "theirs")
    Repo(tmp_path / "theirs").commit({"theirs.py": BAD})
    session.git("remote", "add", "origin", tmp_path / "theirs")
    session.commit({"own.py": "y = own\n"})
    session.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
    done = send(session, "claude-stop")
    assert ("own.py:1" in done.stderr, "theirs.py" in done.stderr) == (True, False)


@pytest.mark.slow
def test_an_unchanged_tree_is_not_checked_again(project, tmp_path):
    count = '[[commands]]\ncheckpoint = "lint"\nid = "count"\nrun = ["sh", "-c", "echo >> ../runs"]\n'
    project.commit({"narness.toml": count})
    send(project, "claude-start")
    assert silent(send(project, "claude-stop")) and not (tmp_path / "runs").exists()
    project.write({"a.py": "x = 2\n"})
    assert silent(send(project, "claude-stop")) and silent(send(project, "claude-stop"))
    assert (tmp_path / "runs").read_text() == "\n"


@pytest.mark.parametrize(("config", "blocks"), [("", 3), ("[agents]\nstop-blocks = 1\n", 1)])
@pytest.mark.slow
def test_the_gate_gives_way_and_tells_the_person_what_is_red(project, config, blocks):
    project.commit({"narness.toml": config})
    send(project, "claude-start")
    project.write({"a.py": BAD})
    stops = [send(project, "claude-stop") for _ in range(blocks + 2)]
    assert [done.returncode for done in stops] == [2] * blocks + [0, 0]
    assert "still red" in (told := json.loads(stops[blocks].stdout)["systemMessage"]) and "a.py:1:5" in told
    assert send(project.write({"a.py": "x = other\n"}), "claude-stop").returncode == 2


@pytest.mark.slow
def test_breaking_the_configuration_does_not_let_the_agent_stop(session):
    done = send(session.write({"narness.toml": "version = [\n", "a.py": BAD}), "claude-stop")
    assert (done.returncode, "gate-weakened" in done.stderr, "a.py:1:5" in done.stderr) == (2, True, True)


@pytest.mark.slow
def test_only_a_newly_failing_test_blocks(repo):
    tests = "from a import x\n\n\ndef test_old():\n    assert x == 9\n\n\ndef test_x():\n    assert x < 5\n"
    repo.commit({"pytest.ini": "[pytest]\npythonpath = .\n", "a.py": GOOD, "test_a.py": tests})
    send(repo, "claude-start")
    assert silent(send(repo.write({"a.py": "x = 2\n"}), "claude-stop"))
    done = send(repo.write({"a.py": "x = 7\n"}), "claude-stop")
    assert (done.returncode, "test_x" in done.stderr, "test_old" in done.stderr) == (2, True, False)


@pytest.mark.slow
def test_the_person_is_shown_the_agents_waivers(session):
    done = send(
        session.write({"a.py": "x = y  # narness: allow F821, unresolved-reference -- injected\n"}),
        "claude-stop",
    )
    assert (done.returncode, "waives F821: injected" in json.loads(done.stdout)["systemMessage"]) == (0, True)


@pytest.mark.slow
def test_an_event_from_both_the_settings_and_the_plugin_runs_once(session):
    session.write({"a.py": BAD})
    for name in ("claude-edit", "claude-stop", "claude-stop", "claude-stop"):
        fields = {"prompt_id": str(time.time())}
        with ThreadPoolExecutor(2) as pool:
            both = [
                pool.submit(send, session, name, env=env, **fields)
                for env in ({}, {"CLAUDE_PLUGIN_ROOT": "/p"})
            ]
        assert sorted(each.result().returncode for each in both) == [0, 2]


@pytest.mark.slow
def test_parallel_subagents_each_get_their_own_answer(session):
    session.write({f"m{n}.py": BAD if n % 2 else GOOD for n in range(6)})
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(lambda n: send(session, "claude-edit", file=f"m{n}.py", agent_id=str(n)), range(6))
    assert [done.returncode for done in answers] == [0, 2] * 3


@pytest.mark.slow
def test_in_another_repository_only_the_edited_files_are_the_agents(session, tmp_path):
    other = Repo.create(tmp_path / "other")
    other.commit(RUFF)
    send(other.write({"a.py": BAD, "persons.py": BAD}), "claude-edit")
    done = send(session, "claude-stop")
    assert ("a.py:1:5" in done.stderr, "persons.py" in done.stderr) == (True, False)


@pytest.mark.slow
def test_a_count_that_cannot_be_kept_blocks_only_the_first_stop_of_a_turn(project, tmp_path):
    (tmp_path / "a-file").touch()
    env = dict.fromkeys(("XDG_STATE_HOME", "TMPDIR"), str(tmp_path / "a-file"))
    assert send(project.write({"a.py": BAD}), "claude-edit", env=env).returncode == 2
    assert send(project, "claude-stop", env=env).returncode == 2
    done = send(project, "claude-stop", env=env, stop_hook_active=True)
    assert (done.returncode, "still red" in done.stdout, "state folder" in done.stdout) == (0, True, True)


@pytest.mark.parametrize(
    "stdin", ["", "[]", "{", "{}", '{"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": 3}']
)
def test_a_malformed_payload_blocks_nothing_and_says_so(repo, stdin):
    done = repo.narness("hook", "--host", "claude", stdin=stdin)
    assert (done.returncode, done.stderr.startswith("narness: the hook's payload")) == (1, True)


def test_other_events_and_narness_own_trouble(session):
    assert silent(send(session, "claude-other"))
    done = send(session.write({"narness.toml": "nonsense = 1\n"}), "claude-stop")
    assert (done.returncode, "nonsense" in done.stderr) == (1, True)
