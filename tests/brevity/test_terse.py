from pathlib import Path

import pytest

from hook_support import Agent, answer, refusal
from narness import skills
from narness.brevity.terse import wording
from narness.brevity.terse.levels import Mode
from narness.brevity.terse.requests import in_prompt

NORMAL = {"prose": "off", "code": False}


@pytest.mark.parametrize(
    ("meant", "prompts"),
    [
        ({"prose": "terse"}, ["be terse", "Could you be terse from now on?", "Fix it. Turn on terse mode."]),
        ({"prose": "brief"}, ["Keep it short, please", "/terse brief", "Fix the bug and be concise."]),
        ({"prose": "ultra"}, ["/narness:terse ultra", "ultra mode", "/narness-terse ultra fix the bug"]),
        ({"prose": "off"}, ["Don't be terse", "stop being so brief", "No need to keep it short."]),
        ({"code": True}, ["YAGNI", "Add a cache, yagni", "/yagni", "write minimal code"]),
        ({"code": False}, ["no yagni", "/terse code off", "Don't use minimal code"]),
        (
            NORMAL,
            ["normal mode", "/terse off", "turn off terse mode", "Be terse. Actually, back to normal mode."],
        ),
        ({"prose": "off", "code": True}, ["code only", "be terse, code only", "/terse code only"]),
        ({"prose": True, "code": False}, ["prose only", "terse for prose only"]),
        (
            {},
            [
                "How does terse mode work?",
                "Don't turn off terse mode.",
                "Do not go back to normal mode",
                "Press escape to return to normal mode in vim.",
                "The error message is too terse",
                'Why does the prompt say "be terse"',
                "When the user says, be terse, set a flag.",
                "We follow dry, yagni, kiss.",
                "Give me the SQL, code only",
                "Be brief in the changelog",
                "```\nbe terse\n```",
                "/terse-notes.md is missing",
            ],
        ),
    ],
)
def test_what_a_prompt_asks(meant, prompts):
    assert {prompt: in_prompt(prompt) for prompt in prompts} == dict.fromkeys(prompts, meant)


@pytest.mark.slow
def test_a_switch_lasts_for_its_session_alone(repo):
    agent, other = Agent(repo), Agent(repo, "two")
    assert agent.prompt("Fix it").agent == ""
    switched = agent.prompt("be ultra, and yagni").agent
    assert ["Level ultra" in switched, "Level terse" in switched, "standard library" in switched] == [1, 0, 1]
    assert agent.prompt("Go on").agent.startswith("Terse mode: level ultra")
    assert agent.start("compact").agent.endswith(switched)
    assert other.prompt("Go on").agent == ""
    assert "off" in agent.prompt("normal mode").agent
    assert agent.prompt("Go on").agent == ""
    (state,) = [file for file in Path.home().rglob("terse.json") if "this session" in file.read_text()]
    assert state.stat().st_mode & 0o777 == 0o600

    victim = repo.write({"victim": "mine"}).root / "victim"
    state.unlink()
    state.symlink_to(victim)
    assert "Level terse" in agent.prompt("be terse").agent
    assert victim.read_text() == "mine"


@pytest.mark.slow
def test_the_order_of_defaults(repo):
    def level(**env):
        return answer(repo, "terse", "--model", "big-opus-5", env=env)["prose"]

    assert level() == "off"
    answer(repo, "terse", "ultra", "--model", "opus")
    assert level() == "ultra"
    assert "Level ultra" in Agent(repo).start(model="big-opus-5").agent
    assert "level ultra" in Agent(repo).prompt("Go on").agent
    assert "Terse" not in Agent(repo, "two").start(model="haiku").agent
    answer(repo, "terse", "terse")
    assert level() == "terse"
    repo.write({"pyproject.toml": "[tool.narness]  # ours\nversion = 1\n"})
    assert answer(repo, "terse", "brief", "--code", "on", "--project")["code"]
    assert (level(), "# ours" in repo.read("pyproject.toml")) == ("brief", True)
    assert level(NARNESS_TERSE="off") == "off"
    assert "NARNESS_TERSE must be" in refusal(repo, "terse", env={"NARNESS_TERSE": "loud"})


def test_instructions_stay_short():
    """English prose takes about four bytes to a token, and never under three and a half here."""
    assert all(len(skills.source(name).encode()) < 400 * 3.5 for name in skills.names())
    assert all(len(wording.reminder(Mode(level, True, "", ""))) < 45 * 3.5 for level in wording.HINTS)


@pytest.mark.parametrize(
    ("message", "rules"),
    [
        ("feat(cart): add a total\n\n# a comment\n", []),
        ("\ufefffix: round half up\r\n", []),
        ("Add a total", ["not-conventional"]),
        ("Merge the carts", ["not-conventional"]),
        ("feet: add a total", ["unknown-type"]),
        ("fix: round\nhalf up", ["no-blank-line"]),
        (f"fix: {'a' * 68}", ["long-subject"]),
        ("feat!: drop v1\n\nSigned-off-by: Test <test@example.com>", ["missing-body"]),
        ("feat!: drop v1\n\nBREAKING CHANGE: call /v2", []),
        ("fix(security): escape names", ["missing-body"]),
        (
            "feat(db): migrate orders\n# ------------------------ >8 ------------------------\n+a",
            ["missing-body"],
        ),
        ("revert: add a total", ["missing-body"]),
        ('Revert "feat: add a total"\n\nThis reverts commit abc.', []),
        ("Merge branch 'main' into cart", []),
        ("fixup! feat: add a total", []),
        ("fix: round\n\nCo-Authored-By: Bot <bot@example.com>", ["attribution"]),
    ],
)
@pytest.mark.slow
def test_commit_messages(repo, message, rules):
    done = repo.write({"message": message.encode()}).narness("commit-msg", "message", "--forbid-attribution")
    found = [line.split()[2] for line in done.stderr.splitlines() if line.startswith("message:")]
    assert (found, done.returncode) == (rules, int(bool(rules)))


@pytest.mark.slow
@pytest.mark.parametrize("files", [{}, {".pre-commit-config.yaml": "repos: []\n"}])
def test_init_installs_the_commit_msg_hook(repo, files):
    repo.commit({"narness.toml": "[commit-msg]\nenabled = true\n", **files})
    assert repo.narness("init", "--yes", "--no-workflow").returncode == 0
    repo.commit()
    assert "not-conventional" in repo.run("git", "commit", "--allow-empty", "-m", "#1 stuff\n\nfix: a").stderr
    repo.git("commit", "--allow-empty", "-m", f"chore: {'a' * 60}")  # over the aim, under the limit
