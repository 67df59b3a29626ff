import os

import pytest

from python_support import PRICE, SHOP, with_settings

pytestmark = pytest.mark.slow

FAULTS = {
    "tests/test_faults.py": """
        import unittest

        import pytest

        from shop.price import net


        @pytest.mark.parametrize("gross", [1, 2])
        def test_value(gross):
            assert net(gross) == 0


        def test_crash():
            net(None)


        @pytest.fixture
        def leaky():
            yield
            raise OSError("still open")


        def test_teardown(leaky):
            pass


        class Old(unittest.TestCase):
            def test_style(self):
                self.assertEqual(net(9), 7)


        @pytest.mark.xfail
        def test_known():
            assert False
    """,
    "tests/test_unloadable.py": "import os\nimport shop.nothing\n",
}


def run_tests(repo, *args):
    return repo.check("--only", "test", *args)


@pytest.mark.parametrize(
    "addopts", ["-x -p no:cacheprovider", "-x -n2 --cov=shop --cov-report=xml --junitxml=j.xml"]
)
def test_every_failure_is_located_and_nothing_is_left_behind(repo, addopts):
    repo.commit({**with_settings(f'addopts = "{addopts}"\nfilterwarnings = ["error"]'), **FAULTS})
    checked = run_tests(repo)
    assert checked.code == 1
    assert sorted(checked.located) == [
        *(("tests/test_faults.py", line, "test-failed") for line in (10, 14, 20, 29)),
        ("tests/test_unloadable.py", 2, "test-broken"),
    ]
    value, crash, teardown, old, unloadable = sorted(checked.findings, key=lambda f: (f["path"], f["line"]))
    assert "tests/test_faults.py::test_value[2] failed: assert 1 == 0" in value["why"]
    assert "(at src/shop/price.py:2)" in crash["why"]
    assert "still open" in teardown["why"]
    assert "8 != 7" in old["why"]
    assert "No module named 'shop.nothing'" in unloadable["why"]
    assert value["fix"].endswith("-m pytest 'tests/test_faults.py::test_value[2]'")
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_a_run_that_does_not_finish_never_passes(repo):
    repo.commit(SHOP)
    for conftest, reason in {
        "import os\nos._exit(0)\n": "wrote no report",
        "import pytest\ndef pytest_runtest_setup():\n    pytest.exit('enough', returncode=0)\n": "cut short",
        "def pytest_runtestloop():\n    return True\n": "1 test still to run",
    }.items():
        result = run_tests(repo.write({"conftest.py": conftest})).result("test")
        assert result["status"] == "error"
        assert reason in result["reason"]

    repo.write({"conftest.py": "import os\nfrom shop.price import gone\n"})
    assert run_tests(repo).located == [("conftest.py", 2, "test-broken")]


def test_no_tests_is_a_skip_unless_they_are_required(repo):
    repo.commit({**SHOP, "tests/test_price.py": "import pytest\npytest.importorskip('absent')\n"})
    assert run_tests(repo).result("test")["reason"] == "no test ran: 1 skipped"
    repo.commit({"tests/test_price.py": "", "narness.toml": "[checkpoints.test]\nenabled = true\n"})
    result = run_tests(repo).result("test")
    assert result["status"] == "error"
    assert "found no tests" in result["reason"]


def test_tiers_go_by_marker_then_folder(repo):
    failing = "def test_it():\n    assert False\n"
    settings = with_settings("""addopts = "-m 'not e2e'"\nmarkers = ["e2e"]""")
    marked = f"import pytest\n@pytest.mark.e2e\n{failing}"
    repo.commit({**settings, "tests/integration/test_db.py": failing, "tests/integration/test_ui.py": marked})
    assert run_tests(repo, "--tier", "unit").result("test")["status"] == "passed"
    assert run_tests(repo, "--tier", "integration").located == [
        ("tests/integration/test_db.py", 2, "test-failed")
    ]
    assert run_tests(repo, "--tier", "e2e").located == [("tests/integration/test_ui.py", 4, "test-failed")]


def test_a_rewrite_of_the_same_size_and_time_is_seen_in_a_nested_project(repo):
    repo.commit({f"my app/{path}": text for path, text in SHOP.items()})
    assert run_tests(repo).code == 0
    file = repo.root / "my app/src/shop/price.py"
    old = file.stat()
    repo.write({"my app/src/shop/price.py": PRICE.replace("- 1", "- 2")})
    os.utime(file, ns=(old.st_atime_ns, old.st_mtime_ns))
    checked = run_tests(repo)
    assert checked.located == [("my app/tests/test_price.py", 5, "test-failed")]
    rerun = checked.findings[0]["fix"].partition("with: ")[2]
    assert "1 failed" in repo.run("sh", "-c", rerun).stdout
