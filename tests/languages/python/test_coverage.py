import pytest

from python_support import SHOP, with_settings

pytestmark = pytest.mark.slow

GROWN = """
    def net(gross):
        if gross > 100:
            gross -= 10
            return max(
                gross,
                95,
            )
        return gross - 1
"""


def spans(checked):
    return [(each["path"], each["why"].partition(";")[0], each["severity"]) for each in checked.findings]


def test_changed_lines_warn_until_there_is_a_threshold(repo):
    repo.commit(SHOP)
    repo.write({"src/shop/price.py": GROWN, "src/loose/new.py": '"""Doc."""\n\nLIMIT = 1\n'})
    checked = repo.check("--only", "test,coverage")
    assert checked.code == 0
    assert spans(checked) == [
        ("src/loose/new.py", "no test runs line 3", "warning"),
        ("src/shop/price.py", "no test runs lines 3-7", "warning"),
    ]
    assert repo.git("status", "--porcelain", "--ignored").split() == [
        "M",
        "src/shop/price.py",
        "??",
        "src/loose/",
    ]

    repo.commit({"narness.toml": "[checkpoints.coverage]\nchanged = 80\n"})
    repo.write({"src/shop/price.py": GROWN.replace("95", "96")})
    checked = repo.check("--fast", "--only", "coverage")
    assert spans(checked) == [("src/shop/price.py", "no test runs line 6", "error")]


def test_the_projects_own_settings_hold(repo):
    settings = """
        [tool.coverage.run]
        source = ["shop"]
        omit = ["*/legacy.py"]
        [tool.coverage.report]
        fail_under = 90
    """
    repo.commit(with_settings(settings))
    unmeasured = "def f():  # pragma: no cover\n    return 1\n"
    repo.write({"src/shop/price.py": GROWN, "src/shop/legacy.py": "A = 1\n", "src/shop/debug.py": unmeasured})
    checked = repo.check("--only", "coverage")
    assert checked.located == [
        ("pyproject.toml", 1, "total-coverage"),
        ("src/shop/price.py", 3, "uncovered-lines"),
    ]
    assert "cover 60% of the project, and 90% is needed" in checked.findings[0]["why"]


def test_xdist_workers_are_measured_under_pytest_covs_options(repo):
    options = 'addopts = "-n2 --cov shop --cov-fail-under=70"\nfilterwarnings = ["error"]'
    repo.commit({**with_settings(options), "src/shop/price.py": GROWN})
    checked = repo.check("--only", "test,coverage")
    assert checked.result("test")["status"] == "passed"
    assert [each["why"] for each in checked.findings] == [
        "the tests cover 60% of the project, and 70% is needed"
    ]


def test_having_no_tests_does_not_meet_a_threshold(repo):
    repo.commit({"narness.toml": "[checkpoints.coverage]\nchanged = 80\n"})
    checked = repo.write({"price.py": "# Prices.\nRATE = 1\n"}).check("--only", "coverage")
    assert spans(checked) == [("price.py", "no test runs line 2", "error")]


def test_a_line_that_was_only_restyled_is_not_a_changed_line(repo):
    before = "A = 'a'\nB = 1\nC = f(1, 2)\nD = 2\nE = 1 + 2\nF = 3\nG = g()\n"
    after = 'A = "a"\nB = 1\nC = f(\n    1,\n    2,\n)\nD = 2\nE = 1 - 2\nF = 3\nG = g()  # noqa: F821\n'
    repo.commit({"narness.toml": "[checkpoints.coverage]\nchanged = 80\n", "price.py": before})
    checked = repo.write({"price.py": after}).check("--only", "coverage")
    assert spans(checked) == [("price.py", "no test runs line 8", "error")]
