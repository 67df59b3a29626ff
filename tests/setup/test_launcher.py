import json
import os

import pytest

SETTINGS = {
    ".claude/settings.json": ("Stop", "CLAUDE_PROJECT_DIR"),
    ".codex/hooks.json": ("Stop", "NO_VARIABLE"),
    ".gemini/settings.json": ("AfterAgent", "GEMINI_PROJECT_DIR"),
    ".cursor/hooks.json": ("stop", "CURSOR_PROJECT_DIR"),
}


@pytest.mark.parametrize("shell", ["/bin/sh", "/bin/bash"])
@pytest.mark.slow
def test_only_narness_itself_can_block(repo, tmp_path, shell):
    repo.root = repo.root.rename(tmp_path / "a b's")
    repo.write({"deep/er/a.txt": ""}).narness("init", "--yes", "--agent", "claude,codex,gemini,cursor")

    def provide(name, script):
        repo.write({name: script})
        (repo.root / name).chmod(0o755)

    def expect(code, words):
        for file, (event, variable) in SETTINGS.items():
            (entry,) = json.loads(repo.read(file))["hooks"][event]
            env = {variable: str(repo.root), "VIRTUAL_ENV": None, "PATH": f"{repo.root}/bin:{os.defpath}"}
            command = entry.get("hooks", [entry])[0]["command"]
            done = repo.run(shell, "-c", command, stdin="payload", env=env, cwd="deep/er")
            assert done.returncode == code and words in done.stderr, (file, done)

    expect(1, "not installed, so nothing was checked")
    provide(".venv/bin/narness", "#!/gone/python\n")
    expect(1, "broken, so nothing was checked")
    provide("bin/narness", "#!/bin/sh\ncat >&2\nexit 2\n")
    expect(2, "payload")
    provide(".venv/bin/narness", "#!/bin/sh\necho own $1 >&2\n")
    expect(0, "own hook")
    provide(".venv/bin/narness", "#!/bin/sh\nexit 139\n")
    expect(1, "nothing was checked")
    repo.write({".narness/narness": None})
    expect(1, ".narness/narness")
