"""Mutating the changed lines, in Python. The engine is the same in every language."""

import json

import pytest

from hook_support import Agent
from python_support import PRICE, SHOP

pytestmark = pytest.mark.slow

SOURCE, TESTS = "src/shop/price.py", "tests/test_new.py"
HOLLOW = {
    SOURCE: PRICE + "\n\n    def gross(net):\n        return net * 20 // 100\n",
    TESTS: "from shop.price import gross\ndef test_gross(): assert gross(50) is not None\n",
}
MIXED = {
    SOURCE: PRICE
    + """

    def band(weight, log):
        log.debug("é %s", weight + 1)
        timeout = weight * 2
        if weight < 0:
            raise ValueError(f"no such weight: {weight - timeout}")
        price = 5
        while weight != 0:
            weight -= 10
            price += 2
        return {"price": price}


    def notify(queue):
        queue.append("sent")


    def rate(amount):
        return amount + 3


    def is_free(amount):
        return amount == 0


    def found(name):
        if name == "tea":
            return name.upper()


    def in_child(amount):
        return amount + 1
""",
    TESTS: """
        import logging
        import subprocess
        import sys

        from shop import price

        def test_band(): assert price.band(20, logging.getLogger()) == {"price": 9}
        def test_notify(): price.notify([])
        def test_is_free(): assert price.is_free(0)
        def test_found(): assert price.found("tea") is not None
        def test_rate(monkeypatch):
            monkeypatch.setattr("shop.price.rate", lambda amount: 4)
            assert price.rate(1) == 4
        def test_in_child():
            price.in_child(1)
            code = "from shop import price; print(price.in_child(1))"
            assert subprocess.check_output([sys.executable, "-c", code], cwd="src") == b"2\\n"
    """,
}


def mutation(checked):
    (result,) = (each for each in checked.results("test-discipline") if each["tool"] == "mutation")
    return result


def test_survivors_warn_and_a_test_that_proves_nothing_blocks(repo):
    repo.commit({**SHOP, "narness.toml": "[checkpoints.test-discipline]\nmutation-seconds = 300\n"})
    before = repo.write(MIXED).git("status", "--porcelain", "--ignored"), repo.read(SOURCE)
    checked = repo.check("--moment", "commit", "--only", "test-discipline")
    assert checked.located == [
        (SOURCE, 8, "mutant-survived"),
        (SOURCE, 18, "mutant-survived"),
        (TESTS, 10, "test-proves-nothing"),
        (TESTS, 11, "test-proves-nothing"),
    ]
    boundary, effect, hollow, mocked = checked.findings
    assert boundary["why"] == (
        "no test notices if `weight < 0` becomes `weight <= 0`; it is run by tests/test_new.py::test_band"
    )
    assert (boundary["severity"], "at this boundary" in boundary["fix"]) == ("warning", True)
    assert '`queue.append("sent")` is removed' in effect["why"]
    assert "test_found still passes if `found` returns another value" in hollow["why"]
    assert "replaces `rate` with a mock" in mocked["why"]
    # The endless loop that `weight += 10` makes counts as caught. Logging and the timeout have no mutants.
    assert mutation(checked)["reason"] == "the tests caught 8 of 11 mutants"
    assert (checked.code, (repo.git("status", "--porcelain", "--ignored"), repo.read(SOURCE))) == (1, before)


def test_an_agent_hears_of_five_survivors_once_and_fates_are_remembered(repo, tmp_path):
    log = tmp_path / "log"
    repo.commit(SHOP)
    agent = Agent(repo)
    agent.start()
    steps = "".join(f"    steps.append({number})\n" for number in range(7))
    test = "from shop.steps import fill\ndef test_fill():\n"
    test += f"    print(file=open('{log}', 'a'))\n    fill([])\n"
    repo.write({"src/shop/steps.py": f"def fill(steps):\n{steps}", TESTS: test})
    heard = agent.send("Stop", stop_hook_active=False)
    assert (heard.code, heard.agent.count("mutant-survived"), "mutant" in heard.person) == (0, 5, False)
    runs = log.read_text()
    repo.write({"src/shop/price.py": PRICE + "    # The price without its fee.\n"})
    assert agent.send("Stop", stop_hook_active=True).agent == ""
    assert log.read_text() == runs


def test_an_agent_hears_once_of_new_lines_that_no_test_runs(repo):
    repo.commit(SHOP)
    agent = Agent(repo)
    agent.start()
    repo.write({SOURCE: HOLLOW[SOURCE]})
    heard = agent.send("Stop", stop_hook_active=False)
    assert (heard.code, heard.agent.count("uncovered-lines"), heard.person) == (0, 1, "")
    repo.write({SOURCE: "    # Prices in cents.\n" + HOLLOW[SOURCE].lstrip("\n")})
    again = agent.send("Stop", stop_hook_active=False)
    assert (again.code, again.agent) == (0, "")


def test_the_budget_the_switch_and_shards(repo, tmp_path):
    repo.commit(SHOP)
    repo.write(HOLLOW)
    reports = [tmp_path / f"{number}.json" for number in (1, 2)]
    for number, report in enumerate(reports, 1):
        report.write_text(
            json.dumps(repo.check("--only", "test,test-discipline", "--shard", f"{number}/2").report)
        )
    merged = repo.narness("merge", *reports)
    assert (merged.returncode, merged.stderr.count(" test-proves-nothing\n")) == (1, 1)

    repo.write({"narness.toml": "[checkpoints.test-discipline]\nmutation-seconds = 0.01\n"})
    repo.git("add", "narness.toml")
    repo.git("commit", "-qm", "Hurry")
    checked = repo.check("--moment", "commit", "--only", "test-discipline", "--no-cache")
    assert (checked.code, "1 mutant left untried" in mutation(checked)["reason"]) == (0, True)
    repo.write({"narness.toml": "[checkpoints.test-discipline]\nmutation = false\n"})
    assert "gate-weakened" in {rule for _, _, rule in repo.check("--only", "test-discipline").located}
    repo.git("commit", "-qm", "Turn it off", "narness.toml")
    assert "mutation, python" not in repo.narness("check", "--plan").stdout


def test_unittest_is_mutated_too(repo):
    tests = """
        import unittest
        import shop

        class Prices(unittest.TestCase):
            def test_net(self): self.assertEqual(shop.net(5), 4)
            def test_gross(self): self.assertIsNotNone(shop.gross(5))
    """
    repo.commit(
        {"pyproject.toml": "[project]\nname = 'shop'\n", "Makefile": b"test:\n\tpython -m unittest\n"}
    )
    checked = repo.write({"shop.py": HOLLOW[SOURCE], "test_shop.py": tests}).check(
        "--only", "test-discipline"
    )
    assert checked.located == [("test_shop.py", 6, "test-proves-nothing")]


def test_a_result_that_is_a_function_or_opaque_is_judged_and_a_checked_effect_is_honest(repo):
    source = """
        import threading

        def matcher(items): return lambda value: value in items
        def lock(): return threading.Lock()
        def has(table, key):
            try:
                table[key]
            except KeyError:
                return False
            return True
        def put(store, item): return store.setdefault(item, 1)
        def gate(): return threading.Semaphore
        class Lazy:
            def __init__(self, make): self.make, self.most_shown = make, 100
        def later(make): return Lazy(make)
        def blank(): return "-"
    """
    tests = """
        import threading
        from shop.more import blank, gate, has, later, lock, matcher, put
        def test_matcher(): assert matcher([1])(1) is not None
        def test_lock(): assert lock() is not None
        def test_has(): assert has({}, 1) is not None
        def test_put():
            put(store := {}, "tea")
            assert list(store) == ["tea"]
        def test_gate(): assert gate() is threading.Semaphore
        def test_later(): assert later(list).make() == []
        def test_on_the_way():
            blank()
            assert later(int).make() == 0
    """
    repo.commit({**SHOP, "tests/test_optional.py": "import shop.more, not_installed\n"})
    checked = repo.write({"src/shop/more.py": source, TESTS: tests}).check("--only", "test-discipline")
    assert [(line, rule) for path, line, rule in checked.located if path == TESTS] == [
        (line, "test-proves-nothing") for line in (3, 4, 5)
    ]


def test_a_slow_test_does_not_make_the_tests_before_it_run_again(repo, tmp_path):
    tests = f"""
        import os, time
        from shop.price import gross

        def test_first():
            if "NARNESS_MUTANTS" in os.environ:
                with open({str(tmp_path / "runs")!r}, "a") as runs:
                    runs.write("ran ")
            assert gross(0) == 0

        def test_slow():
            time.sleep(1.2)
            assert gross(0) == 0
    """
    repo.commit({**SHOP, SOURCE: "def gross(net):\n    return net\n", TESTS: tests})
    repo.write({SOURCE: "def gross(net):\n    unused = 5\n    return net\n"})

    assert repo.check("--only", "test-discipline").located == [(SOURCE, 2, "mutant-survived")]
    assert (tmp_path / "runs").read_text() == "ran "


def test_a_mutant_that_cannot_be_put_in_place_is_no_survivor(repo):
    source = """
        class Cart(list):
            def add(self, item):
                super().append(item)

        def counter(seen):
            def count(item):
                seen.append(item)
            return count

        SEEN = []
        count = counter(SEEN)
    """
    tests = """
        from shop.price import SEEN, Cart, count

        def test_both():
            cart = Cart()
            cart.add("tea")
            count("tea")
            assert cart == SEEN == ["tea"]
    """
    repo.commit(SHOP)
    checked = repo.write({SOURCE: source, TESTS: tests}).check("--only", "test-discipline")

    assert [each["status"] for each in checked.results("test-discipline") if each["tool"] == "mutation"] == [
        "passed"
    ]
    assert [each for each in checked.located if each[2] == "mutant-survived"] == []
