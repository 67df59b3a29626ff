"""What people built on the first release goes on working."""

import json
import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

SETTINGS = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "cursor": ".cursor/hooks.json",
    "gemini": ".gemini/settings.json",
}
TRIMMING = {"narness.toml": "[trim]\nenabled = true\n"}
PLUGIN = """
    from narness.api import BuiltIn, Child, PythonProject, hookimpl

    class Notebooks(PythonProject):
        litter = (*PythonProject.litter, ".ipynb_checkpoints")

    class Older(BuiltIn):
        checkpoint, tool, language, additional = "lint", "older", "python", True

        def run(self, job):
            child = Child(["cat"], job.project.folder, {}, job.leash)
            child.close()
            job.notes.append(f"{child.leash.seconds:.0f} s, {'__pycache__' in job.project.litter}")
            return []

    @hookimpl
    def narness_checks():
        return [Older()]
"""


def first_settings(host):
    return (Path(__file__).parent / f"stored/1/agents/{host}.json").read_text()


def init(repo, *args):
    done = repo.narness("init", "--yes", "--no-workflow", "--no-git-hooks", *args)
    assert done.returncode == 0, done.stdout + done.stderr


def calls(repo, host):
    events = json.loads(repo.read(SETTINGS[host]))["hooks"]
    return {
        event: [call for group in groups for call in group.get("hooks", [group])]
        for event, groups in events.items()
    }


@pytest.mark.parametrize("host", SETTINGS)
def test_a_refresh_keeps_what_was_tuned_in_the_first_releases_hooks(repo, host):
    init(repo.write(TRIMMING), "--agent", host)
    fresh = calls(repo, host)
    tuned = re.sub(r'"timeout": \d+', '"timeout": 777, "statusMessage": "mine"', first_settings(host))
    init(repo.write({SETTINGS[host]: tuned}), "--agent", host)
    refreshed = calls(repo, host)
    for event in json.loads(tuned)["hooks"]:
        assert refreshed[event] == [{**fresh[event][0], "timeout": 777, "statusMessage": "mine"}]


def test_a_timeout_that_nobody_tuned_follows_the_hooks_work(repo):
    quick = first_settings("claude").replace('"timeout": 900', '"timeout": 30')  # as with no check of edits
    init(repo.write({**TRIMMING, SETTINGS["claude"]: quick}), "--agent", "claude")
    assert calls(repo, "claude")["PostToolUse"][0]["timeout"] == 900


def test_uninstalling_removes_the_first_releases_hooks(repo):
    init(repo.write({file: first_settings(host) for host, file in SETTINGS.items()}), "--uninstall")
    assert [file for file in SETTINGS.values() if (repo.root / file).exists()] == []


def test_uninstalling_after_a_refresh_restores_the_persons_file(repo):
    own = '{"hooks": {}}'
    init(repo.write({SETTINGS["claude"]: own}), "--agent", "claude")
    init(repo.write(TRIMMING), "--agent", "claude")
    assert "WebFetch" in repo.read(SETTINGS["claude"])
    init(repo, "--uninstall")
    assert repo.read(SETTINGS["claude"]) == own


def test_a_plugin_may_use_the_first_releases_names(repo, tmp_path):
    site = tmp_path / "site"
    repo.write({"a.py": "", "narness.toml": "[checkpoints.lint]\ntimeout = 77\n"}).write(
        {
            "../site/older.py": PLUGIN,
            "../site/older-1.dist-info/METADATA": "Name: older\nVersion: 1\n",
            "../site/older-1.dist-info/entry_points.txt": "[narness]\nolder = older\n",
        }
    )
    done = repo.narness("check", "--all", "--only", "lint", env={"PYTHONPATH": str(site)})
    assert done.returncode == 0 and "77 s, True" in done.stdout + done.stderr, done.stderr
