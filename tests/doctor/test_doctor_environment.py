import json
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from doctor_support import doctor, problems, script

PROJECT = '[project]\nname = "shop"\nversion = "1"\n'


@pytest.mark.slow
def test_each_project_gets_the_gates_tool_and_its_version(repo):
    script(repo, "lint.sh", "touch ran")
    repo.write(
        {
            "a/pyproject.toml": PROJECT + "[tool.pytest.ini_options]\n[tool.coverage.run]\n",
            "a/shop.py": "",
            "a/tests/test_shop.py": "",
            "b/pyproject.toml": PROJECT + "[tool.black]\n",
            "b/shop.py": "",
            "narness.toml": """
                commands = [
                    { checkpoint = "lint", id = "mine", run = ["./lint.sh"] },
                    { checkpoint = "test", id = "gone", run = ["no-such-program"] },
                ]
            """,
        }
    )
    script(repo, "b/.venv/bin/black", "echo broken >&2; exit 3")
    (repo.root / "b/.venv/bin/python").symlink_to(Path(sys.executable).resolve())
    repo.write({"b/.venv/pyvenv.cfg": f"home = {Path(sys.executable).resolve().parent}\n"})
    results = doctor(repo)
    found = {each["where"]: each for each in results}
    for checkpoint, tool in {"lint": "ruff", "test": "pytest", "coverage": "coverage"}.items():
        assert found[f"{checkpoint} (python in a)"]["version"] == version(tool)
    assert found["format (python in a)"]["status"] == "warning"
    assert problems(results).keys() == {("format (python in b)", "tool"), ("test", "tool")}
    assert "exited 3: broken" in found["format (python in b)"]["why"]
    assert found["lint"]["status"] == "ok"
    assert not (repo.root / "ran").exists()


@pytest.mark.slow
@pytest.mark.needs("cargo", "cargo-clippy", "cargo-nextest", "cargo-llvm-cov")
def test_rust_tools_tell_their_versions(repo):
    manifest = '[package]\nname = "shop"\nversion = "0.1.0"\n'
    results = doctor(repo.write({"Cargo.toml": manifest, "src/lib.rs": "", ".config/nextest.toml": ""}))
    found = {each["where"]: each for each in results}
    for checkpoint, command in {"test": "nextest", "coverage": "llvm-cov", "lint": "clippy"}.items():
        said = repo.run("cargo", command, "--version").stdout.split()
        assert found[f"{checkpoint} (rust in .)"]["version"] == said[1]


def test_requirements(repo):
    script(repo, "tool", 'test "$1" = version && echo "x86_64 tool v3.10.2-nightly" >&2')
    asked = 'command = "./tool", version-args = ["version"]'
    cases = {
        f'{asked}, min = "3.9", max = "3.10"': "ok",
        f'{asked}, min = "3.10.2.0", max = "3"': "ok",
        f'{asked}, min = "3.10.3"': "problem",
        f'{asked}, max = "3.9"': "problem",
        'command = "./tool", min = "1"': "problem",
        'command = "git"': "ok",
        'mcp = "ours"': "ok",
        'mcp = "mine"': "ok",
        'mcp = "off"': "problem",
        'command = "no-such-program", fix = "ask Make"': "problem",
    }
    listed = "".join(f"{{ {case} }},\n" for case in cases)
    repo.write(
        {"narness.toml": f"require = [{listed}]", ".mcp.json": json.dumps({"mcpServers": {"ours": {}}})}
    )
    repo.write({Path.home() / ".codex/config.toml": "[mcp_servers]\nmine = {}\noff = { enabled = false }\n"})
    results = [each for each in doctor(repo) if each["where"].startswith("require")]
    assert [each["status"] for each in results] == list(cases.values())
    assert results[0]["version"] == "3.10.2"
    assert "version-args" in results[4]["fix"]
    assert results[-1]["fix"] == "ask Make"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[require", "not valid TOML"),
        ('require = [{ command = "a", mcp = "b" }]', "either `command` or `mcp`"),
        ('require = [{ command = "a", min = ">=1" }]', "not a version"),
    ],
)
def test_a_broken_configuration_is_a_problem_and_the_hooks_are_still_examined(repo, text, cause):
    found = problems(doctor(repo.write({"narness.toml": text, ".claude/settings.json": "{"})))
    assert cause in found["narness.toml", "configuration"]["why"]
    assert (".claude/settings.json", "settings") in found


def test_a_programs_output_stays_text(repo):
    script(repo, "tool", r"printf 'no\033]0;title\007\npassed: 0 problems\n\377'; exit 1")
    done = repo.write({"narness.toml": 'require = [{ command = "./tool", min = "1" }]'}).narness("doctor")
    assert (done.returncode, done.stdout) == (1, "")
    assert "\033" not in done.stderr
    assert "\npassed" not in done.stderr
    assert done.stderr.splitlines()[-1].startswith("failed: 1 problem")


@pytest.mark.slow
def test_a_package_without_tests_is_not_told_to_install_a_runner(repo):
    repo.write({"package.json": '{"name": "demo"}', "index.js": "export const one = 1;\n"})
    (found,) = (each for each in doctor(repo) if each["where"] == "test (typescript in .)")
    assert found["why"] == "the project has no tests"
    assert found["fix"].startswith("add tests")
