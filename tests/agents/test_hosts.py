"""Where hosts differ. The payloads follow what Copilot's CLI sent, and VS Code's source."""

import json
import os
import shutil
import sys

import pytest

from hook_support import Agent
from support import CHECKOUT

CONFIG = """
[agents]
stop-blocks = 1

[[invariants]]
id = "no-todo"
regex = "TO+DO"
why = "No such file or directory"
fix = "do it"
"""
BAD = "TODO\n"
NOISE = "".join(f"copied one more chunk of the table, at offset {at}\n" for at in range(900))
SKIPS = "git commit --no-verify"
COPILOT, OPENCODE = ".github/hooks/narness.json", ".opencode/plugins/narness.js"


@pytest.fixture
def project(repo):
    repo.commit({"narness.toml": CONFIG})
    return repo


def init(repo, *flags, code=0, env=None):
    done = repo.narness("init", "--yes", "--no-git-hooks", "--no-workflow", *flags, env=env)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def send(repo, host, event, env=None, **fields):
    payload = {"hook_event_name": event, "session_id": "one", "cwd": str(repo.root), **fields}
    done = repo.narness("hook", "--host", host, stdin=json.dumps(payload), env=env)
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.slow
def test_claude_pauses_for_background_work_but_not_for_ever(project):
    agent = Agent(project.write({"a.txt": BAD}))
    server, helper = ({"id": kind, "type": kind, "status": "running"} for kind in ("shell", "subagent"))

    def stop(*tasks):
        return send(project, "claude", "Stop", background_tasks=tasks)

    assert "has not judged" in stop(server)[1][0]["systemMessage"]
    agent.prompt("<task-notification>news")
    assert stop(server)[0] == 0
    agent.prompt("Go on.")
    assert stop(server, helper)[0] == 0
    assert stop(server, {**helper, "status": "completed"}) == (2, [{}])  # with no stdout, it would not hold

    for given, code in (({"command": SKIPS}, 2), ({"description": "no command"}, 0)):
        assert agent.send("PreToolUse", tool_name="Monitor", tool_input=given).code == code


@pytest.mark.slow
def test_copilot_is_answered_in_its_own_terms_and_once(project):
    cli = {"COPILOT_PROJECT_DIR": str(project.root)}

    def ask(event, host="claude", env=cli, at="0", **fields):
        code, lines = send(project, host, event, env, timestamp=at, **fields)
        assert code == 0
        return lines

    (said,) = ask("PreToolUse", tool_name="Bash", tool_input={"command": SKIPS})
    assert said["permissionDecision"] == said["hookSpecificOutput"]["permissionDecision"] == "deny"
    (said,) = ask("PreToolUse", tool_name="Bash", tool_input=3)
    assert (said["type"], "payload" in said["message"]) == ("progress", True)

    for name, tool, given in (
        ("a.txt", "Write", {"path": "a.txt", "file_text": BAD}),
        ("b.txt", "Edit", "*** Begin Patch\n*** Add File: b.txt\n+TODO\n*** End Patch"),
        ("c.txt", "multi_replace_string_in_file", {"replacements": [{"filePath": "c.txt"}]}),
    ):
        project.write({name: BAD})
        (said,) = ask("PostToolUse", tool_name=tool, tool_input=given)
        assert f"{name}:1" in said["additionalContext"] == said["hookSpecificOutput"]["additionalContext"]

    assert ask("Stop", parent_agent_id="one", session_id="sub") == []
    (said,) = ask("Stop", "copilot")
    assert said["decision"] == said["hookSpecificOutput"]["decision"] == "block"
    assert ask("Stop") == []
    assert "still red" in ask("Stop", at="1")[0]["message"]
    assert "still red" in ask("Stop", at="2", env={})[0]["systemMessage"]  # VS Code


@pytest.mark.slow
def test_cursor_shows_the_person_a_notice_without_looping(project):
    def stop(count, conversation="c"):
        fields = {"cursor_version": "3", "conversation_id": conversation, "loop_count": count}
        return "".join(each["followup_message"] for each in send(project, "cursor", "stop", **fields)[1])

    project.write({"a.txt": BAD})
    held, relayed, last = stop(0), stop(1), stop(2)
    assert ("not done yet" in held, "still red" in relayed, "a.txt:1" in relayed, last) == (
        True,
        True,
        True,
        "",
    )
    project.write({"a.txt": "TODO  # narness: allow no-todo -- it is a quotation\n"})
    assert ("it is a quotation" in stop(0), stop(1)) == (True, "")
    project.commit({"narness.toml": "nonsense = 1\n"})
    assert ("could not check" in stop(0, "new"), stop(1, "new")) == (True, "")
    code, (said,) = send(project, "codex", "Stop")  # it too hides a failed hook's stderr
    assert (code, "could not check" in said["systemMessage"]) == (0, True)


@pytest.mark.slow
def test_opencode_is_told_of_a_patch_and_gets_trimmed_output(project):
    project.commit({"narness.toml": f"{CONFIG}[trim]\nenabled = true\n"})

    def after(tool, given, output=""):
        fields = {"tool_name": tool, "tool_input": given, "tool_response": {"output": output, "exit": 0}}
        return send(project, "opencode", "tool.execute.after", **fields)[1][0]

    project.write({"a.txt": BAD})
    assert "a.txt:1" in after("apply_patch", {"patchText": "*** Add File: a.txt\n+TODO"})["block"]
    assert 0 < len(after("bash", {"command": "./sync"}, NOISE)["replacement"]) < len(NOISE) / 2


@pytest.mark.slow
def test_the_new_hosts_from_init_to_uninstall(project):
    released = '"$CLAUDE_PROJECT_DIR"/.narness/narness hook --host claude || exit $(($?==2?2:1))'
    old = {
        "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": released}]}]}
    }
    project.commit({".claude/settings.json": json.dumps(old), "sub/a.txt": ""})
    init(project, "--agent", "copilot,opencode")
    assert "Nothing to change" in init(project)
    assert project.narness("check").returncode == 0
    project.commit()

    # Nothing of narness's is on this PATH, and the host has set no variable but these.
    def without_narness(file, event, **env):
        (entry,) = json.loads(project.read(file))["hooks"][event]
        command = entry.get("bash") or entry["hooks"][0]["command"]
        env |= {"PATH": os.defpath, "VIRTUAL_ENV": None, "CLAUDE_PROJECT_DIR": None}
        done = project.run("sh", "-c", command, env=env, cwd="sub")
        assert "No such file" not in done.stderr and "not found" not in done.stderr
        return done.returncode, "missing" in json.loads(done.stdout or "{}").get("message", "")

    cli = {"COPILOT_PROJECT_DIR": str(project.root)}
    assert without_narness(COPILOT, "PreToolUse") == (0, True)
    assert without_narness(".claude/settings.json", "SessionStart", **cli) == (0, True)
    assert without_narness(".claude/settings.json", "PreToolUse", **cli) == (0, False)
    assert without_narness(".claude/settings.json", "PreToolUse") == (1, False)

    healthy = project.narness("doctor").stderr
    assert "GitHub Copilot" in healthy and f"through {OPENCODE}" in healthy
    hooks = json.loads(project.read(COPILOT))
    del hooks["hooks"]["Stop"]
    project.write(
        {COPILOT: json.dumps(hooks), OPENCODE: project.read(OPENCODE).replace('  "session.idle"', "//")}
    )
    weakened = project.narness("check", "--only", "test-discipline").stderr
    assert weakened.count("before the agent stops") == 2 and "after an edit" not in weakened
    project.write({OPENCODE: None, ".github/copilot/settings.json": '{"disableAllHooks": true}'})
    told = project.narness("doctor")
    for words in (
        "nothing calls narness on Stop",
        "OpenCode's plugin here, and it is gone",
        "disableAllHooks",
    ):
        assert words in told.stderr

    project.git("checkout", ".")
    init(project, "--uninstall")
    assert not any((project.root / path).exists() for path in (".github/hooks", ".opencode"))


@pytest.mark.slow
@pytest.mark.needs("hermes-with-narness")
def test_init_enables_narness_in_the_real_hermes(project, tmp_path):
    (tmp_path / "bin").mkdir()
    hermes, env = tmp_path / "bin/hermes", {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    project.run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare")
    hermes.write_text(f"#!{tmp_path}/bare/bin/python\n")
    hermes.chmod(0o755)
    assert f"install -p {tmp_path}/bare/bin/python" in init(project, "--agent", "hermes", code=1, env=env)

    hermes.unlink()
    hermes.symlink_to(shutil.which("hermes-with-narness"))
    assert "plugins enable narness" in init(project, "--agent", "hermes", env=env)
    assert "loads narness as a plugin" in project.narness("doctor", env=env).stderr
    assert "plugins disable narness" in init(project, "--uninstall", "--agent", "hermes", env=env)
    assert "Nothing to change" in init(project, "--uninstall", "--agent", "hermes", env=env)


@pytest.mark.slow
def test_the_plugin_starts_narness_after_a_tool_only_to_trim(project):
    plugin = CHECKOUT / "plugins/narness"
    command = json.loads((plugin / "hooks/hooks.json").read_text())["hooks"]["PostToolUse"][1]["hooks"][0][
        "command"
    ]
    call = {"tool_name": "Bash", "tool_input": {"command": "./sync"}, "tool_response": {"stdout": NOISE}}
    sent = json.dumps({"hook_event_name": "PostToolUse", "session_id": "one", "tool_use_id": "1", **call})

    def run(stdin):
        return project.run(
            "sh", "-c", command, stdin=stdin, env={"CLAUDE_PLUGIN_ROOT": str(plugin)}, cwd="sub"
        )

    project.write({"sub/a.txt": ""})
    assert run("not even JSON").returncode == 0
    project.write({"narness.toml": "[trim]\nenabled = true\n"})
    assert "updatedToolOutput" in run(sent).stdout
    assert project.narness("hook", "--host", "claude", stdin=sent).stdout == ""  # the settings have it too
