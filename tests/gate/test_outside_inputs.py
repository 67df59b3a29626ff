"""A cached or a warm verdict is the cold one, whatever changes where git does not look."""

import json
import random

import pytest

from hook_support import Agent
from python_support import make_environment
from support import BIN
from warm_support import WARM

pytestmark = pytest.mark.slow
TEST = """
    import os

    import editable
    import hooked
    import installed
    from built.m0 import RATE


    def test_rates():
        assert editable.RATE == hooked.RATE == installed.RATE == RATE == 1
        assert os.environ.get("RATE", "1") == os.environ.get("CLAUDE_RATE", "1") == "1"
        with open("{outside}/rate.txt") as file:
            assert file.read() == "RATE = 1\\n"
"""
HOOK = "import sys; sys.path.append({!r})\n"
COMMIT = ("--moment", "commit", "--only", "compile,lint,test")


@pytest.fixture
def rates(repo, tmp_path):
    """A project with a change that passes. Returns the files elsewhere that its test depends on."""
    packages, outside = make_environment(repo.root / ".venv"), tmp_path / "outside"
    origin = {"url": (outside / "hooked").as_uri(), "dir_info": {"editable": True}}
    places = [
        outside / "editable/editable.py",
        outside / "hooked/hooked.py",
        outside / "rate.txt",
        packages / "installed/__init__.py",
        repo.root / "built/m0.py",
    ]
    repo.write({f"built/m{n}.py": "" for n in range(600)} | dict.fromkeys(map(str, places), "RATE = 1\n"))
    repo.write(
        {
            f"{packages}/editable.pth": f"{outside}/editable\n",
            f"{packages}/hooked.pth": HOOK.format(f"{outside}/hooked"),
            f"{packages}/hooked-1.dist-info/direct_url.json": json.dumps(origin),
            "../ruff.toml": "[lint]\nselect = ['F']\n",
        }
    )
    repo.commit({".gitignore": ".venv\nbuilt\n", "pytest.ini": "[pytest]\npythonpath = .\n", "use.py": ""})
    repo.write(
        {
            "test_rates.py": TEST.format(outside=outside).replace(
                "import hooked", "import hooked  # ty: ignore"
            )
        }
    )
    repo.write({"use.py": "import editable\nimport installed\n\nprint(editable.RATE + installed.RATE + 1)\n"})
    return places


def test_a_pass_outlasts_what_leaves_the_installed_packages_as_they_are(repo, rates, tmp_path):
    def is_cached():
        return repo.check("--moment", "commit", "--only", "test").result("test")["cached"]

    installed = rates[3]
    (tmp_path / "in-the-installers-cache").hardlink_to(installed)
    assert not is_cached()
    (tmp_path / "in-another-environment").hardlink_to(installed)
    assert is_cached()
    (installed.parent.parent / "__pycache__").mkdir()
    assert is_cached()
    installed.write_text("RATE = 2\n")
    assert not is_cached()


def test_a_pass_outlasts_none_of_its_inputs(repo, rates):
    def status(**env):
        result = repo.check("--moment", "commit", "--only", "test", env=env).result("test")
        return "cached" if result["cached"] else result["status"]

    assert [status(), status(), status(CLAUDE_PROJECT_DIR="/x")] == ["passed", "cached", "cached"]
    assert [status(RATE="2"), status(CLAUDE_RATE="2")] == ["failed", "failed"]
    for file in rates:
        file.write_text("RATE = 2\n")
        assert status() == "failed", file
        file.write_text("RATE = 1\n")
        assert status() == "passed", file


@pytest.mark.parametrize(
    "settings", ["../ruff.toml", "../home/.config/ruff/ruff.toml", "../shared/base.toml"]
)
def test_a_pass_does_not_outlast_settings_outside_the_repository(repo, settings):
    own = {"ruff.toml": f'extend = "{settings}"\n'} if "base" in settings else {}
    repo.write({**own, "a.py": "print(1)\n", settings: "[lint]\nselect = ['F']\n"})
    assert [repo.check("--only", "lint").result("lint")["cached"] for _ in range(2)] == [False, True]
    assert repo.write({settings: "[lint]\nselect = ['T']\n"}).check("--only", "lint").located == [
        ("a.py", 1, "T201")
    ]


def test_a_pass_outlasts_no_tag_listing_or_variable_with_a_built_name(repo, tmp_path):
    test = """
        import os, subprocess

        def test_it():
            assert os.listdir("../outside") == []
            assert not subprocess.check_output(["git", "tag"])
            assert "GEMINI_" + "MODEL" not in os.environ
    """
    (outside := tmp_path / "outside").mkdir()
    repo.commit({"pytest.ini": "[pytest]\n"})
    repo.write({"test_it.py": test})

    def status(**env):
        result = repo.check("--moment", "commit", "--only", "test", env=env).result("test")
        return "cached" if result["cached"] else result["status"]

    assert [status(), status(), status(GEMINI_MODEL="b")] == ["passed", "cached", "failed"]
    repo.git("tag", "v1")
    assert status() == "failed"
    repo.git("tag", "-d", "v1")
    (outside / "new").touch()
    assert status() == "failed"


def test_the_commit_after_a_green_stop_runs_nothing_again(repo, rates):
    repo.git("stash", "-uq")
    agent = Agent(repo, env={"CLAUDE_PROJECT_DIR": str(repo.root)})
    agent.start()
    repo.git("stash", "pop")
    assert agent.send("Stop").code == 0
    check = f"{BIN}/narness check --moment commit --staged --json ../report.json"
    repo.write({".git/hooks/pre-commit": f"#!/bin/sh\n{check}\n"})
    (repo.root / ".git/hooks/pre-commit").chmod(0o755)
    repo.git("add", "-A")
    assert repo.run("git", "commit", "-m", "rates", env={"CLAUDECODE": "1"}).returncode == 0
    results = json.loads(repo.read("../report.json"))["results"]
    assert {each["checkpoint"] for each in results if each["cached"]} >= {"compile", "lint", "test"}
    assert [each for each in results if each["status"] == "passed" and not each["cached"]] == []


@pytest.mark.longest
def test_cached_and_warm_runs_agree_with_cold_ones(repo, rates, tmp_path, request):
    chance, env = random.Random(3), {}
    request.addfinalizer(lambda: repo.narness("warm", "stop"))

    def edit(file):
        return lambda is_good: file.write_text("RATE = 1\n" if is_good else "RATE = ''\n")

    changes = [
        *map(edit, rates),
        lambda is_good: env.update(RATE="1" if is_good else "2"),
        lambda is_good: repo.write({"../ruff.toml": f"[lint]\nselect = ['{'F' if is_good else 'T'}']\n"}),
    ]
    moves = [("add", "-A"), ("reset",), ("status",), ("update-index", "--assume-unchanged", "use.py")]
    reused = 0

    def compare(flags):
        nonlocal reused
        kept = repo.check(*flags, env=env | WARM)
        cold = repo.check(*flags, "--no-cache", env=env | {"XDG_CACHE_HOME": str(tmp_path / "cold")})
        assert (kept.code, kept.located) == (cold.code, cold.located), kept.stderr
        reused += any(each["cached"] for each in kept.report["results"])

    fast = ("--fast", "--only", "compile,lint")
    for change in chance.sample(changes, len(changes)):
        repo.git(*chance.choice(moves))
        flags = (*COMMIT, *chance.choice([(), (), ("--staged",)]))
        for is_good in (True, False):
            change(is_good)
            compare(fast)
            compare(flags)
        change(True)
    assert reused and repo.narness("warm", "status").stdout.count("compile-ty") == 1
