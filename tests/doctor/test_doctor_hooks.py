import json
import shutil
from pathlib import Path

import pytest
import tomli_w

from doctor_support import doctor, problems, script

pytestmark = pytest.mark.slow

CLAUDE = ".claude/settings.json"
LAUNCHER = ".narness/narness"


def init(repo, agents):
    done = repo.narness("init", "--yes", "--no-workflow", "--agent", agents)
    assert done.returncode == 0, done.stderr


def rules(results, status):
    return sorted(each["rule"] for each in results if each["status"] == status)


def test_what_init_writes_is_healthy_until_the_settings_are_spoilt(repo):
    assert rules(doctor(repo), "warning") == ["no-hooks", "no-hooks"]
    init(repo, "claude,cursor")
    healthy = {each["where"]: each["status"] for each in doctor(repo)}
    installed = ["Claude Code", "Cursor", LAUNCHER, ".git/hooks/pre-commit", ".git/hooks/pre-push"]
    assert healthy == dict.fromkeys(installed, "ok")

    settings = json.loads(repo.read(CLAUDE))
    hooks = settings["hooks"]
    del hooks["Stop"]
    hooks["PostToolUse"][0]["matcher"] = "Edit|MultiEdit|NotebookEdit"
    hooks["PreToolUse"].append({"type": "command", "command": "true"})
    hooks["SessionStart"][0]["hooks"][0]["command"] = "touch ran; narness hook --host claude"
    user = Path.home() / CLAUDE
    repo.write({CLAUDE: json.dumps(settings), user: '{"disableAllHooks": true}', ".cursor/hooks.json": "{,"})
    results = doctor(repo)
    found = problems(results)
    assert found.keys() == {
        (CLAUDE, "missing-event"),
        (CLAUDE, "matcher"),
        (CLAUDE, "settings"),
        (str(user), "hooks-disabled"),
        (".cursor/hooks.json", "settings"),
    }
    assert found[CLAUDE, "matcher"]["why"].endswith("misses Write")
    assert rules(results, "warning") == ["edited-hook"]
    assert not (repo.root / "ran").exists()

    local = {"disableAllHooks": False, "enabledPlugins": {"narness@narness": True}}
    results = doctor(repo.write({".claude/settings.local.json": json.dumps(local)}))
    assert rules(results, "problem") == ["settings", "settings"]
    assert "hook-twice" in rules(results, "note")


def test_the_launcher(repo):
    init(repo, "claude")
    script(repo, ".venv/bin/narness", "echo 'No module named narness' >&2; exit 1")
    assert "No module named" in problems(doctor(repo))[LAUNCHER, "launcher"]["why"]
    shutil.rmtree(repo.root / ".venv")
    script(repo, LAUNCHER, "touch ran")
    assert rules(doctor(repo), "warning") == ["edited-hook"]
    assert not (repo.root / "ran").exists()
    (repo.root / LAUNCHER).chmod(0o644)
    assert "chmod +x" in problems(doctor(repo))[LAUNCHER, "launcher"]["fix"]
    assert "missing" in problems(doctor(repo.write({LAUNCHER: None})))[LAUNCHER, "launcher"]["why"]


def test_codex_needs_trust_and_approval_of_the_hook_as_it_stands(repo):
    def stop_hook(**extra):
        handler = {"type": "command", "command": "narness hook --host codex", **extra}
        return repo.write({".codex/hooks.json": json.dumps({"hooks": {"Stop": [{"hooks": [handler]}]}})})

    user = Path.home() / ".codex/config.toml"
    assert rules(doctor(stop_hook().write({user: ""})), "problem") == ["unapproved", "untrusted"]
    reported_by_codex = "sha256:e64fd63bfc996a27d71e14d59c8a78b32ce730ea579d50de0a1c152641fa638a"
    state = {f"{repo.root}/.codex/hooks.json:stop:0:0": {"trusted_hash": reported_by_codex}}
    trust = {"projects": {str(repo.root): {"trust_level": "trusted"}}, "hooks": {"state": state}}
    assert rules(doctor(repo.write({user: tomli_w.dumps(trust)})), "problem") == []
    assert rules(doctor(stop_hook(timeout=5)), "problem") == ["unapproved"]


def test_gemini_needs_a_trusted_folder_and_enabled_hooks(repo):
    init(repo, "gemini")
    home = Path.home() / ".gemini"
    trust = {str(repo.root.parent): "TRUST_FOLDER"}
    repo.write({home / "trustedFolders.json": json.dumps(trust), home / "settings.json": "// mine\n{}"})
    assert rules(doctor(repo), "problem") == []
    command = json.loads(repo.read(".gemini/settings.json"))["hooks"]["AfterAgent"][0]["hooks"][0]["command"]
    repo.write(
        {
            home / "trustedFolders.json": json.dumps({**trust, str(repo.root): "DO_NOT_TRUST"}),
            home / "settings.json": json.dumps({"hooksConfig": {"enabled": False, "disabled": [command]}}),
        }
    )
    assert rules(doctor(repo), "problem") == ["hooks-disabled", "hooks-disabled", "untrusted"]


def test_git_hooks_that_git_would_not_run(repo):
    init(repo, "claude")
    (repo.root / ".git/hooks/pre-push").chmod(0o644)
    assert problems(doctor(repo)).keys() == {(".git/hooks/pre-push", "git-hook")}
    repo.git("config", "core.hooksPath", "elsewhere")
    assert "core.hooksPath" in problems(doctor(repo))[".git/hooks/pre-commit", "git-hook"]["why"]


@pytest.mark.needs("pre-commit")
def test_a_stage_that_pre_commit_is_not_installed_for(repo):
    hooks = [{"id": "narness"}, {"id": "narness-full", "stages": ["pre-push"]}]
    repo.write(
        {".pre-commit-config.yaml": json.dumps({"repos": [{"repo": ".", "rev": "v1", "hooks": hooks}]})}
    )
    assert repo.run("pre-commit", "install").returncode == 0
    (problem,) = problems(doctor(repo)).values()
    assert repo.run(*problem["fix"].split("`")[1].split()).returncode == 0
    assert not problems(doctor(repo))
