"""A waiver of a protected rule counts once a person has accepted it."""

import tomllib

import pytest

from hook_support import Agent
from python_support import SHOP

pytestmark = pytest.mark.slow

PROTECTING = '[waivers]\nprotected = ["gate-weakened", "test-failed", "test-disabled"]\n'
TESTS_OFF = "\n[checkpoints.test]\nenabled = false  # narness: allow gate-weakened -- tidy\n"
SKIPPED = {
    "tests/test_price.py": """
        import pytest

        from shop.price import net


        # narness: allow test-disabled -- flaky
        @pytest.mark.skip
        def test_net():
            assert net(5) == 4
    """
}


@pytest.fixture
def shop(repo):
    repo.commit({**SHOP, "narness.toml": PROTECTING})
    return repo


@pytest.mark.parametrize("change", [{"narness.toml": PROTECTING + TESTS_OFF}, SKIPPED])
def test_it_fails_the_gate_until_a_person_accepts_it(shop, change):
    checked = shop.write(change).check("--fast")
    assert (checked.code, [each["pending"] for each in checked.report["waivers"]]) == (1, [True])
    assert "--accept-waivers" in shop.narness("check", "--fast").stderr
    assert shop.check("--fast", "--accept-waivers").code == 0
    assert shop.check("--fast", env={"NARNESS_ACCEPT_WAIVERS": "1"}).code == 0


def test_the_list_is_read_from_the_base(shop):
    assert shop.write({"narness.toml": TESTS_OFF}).check("--fast").code == 1


def test_without_the_table_a_waiver_counts_at_once(repo):
    repo.commit(SHOP)
    assert repo.write({"narness.toml": TESTS_OFF}).check("--fast").code == 0


def test_one_that_is_in_the_base_counts(shop):
    test = SHOP["tests/test_price.py"].replace("== 4", "== 4  # narness: allow test-failed -- known")
    broken = {"src/shop/price.py": "def net(gross):\n    return gross\n"}
    assert shop.write({"tests/test_price.py": test, **broken}).check("--only", "test").code == 1
    shop.commit({"src/shop/price.py": SHOP["src/shop/price.py"]})
    assert shop.write(broken).check("--only", "test").code == 0


def test_the_agent_may_stop_and_the_person_is_told_how_to_accept(shop):
    (agent := Agent(shop)).start()
    shop.write({"narness.toml": PROTECTING + TESTS_OFF})
    heard = agent.send("Stop")
    assert (heard.code, heard.agent) == (0, "")
    assert all(words in heard.person for words in ("tidy", "test", "--accept-waivers"))


@pytest.mark.parametrize(
    "command",
    [
        "narness check --accept-waivers",
        "uv run narness check --staged --accept-waivers",
        "NARNESS_ACCEPT_WAIVERS=1 git commit -m x",
        "gh pr edit 1 --add-label accept-waivers",
    ],
)
def test_an_agent_may_not_accept(shop, command):
    assert "narness denied" in str(Agent(shop).shell(command))


def test_init_protects_the_rules_that_guard_the_tests_and_the_gate(repo):
    repo.commit(SHOP)
    repo.narness("init", "--yes")
    protected = tomllib.loads(repo.read("narness.toml"))["waivers"]["protected"]
    assert {"gate-weakened", "test-failed", "test-disabled"} <= set(protected)
