"""Mangled input gets an answer or a message, never a crash."""

import json
import random
from pathlib import Path

import pytest
import tomli_w

from narness import cli
from support import CHECKOUT, mangled_text

pytestmark = pytest.mark.slow

ODD = [
    "",
    " ",
    "\0",
    "[",
    "**/[",
    "\\",
    "!",
    "../x",
    "/",
    "é" * 300,
    "(",
    "$$$",
    -1,
    0,
    1e999,
    True,
    [],
    [[]],
    [""],
    {},
    {"": {}},
]
CONFIG = {
    "version": 1,
    "exclude": ["vendor/**"],
    "moments": {"edit": {"test": "off"}},
    "checkpoints": {"invariants": {"timeout": 9, "off": ["no-panic"]}, "coverage": {"changed": 80}},
    "agents": {"stop-blocks": 2},
    "invariants": [
        {"id": "a", "language": "python", "pattern": "print($$$)", "paths": ["*.py"], "why": "w", "fix": "f"},
        {"id": "b", "regex": "x+", "why": "w", "fix": "f"},
    ],
    "commands": [{"checkpoint": "invariants", "id": "c", "run": ["true", "{files}"], "paths": ["*.py"]}],
    "allow": [{"rule": "a", "path": "a.py", "reason": "r"}],
}


def mangled(chance, value):
    """A copy with one value, at any depth, replaced by an odd one or left out."""
    if not (isinstance(value, dict | list) and value) or chance.random() < 0.05:
        return chance.choice(ODD)
    copy = value.copy()
    key = chance.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    copy[key] = mangled(chance, copy[key])
    if chance.random() < 0.05:
        del copy[key]
    return copy


def test_configurations_and_waivers(repo, monkeypatch, capfd):
    chance = random.Random(1)
    repo.commit({"narness.toml": tomli_w.dumps(CONFIG)})
    monkeypatch.chdir(repo.root)
    words = ["#", "narness:", "allow", "a", "b,", "--", "reason", "*/", "\n", "\r", "'", "\N{EM DASH}", "\f"]
    for _ in range(80):
        config = mangled(chance, CONFIG)
        remark = "# narness: allow " + " ".join(chance.choices(words, k=6))
        text = tomli_w.dumps(config if isinstance(config, dict) else {})
        repo.write({"narness.toml": text.encode(), "a.py": f"{remark}\nprint(x)".encode()})
        assert cli.run(["check", "--only", "invariants"]) in (0, 1)
        assert "plugin raised" not in capfd.readouterr().err, text


def test_payloads(repo):
    chance = random.Random(2)
    repo.commit({"a.py": "x = 1\n"})
    for file in sorted((Path(__file__).parent / "agents/payloads").glob("*-edit.json")) * 5:
        payload = json.loads(file.read_text().replace("/repo", str(repo.root)))
        part = chance.choice(
            ["tool_input", "tool_input", "tool_response", "cwd", "session_id", "workspace_roots"]
        )
        stdin = json.dumps({**payload, part: mangled(chance, payload.get(part))})
        done = repo.narness("hook", "--host", file.name.partition("-")[0], stdin=stdin)
        assert done.returncode == 0 or (done.returncode, done.stderr[:7]) == (1, "narness"), (
            stdin,
            done.stderr,
        )


@pytest.mark.parametrize(
    ("command", "text"),
    [
        (["commit-msg"], "feat(cart)!: drop v1\n\nBREAKING CHANGE: call /v2\n# a comment\nRefs: #1\n"),
        (
            ["compress", "--dry-run"],
            "---\na: b\n---\n- Please utilize `a`, [b](c) and @d.md\n\n> e\n\n```\nf\n```\n",
        ),
        (["evals", "measure"], (CHECKOUT / "tests/stored/1/snapshot.json").read_text()),
        (
            ["trim", "replay"],
            '{"message": {"content": [{"type": "tool_result", "content": [{"text": "a"}]}]}}\n',
        ),
    ],
    ids=["commit-msg", "compress", "evals", "replay"],
)
def test_mangled_files(repo, monkeypatch, command, text):
    chance = random.Random(0)
    monkeypatch.chdir(repo.root)
    for _ in range(60):
        repo.write({"given.md": mangled_text(text, chance).encode()})
        assert cli.run([*command, "given.md"]) in (0, 1)
