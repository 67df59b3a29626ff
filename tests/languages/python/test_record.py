"""Single tests are selected by what they used before, and no verdict changes for it."""

import random
import re
import time

import pytest

from hook_support import Agent
from python_support import with_settings

pytestmark = pytest.mark.slow

LOG = """
    import os
    import pytest


    @pytest.fixture(autouse=True)
    def log(request):
        with open(os.environ["RAN"], "a") as ran:
            print(request.node.name, file=ran)


    @pytest.fixture(scope="session")
    def stock():
        from shop import counted

        return counted()
"""
CODE = """
    import functools

    _rates = {}


    def net(gross):
        return gross - 1


    def tax(price):
        if price > 100:
            return price // 10
        return 0


    def counted():
        return 7


    def limit():
        return 9


    def slow_rate():
        return 3


    def slow_fee():
        return 4


    def slow_size():
        return 5


    def build():
        return 2


    def in_child():
        return 6


    @functools.cache
    def rate():
        return slow_rate()


    def fee():
        if "fee" not in _rates:
            _rates["fee"] = slow_fee()
        return _rates["fee"]


    class Box:
        _size = None

        def size(self):
            if self._size is None:
                self._size = slow_size()
            return self._size


    BOX = Box()
    LIMIT = limit()
"""
# Of each pair, the first runs the function and asserts little. The second asserts, and does not run it.
TESTS = """
    import subprocess
    import sys

    import shop


    def test_net(): assert shop.net(5) == 4
    def test_tax(): assert shop.tax(200) == 20
    def test_no_tax(): assert shop.tax(1) == 0
    def test_stock_first(stock): assert stock
    def test_stock(stock): assert stock == 7
    def test_limit(): assert shop.LIMIT == 9
    def test_fee_first(): assert shop.fee()
    def test_fee(): assert shop.fee() == 4
    def test_size_first(): assert shop.BOX.size()
    def test_size(): assert shop.BOX.size() == 5
"""
CHILD = """
    def test_child():
        code = "import shop; assert shop.in_child() == 6"
        subprocess.run([sys.executable, "-c", code], check=True, cwd="src")
"""
RATES = """
    import shop


    def test_rate_first(): assert shop.rate()
    def test_rate(): assert shop.rate() == 3
"""
HELPED = """
    import functools
    import shop


    @functools.cache
    def built(): return shop.build()
    def test_built_first(): assert built()
    def test_built(): assert built() == 2
"""
SOURCE = "src/shop/__init__.py"
PROJECT = {**with_settings(""), SOURCE: CODE, "tests/conftest.py": LOG, "tests/test_price.py": TESTS}
PROJECT["tests/test_rates.py"] = RATES


@pytest.fixture
def ran(tmp_path, monkeypatch):
    """The tests that have run since it was last called."""
    log = tmp_path / "ran"
    monkeypatch.setenv("RAN", str(log))

    def names():
        found = log.read_text().split() if log.exists() else []
        log.unlink(missing_ok=True)
        return found

    return names


def edit(repo, old, new, path=SOURCE):
    assert old in repo.read(path)
    return repo.write({path: repo.read(path).replace(old, new)})


def check(repo, *args, only="test,coverage"):
    return repo.check("--moment", "commit", "--only", only, *args)


def failed(checked):
    return {
        found["why"].split()[0].rpartition("::")[2] for found in checked.findings if "test-" in found["rule"]
    }


def test_only_the_tests_that_ran_a_function_run_again_and_coverage_remembers_the_rest(repo, ran):
    repo.commit(PROJECT)
    edit(repo, "price // 10", "int(price // 10)")
    assert (check(repo).code, len(ran())) == (0, 12)
    edit(repo, "        return int(", "        if price > 999:\n            return 99\n        return int(")
    planned = repo.narness("check", "--moment", "commit", "--only", "test", "--plan").stdout
    assert "tests/test_price.py: runs `tax` in src/shop/__init__.py, which changed" in planned
    assert "10 tests left out" in planned
    assert (check(repo).located, ran()) == ([(SOURCE, 13, "uncovered-lines")], ["test_tax", "test_no_tax"])

    edit(repo, "def net(gross):\n", "def net(gross):\n    gross += 0\n")
    checked = check(repo)
    assert (checked.located, ran()) == ([(SOURCE, 14, "uncovered-lines")], ["test_net"])
    assert checked.result("test")["reason"] == "1 test run, and 11 unaffected since they passed"
    assert checked.result("coverage") | {"seconds": 0} == check(repo, "--no-cache").result("coverage") | {
        "seconds": 0
    }
    assert len(ran()) == 12

    # A new function with its own test file, checked as a commit would be: in a snapshot.
    edit(repo, "BOX = ", "def gross(net):\n    return net + 1\n\n\nBOX = ")
    repo.write({"tests/test_gross.py": "import shop\ndef test_gross(): assert shop.gross(1) == 2\n"})
    repo.git("add", "-A")
    repo.write({"src/shop/price.py": "unstaged("})
    assert check(repo, "--staged").located == [(SOURCE, 14, "uncovered-lines")]
    assert len(names := ran()) == 2
    assert "test_gross" in names
    assert (repo.write({"src/shop/price.py": ""}).check("--only", "test").code, len(ran())) == (0, 13)


def test_a_fault_is_found_by_a_test_that_never_ran_its_function(repo):
    repo.commit(
        {**PROJECT, "tests/conftest.py": LOG.replace("True", "False"), "tests/test_price.py": TESTS + CHILD}
    )
    repo.commit({"tests/test_built.py": HELPED})
    assert repo.check("--only", "test").code == 0
    values = {"stock": 7, "rate": 3, "fee": 4, "size": 5, "child": 6, "built": 2}
    for value in values.values():
        edit(repo, f"return {value}\n", f"return {value}0\n")
    checked = check(repo, only="test")
    assert failed(checked) == {f"test_{name}" for name in values}
    assert "4 unaffected" in checked.result("test")["reason"]
    edit(repo, "return 9", "return 90")
    planned = repo.narness("check", "--moment", "commit", "--only", "test", "--plan").stdout
    assert "importing src/shop/__init__.py depends on `limit`" in planned
    assert "test_limit" in failed(check(repo, only="test"))


def test_after_any_edits_the_failures_are_those_of_the_whole_suite(repo):
    files = {"src/shop/rates.txt": "8", "tests/conftest.py": LOG.replace("True", "False")}
    reader = "    def test_data(): assert open('src/shop/rates.txt').read() == '8'\n"
    repo.commit({**PROJECT, **files, "tests/test_price.py": TESTS + reader})
    chance = random.Random(21)
    for step in range(5):
        path = chance.choice([SOURCE, SOURCE, SOURCE, "src/shop/rates.txt", "tests/test_price.py"])
        text = repo.read(path)
        number = chance.choice(list(re.finditer(r"\b\d+\b", text)))
        repo.write({path: f"{text[: number.start()]}{int(number[0]) ^ 1}{text[number.end() :]}"})
        whole = repo.run("python", "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=no").stdout
        assert failed(check(repo, only="test")) == set(re.findall(r"^FAILED \S+::(\w+)", whole, re.M)), step


def test_a_test_that_needs_its_neighbours_or_its_own_bytecode_does_not_fail(repo):
    ordered = """
        import shop
        seen = []
        def test_first(): seen.append(1)
        def test_second(): assert seen and shop.net(5) == 4
    """
    repo.commit({**with_settings(""), SOURCE: CODE, "tests/test_price.py": ordered})
    assert repo.check("--only", "test").code == 0
    edit(repo, "gross - 1", "gross - 1 + 0")
    checked = check(repo, only="test")
    assert (checked.code, "test_second failed at first" in checked.result("test")["reason"]) == (0, True)
    edit(repo, "+ 0", "- 0")
    assert check(repo, only="test").result("test")["reason"] == "2 tests run"
    repo.write(
        {"tests/test_code.py": "import shop\ndef test_code(): assert not shop.net.__code__.co_names\n"}
    )
    assert check(repo).code == 0


def test_unittest_runs_single_tests_too(repo):
    tests = """
        import unittest
        import shop

        class Prices(unittest.TestCase):
            def test_net(self): self.assertEqual(shop.net(5), 4)
            def test_tax(self): self.assertEqual(shop.tax(1), 0)
            def tearDown(self): open("tests.log", "w").close()  # which must not void the record

        class Stock(unittest.TestCase):
            @classmethod
            def setUpClass(cls): cls.stock = shop.counted()
            def test_first(self): self.assertTrue(self.stock)
            def test_stock(self): self.assertEqual(self.stock, 7)
    """
    task = "test:\n\tpython -m unittest discover\n"
    files = {"pyproject.toml": "[project]\nname = 'shop'\n", "Makefile": task.encode()}
    repo.commit({**files, ".gitignore": "*.log\n", "shop.py": CODE, "test_shop.py": tests})
    assert repo.check("--only", "test").result("test")["tool"] == "unittest"
    checked = check(edit(repo, "return 7", "return 8", "shop.py"), only="test")
    assert failed(checked) == {"test_shop.Stock.test_stock"}
    assert checked.result("test")["reason"] == "2 tests run, and 2 unaffected since they passed"


def test_a_session_builds_the_record_in_the_background_only_if_asked(repo, ran, tmp_path):
    repo.commit(PROJECT)
    Agent(repo, "unasked").start()
    no_mutants = "[checkpoints.test-discipline]\nmutation = false\n"  # they would run tests too
    repo.commit({"narness.toml": f"[agents]\nbackground-tests = true\n{no_mutants}"})
    agent = Agent(repo)
    agent.start()
    deadline = time.monotonic() + 300
    while not list(tmp_path.glob("**/kept/[0-9a-f]*")) and time.monotonic() < deadline:
        time.sleep(0.2)
    assert len(ran()) == 12
    edit(repo, "gross - 1", "gross - 1 + 0")
    agent.send("Stop")
    assert ran() == ["test_net"]
