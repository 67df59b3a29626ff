"""Whichever write `narness init` is killed at, running it again gives what one whole run gives."""

import itertools
import shutil

import pytest

from kill_support import killed_at

MINE = "#!/bin/sh\necho mine\n"
INSTALL, UNINSTALL = ("init", "--yes"), ("init", "--yes", "--uninstall")


def contents(repo):
    found = [
        *repo.root.glob(".git/hooks/*"),
        *(each for each in repo.root.rglob("*") if ".git" not in each.parts),
    ]
    return {file: (file.read_bytes(), file.stat().st_mode) for file in found if file.is_file()}


@pytest.fixture
def project(repo):
    repo.commit({"CLAUDE.md": "", ".gemini/settings.json": '{ "hooks": {} }', "a.txt": ""})
    repo.write({".git/hooks/pre-commit": MINE})
    (repo.root / ".git/hooks/pre-commit").chmod(0o755)
    return repo


@pytest.mark.slow
@pytest.mark.parametrize("command", [INSTALL, UNINSTALL])
def test_a_rerun_mends_a_kill_at_any_write(project, tmp_path, command):
    folders, original = (project.root, tmp_path / "home"), contents(project)
    if command == UNINSTALL:
        project.narness(*INSTALL)
    for folder in folders:
        shutil.copytree(folder, tmp_path / "saved" / folder.name)
    project.narness(*command)
    expected = contents(project)
    for skipped in itertools.count():
        for folder in folders:
            shutil.rmtree(folder)
            shutil.copytree(tmp_path / "saved" / folder.name, folder)
        env = killed_at(tmp_path, project.root, "os.rename", "os.remove", skipped=skipped)
        if project.narness(*command, env=env).returncode == 0:
            break
        assert project.narness(*command).returncode == 0
        assert contents(project) == expected, skipped
        if command == INSTALL:
            project.narness(*UNINSTALL)
        assert contents(project) == original, skipped
    assert skipped > 4


@pytest.mark.parametrize("command", [INSTALL, UNINSTALL])
@pytest.mark.slow
def test_a_hook_that_was_left_aside_runs_again(project, command):
    hook = project.root / ".git/hooks/pre-commit"
    hook.rename(hook.with_suffix(".before-narness"))
    project.narness(*command)
    assert "mine" in project.run("git", "commit", "--allow-empty", "-m", "empty").stderr
