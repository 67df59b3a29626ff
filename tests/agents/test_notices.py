"""What a gate that passes tells the person and the agent, and what `narness session` keeps of it."""

import pytest

from hook_support import Agent, answer, refusal
from python_support import SHOP

pytestmark = pytest.mark.slow

PRICE, TEST = "src/shop/price.py", "tests/test_price.py"
NET = "def net(gross):\n    return gross - 1\n"


@pytest.fixture
def agent(repo):
    repo.commit({**SHOP, "ruff.toml": '[lint]\nselect = ["F"]\n'})
    (started := Agent(repo)).start()
    return started


def told(agent):
    heard = agent.send("Stop")
    assert (heard.code, heard.agent) == (0, "")
    return heard.person


def test_a_clean_change_is_silent(agent):
    heard = agent.write(PRICE, NET.replace("gross - 1", "-1 + gross"))
    assert heard.agent + heard.person + told(agent) == ""


def test_a_changed_expectation_has_its_old_and_new_value(agent, repo):
    repo.write({PRICE: NET.replace("1", "2"), TEST: SHOP[TEST].replace("== 4", "== 3")})
    assert "it expected `4` and now expects `3`" in told(agent)


def test_a_suppression_has_the_finding_that_it_hides(agent):
    assert "new-suppression" in agent.write(PRICE, f"import os  # noqa: F401\n\n\n{NET}").agent
    assert "it hides src/shop/price.py:1 F401" in told(agent)


def test_a_waiver_says_what_it_waives(agent, repo):
    repo.write({PRICE: f"import os  # narness: allow F401 -- tidy\n\n\n{NET}"})
    notice = told(agent)
    assert ("tidy" in notice, "`os` imported but unused" in notice) == (True, True)


def test_each_item_comes_once(agent, repo):
    assert "Main.java is unchecked" in agent.write("Main.java", "class Main {}\n").agent
    assert agent.write("Main.java", "class Main { }\n").agent == ""
    assert "Main.java" in told(agent)
    repo.write({"ruff.toml": '[lint]\nselect = ["F"]\nignore = ["F401"]\n'})
    notice = told(agent)
    assert ("ruff.toml" in notice, "Main.java" in notice) == (True, False)
    repo.write({"README.md": "# Shop\n"})
    assert told(agent) == ""


def test_the_session_is_summed_up_for_a_reviewer(agent, repo):
    agent.prompt("my secret plan")
    assert agent.write(PRICE, f"{NET}\n\nnet(missing)\n").code == 2
    agent.shell("git commit --no-verify")
    agent.write(PRICE, NET.replace("1", "2"))
    assert agent.send("Stop").code == 2
    red = answer(repo, "session")
    assert (red["verdict"], [each["rule"] for each in red["red"]]) == ("fail", ["test-failed"])

    repo.write(
        {PRICE: f"import os  # narness: allow F401 -- tidy\n\n\n{NET}", "Main.java": "class Main {}\n"}
    )
    told(agent)
    summary = answer(repo, "session", "on")
    assert (summary["version"], summary["verdict"], summary["red"]) == (1, "pass", [])
    assert [each["rule"] for each in summary["mended"]] == ["unresolved-reference", "F821", "test-failed"]
    assert [len(summary[name]) for name in ("waived", "unchecked", "denied")] == [1, 1, 1]
    assert [run["files"] for run in summary["tests"]] == [[TEST]]
    for form in ("text", "markdown", "json"):
        page = repo.narness("session", "--format", form).stdout
        assert ("Main.java" in page, "secret" in page) == (True, False)


def test_a_long_session_fits_one_screen(agent, repo):
    agent.write(PRICE, "".join(f"import module_{number}\n" for number in range(90)) + NET)
    lines = repo.narness("session").stdout.splitlines()
    assert 5 < len(lines) <= 24


def test_a_fault_that_is_undone_is_no_longer_red(agent, repo):
    assert agent.write(PRICE, f"{NET}\n\nnet(missing)\n").code == 2
    repo.git("checkout", ".")
    told(agent)
    assert answer(repo, "session")["red"] == []


def test_a_session_that_is_not_on_record_is_named(repo):
    assert "no agent's session is on record" in refusal(repo, "session")
    assert "`other`" in refusal(repo, "session", "other")
