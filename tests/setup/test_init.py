import json
import os
import pty
import subprocess
import tomllib

import pytest

from support import BIN

ALL = ("--agent", "claude,codex,gemini,cursor")
PROJECT = {
    "pyproject.toml": "[project]\nname = 'shop'\nversion = '1'\n[tool.ruff]\n",
    "shop.py": "def net() -> int:\n    return 1\n",
    ".gitignore": "__pycache__\n",
}
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "echo é // {"}]}
SETTINGS = {"model": "m", "hooks": {"PreToolUse": [THEIRS]}, "env": {}}


def init(repo, *args, code=0, **options):
    done = repo.narness("init", "--yes", *args, **options)
    assert done.returncode == code and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done


def snapshot(repo):
    files = [
        *(repo.root / ".git/hooks").glob("*"),
        *(f for f in repo.root.rglob("*") if ".git" not in f.parts),
    ]
    return {file: file.is_file() and (file.read_bytes(), file.stat().st_mode) for file in files}


@pytest.mark.needs("actionlint")
@pytest.mark.slow
def test_install_pass_repeat_and_uninstall(repo, tmp_path):
    repo.commit({**PROJECT, "docs/a.md": "a\n"})
    before = snapshot(repo)
    unasked = repo.narness("init", *ALL)
    assert unasked.returncode == 1 and "--yes" in unasked.stderr
    preview = init(repo, "--dry-run", *ALL).stdout
    assert "+++ .codex/hooks.json" in preview
    assert "write .narness/narness, a generated script" in preview and "#!/bin/sh" not in preview
    assert snapshot(repo) == before

    said = init(repo, *ALL, cwd="docs").stdout
    assert "approve" in said and "NARNESS_SOURCE" in said
    written = tomllib.loads(repo.read("narness.toml"))
    assert written["version"] == 1 and "coverage" not in written["checkpoints"]
    assert written["checkpoints"]["lint"] == {"tools": {"python": "ruff"}}
    assert (
        json.loads(repo.read(".gemini/settings.json"))["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"] > 1e6
    )
    cursor = json.loads(repo.read(".cursor/hooks.json"))
    assert cursor["version"] == 1 and cursor["hooks"]["stop"][0]["loop_limit"] == 4
    linted = repo.run("actionlint")
    assert linted.returncode == 0, linted.stdout
    after = snapshot(repo)
    for data, _ in filter(None, after.values()):
        assert os.fsencode(tmp_path) not in data and os.fsencode(BIN) not in data

    assert "Nothing to change" in init(repo).stdout
    assert repo.check().code == 0
    repo.git("add", "-A")
    repo.git("commit", "-m", "Add narness")
    init(repo, "--uninstall")
    assert snapshot(repo) == before
    whys = " ".join(each["why"] for each in repo.check("--only", "test-discipline").findings)
    for family in ("Claude Code", "Codex", "Gemini CLI", "Cursor", "CI", "launcher"):
        assert family in whys


@pytest.mark.slow
@pytest.mark.parametrize(("answer", "code"), [(b"y\n", 0), (b"\n", 1)])
def test_a_terminal_is_asked(repo, answer, code):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    done = subprocess.run([BIN / "narness", "init"], cwd=repo.root, stdin=terminal, capture_output=True)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, (repo.root / "narness.toml").exists()) == (code, code == 0)


@pytest.mark.slow
def test_merges_keep_the_persons_text(repo, tmp_path):
    tabbed = json.dumps(SETTINGS, indent="\t", ensure_ascii=False).replace("\n", "\r\n")
    repo.commit(
        {
            "shared.json": b"\xef\xbb\xbf" + tabbed.encode(),
            ".codex/hooks.json": json.dumps(SETTINGS).encode(),
            ".gemini/settings.json": b'// mine\n{\n    /* a } */\n    "ui": {"a": [1.50]} // last\n}\n',
            ".cursor/hooks.json": b'{\n  "version": 1,\n  "hooks": {}\n}\n',
            "pyproject.toml": "[tool.narness]\n",
        }
    )
    (repo.root / ".claude").mkdir()
    (repo.root / ".claude/settings.json").symlink_to("../shared.json")
    before = snapshot(repo)
    init(repo)
    merged = repo.read("shared.json")
    assert "\n" not in merged.replace("\r\n", "") and "\n " not in merged and "é" in merged
    assert list(json.loads(merged[1:])) == list(SETTINGS)
    assert json.loads(merged[1:])["hooks"]["PreToolUse"][0] == THEIRS
    assert '[1.50]}, // last\n    "hooks": {\n        "SessionStart"' in repo.read(".gemini/settings.json")
    assert not (repo.root / "narness.toml").exists()
    init(repo, "--uninstall")
    assert snapshot(repo) == before

    init(repo)
    init(repo, "--uninstall", env={"XDG_STATE_HOME": str(tmp_path / "another machine")})
    assert repo.git("diff", "--name-only") == ".cursor/hooks.json"


@pytest.mark.slow
def test_a_refresh_touches_only_what_narness_wrote(repo):
    init(repo, "--agent", "claude")
    settings = json.loads(repo.read(".claude/settings.json"))
    settings["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 77
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"] = ".narness/narness hook --older"
    settings["hooks"]["PreToolUse"][0]["matcher"] = "Bash"  # as the first release wrote it
    settings["hooks"]["PreToolUse"][0]["hooks"] += THEIRS["hooks"]
    off = "".join(
        f'{name} = "off"\n' for name in ("format", "compile", "lint", "invariants", "test-discipline")
    )
    edited = {
        "narness.toml": f"{repo.read('narness.toml')}# mine\n[moments.edit]\n{off}",
        ".github/workflows/narness.yml": repo.read(".github/workflows/narness.yml") + "# mine\n",
    }
    repo.write({**edited, ".claude/settings.json": json.dumps(settings, indent=2)})
    init(repo)
    hooks = json.loads(repo.read(".claude/settings.json"))["hooks"]
    assert "PostToolUse" not in hooks and hooks["Stop"] == settings["hooks"]["Stop"]
    assert hooks["PreToolUse"][0] == THEIRS and "--host claude" in str(hooks["PreToolUse"][1])
    init(repo, "--uninstall")
    assert json.loads(repo.read(".claude/settings.json")) == {"hooks": {"PreToolUse": [THEIRS]}}
    assert {name: repo.read(name) for name in edited} == edited


def test_files_that_do_not_parse_are_named_and_left(repo):
    broken = {
        ".claude/settings.json": b'{"a": 1,}',
        ".cursor/hooks.json": b'{"hooks": []}',
        ".gemini/settings.json": b"\xff\xfe{\0}\0",
        ".pre-commit-config.yaml": b"repos: [\n",
    }
    done = init(repo.write(broken), *ALL, code=1)
    for name, data in broken.items():
        assert name in done.stderr and (repo.root / name).read_bytes() == data
    assert "narness" in repo.read(".codex/hooks.json")


@pytest.mark.slow
@pytest.mark.needs("actionlint")
@pytest.mark.parametrize(
    ("url", "is_public"), [("https://example.org/a/narness", True), ("https://t:secret@example.org/a", False)]
)
def test_only_a_public_source_is_written_down(repo, tmp_path, url, is_public):
    record = tmp_path / "site/narness-1.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Name: narness\nVersion: 1\n")
    origin = {"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc123"}}
    (record / "direct_url.json").write_text(json.dumps(origin))
    repo.write({".pre-commit-config.yaml": "repos: []\n"})
    init(repo, env={"PYTHONPATH": str(record.parent)})
    for name in (".github/workflows/narness.yml", ".narness/narness", ".pre-commit-config.yaml"):
        assert (url in repo.read(name)) == is_public
    assert repo.run("actionlint").returncode == 0


@pytest.mark.slow
def test_dependencies_that_are_not_installed_yet(repo):
    manifest = json.dumps({"devDependencies": {"typescript": "5"}})
    repo.write({"package.json": manifest, "pnpm-lock.yaml": "", "tsconfig.json": "{}", "a.ts": ""})
    said = init(repo, "--dry-run", env={"PATH": f"{BIN}{os.pathsep}{os.defpath}"}).stdout
    assert "Not installed yet: tsc. Run `pnpm install`." in said and "[[commands]]" not in said
