"""What the README promises is so."""

import json
import os
import re
import shlex
from xml.etree import ElementTree

import pytest
import yaml

from support import BIN, CHECKOUT

README = (CHECKOUT / "README.md").read_text("utf-8")


def blocks(language):
    return [text for tag, text in re.findall(r"^```(\w*)\n(.*?)^```", README, re.M | re.S) if tag == language]


def commands(block):
    return [shlex.split(line, comments=True) for line in block.splitlines()]


def test_the_first_two_commands_are_executable():
    assert commands(blocks("sh")[0]) == [["scripts/demo"], ["scripts/test"]]
    for script in [*CHECKOUT.glob("scripts/*"), CHECKOUT / ".ci/run"]:
        assert os.access(script, os.X_OK), script


@pytest.mark.slow
def test_the_demo_fails_as_shown_and_then_passes(repo):
    done = repo.run(CHECKOUT / "examples/demo/run")
    assert done.returncode == 0, done.stdout + done.stderr
    failure, success = done.stdout.split("(exit 1)")
    picture = ElementTree.parse(CHECKOUT / "docs/demo.svg")
    _, *shown, _ = filter(
        None, (each.text.replace("\xa0", " ").strip() for each in picture.iterfind(".//{*}text"))
    )
    assert len(shown) == 6
    assert [line for line in shown if line not in failure] == []
    assert "shop/price.py:10:12 compile" in failure
    assert "F401" not in done.stdout
    assert success.endswith("(exit 0)\n")


@pytest.mark.slow
@pytest.mark.parametrize("command", commands("".join(blocks("sh")[1:])), ids=" ".join)
def test_each_command_passes_a_harmless_change(repo, command):
    repo.write(
        {"CLAUDE.md": "Please always keep prices in cents.\n", "shorter.md": "Always keep prices in cents.\n"}
    )
    repo.git("update-ref", "refs/remotes/origin/main", repo.commit({"notes.txt": "one\n"}))
    done = repo.write({"notes.txt": "two\n"}).run(*command, *["--yes"] * ("init" in command))
    assert done.returncode == 0, done.stderr


def test_the_agent_hook_blocks_a_bad_edit(repo):
    (entry,) = json.loads(blocks("json")[0])["hooks"]["PostToolUse"]
    program, *arguments = shlex.split(entry["hooks"][0]["command"])
    repo.commit({"pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n'})
    repo.write({"shop.py": "TOTAL = missing\n"})
    edit = {"tool_name": "Write", "tool_input": {"file_path": str(repo.root / "shop.py")}}
    payload = json.dumps({"hook_event_name": "PostToolUse", "cwd": str(repo.root), **edit})
    done = repo.run(BIN / program, *arguments, stdin=payload, env={"CLAUDE_PROJECT_DIR": str(repo.root)})
    assert done.returncode == 2
    assert "shop.py:1:9" in done.stderr


def test_the_pre_commit_hook_exists():
    (source,) = yaml.safe_load(blocks("yaml")[0])["repos"]
    published = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text("utf-8"))
    assert {hook["id"] for hook in source["hooks"]} <= {hook["id"] for hook in published}


def test_the_index_lists_exactly_the_pages():
    index = CHECKOUT / "docs/README.md"
    links = re.findall(r"\]\(([^)#]+)", index.read_text("utf-8"))
    pages = {*CHECKOUT.glob("docs/*/*.md"), *CHECKOUT.glob("docs/*.md"), *CHECKOUT.glob("benchmarks/*.md")}
    assert {(index.parent / link).resolve() for link in links} == {
        page.resolve() for page in (pages - {index}) | {CHECKOUT / "CONTRIBUTING.md"}
    }
