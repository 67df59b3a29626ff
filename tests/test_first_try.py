"""The benchmark of the first try, where narness agrees with one command and is blind to another."""

import subprocess
import sys

import pytest

from support import BIN, CHECKOUT

pytestmark = pytest.mark.slow

PRICE = "def is_free(cents):\n    return cents == 0\n"
TEST = (
    "from price import is_free\n\n\ndef test_is_free():\n    assert is_free(0)\n    assert not is_free(1)\n"
)
# No tool of narness knows this rule, and no file of the project tells it to run this.
OWN_RULE = """python -c "exit('[1 ]' in open('price.py').read())" """


def test_it_records_the_commands_ahead_then_scores_each_trial_and_restores_the_project(repo, tmp_path):
    repo.write({"pyproject.toml": "[tool.pytest.ini_options]\n", "price.py": PRICE, "test_price.py": TEST})
    repo.write({".gitignore": "__pycache__/\n"}).commit()
    repo.write({".gitignore": "__pycache__/\n.env\n", ".env": "KEPT=1\n"}).commit()
    out = tmp_path / "out"

    def state():
        hooks = sorted((repo.root / ".git/hooks").glob("*"))
        return repo.git("status", "--porcelain=v2", "--branch"), hooks

    def benchmark(*args):
        commands = ["--test", f"{BIN}/pytest -q", "--lint", OWN_RULE.replace("python", sys.executable, 1)]
        argv = [sys.executable, CHECKOUT / "benchmarks/first_try", repo.root, "--out", out, *commands, *args]
        return subprocess.run([*argv, "--commits", "1"], capture_output=True, text=True)

    before = state()
    assert benchmark("--prepare", "--narness", "missing").returncode == 0
    record = (out / "commands.json").read_text()

    done = benchmark("--narness", BIN / "narness")
    verdicts = {line[:28].strip(): line[28:44].strip() for line in done.stdout.splitlines()[:-1]}
    assert [name for name, verdict in verdicts.items() if verdict != "right"] == ["fault 1 lint"], done
    assert (len(verdicts), verdicts["fault 1 lint"], done.returncode) == (6, "WRONG", 1)
    assert "+planted = [1 ]" in (out / "fault-1-lint.txt").read_text()
    assert (out / "commands.json").read_text() == record
    assert (state(), repo.read(".env")) == (before, "KEPT=1\n")

    repo.write({"notes.txt": "Unsaved work.\n"})
    assert "uncommitted changes" in benchmark("--prepare").stderr
    assert (repo.root / "notes.txt").exists()
