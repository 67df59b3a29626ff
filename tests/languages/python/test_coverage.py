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
    repo.write({"src/shop/price.py": GROWN.replace("95,", "95,\n                len(str(gross)),")})
    checked = repo.check("--fast", "--only", "coverage")
    assert spans(checked) == [("src/shop/price.py", "no test runs line 7", "error")]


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


THRESHOLD = {"narness.toml": "[checkpoints.coverage]\nchanged = 80\n"}
SKIPPED = "import pytest\nimport price\n\n\n@pytest.mark.skip\ndef test_rate():\n    assert price.RATE\n"


@pytest.mark.parametrize(("tests", "form"), [({}, ["--fast"]), ({}, []), ({"test_price.py": SKIPPED}, [])])
def test_when_no_test_ran_the_change_is_unchecked_and_not_uncovered(repo, tests, form):
    repo.commit({**THRESHOLD, **tests})
    checked = repo.write({"price.py": "# Prices.\nRATE = 1\n"}).check(*form, "--only", "coverage")
    assert (checked.code, checked.findings, checked.result("coverage")["status"]) == (0, [], "skipped")
    assert [(each["path"], each["checkpoint"]) for each in checked.report["unchecked"]] == [
        ("price.py", "coverage")
    ]


def test_an_amended_line_that_had_no_test_is_existing_and_new_code_beside_it_is_not(repo):
    before = """
        def net(gross):
            return gross - 1


        def main():
            print("Helo")
            total = net(3)
            print(total)
            print("The total is above, and there is no more to say of it", total)
    """
    repo.commit({**SHOP, **THRESHOLD, "src/shop/price.py": before})
    reflowed = """(
                "The total is above, and there is no more to say",
                total,
            )"""
    mended = before.replace("Helo", "Hello").replace("print(total)", "log.info('%d', 7)")
    mended = mended.replace('("The total is above, and there is no more to say of it", total)', reflowed)
    checked = repo.write({"src/shop/price.py": mended}).check("--only", "coverage")
    assert (checked.code, checked.findings) == (0, [])
    assert "had no test before" in checked.result("coverage")["reason"]

    branch = "if gross > 100:\n                return gross - 10\n            return (gross - 1)"
    grown = mended.replace("return gross - 1", branch).replace(
        '"Hello")', '"Hello")\n            print("Hi")'
    )
    checked = repo.write({"src/shop/price.py": grown}).check("--only", "coverage")
    assert [(each["line"], each["severity"]) for each in checked.findings] == [(3, "error"), (9, "error")]


def test_code_that_is_not_meant_to_run_owes_no_test(repo):
    stubs = """
        import abc
        import typing
        from typing import TYPE_CHECKING, Protocol, overload

        if TYPE_CHECKING:
            from decimal import Decimal


        class Rate(abc.ABC):
            @abc.abstractmethod
            def of(self):
                return None

            def later(self):
                raise NotImplementedError(
                    "subclasses may",
                )

            def real(self):
                return 1


        class Priced(Protocol):
            def price(self):
                pass


        @overload
        def net(gross: int):
            pass


        def net(gross):
            if gross is None:
                typing.assert_never(gross)
            return gross - 1


        if __name__ == "__main__":
            print(net(3))
    """
    repo.commit(SHOP)
    checked = repo.write({"src/shop/price.py": stubs}).check("--only", "coverage")
    assert spans(checked) == [("src/shop/price.py", "no test runs line 20", "warning")]


def test_a_line_that_was_only_restyled_is_not_a_changed_line(repo):
    before = "A = 'a'\nB = 1\nC = f(1, 2)\nD = 2\nE = 1 + 2\nF = 3\nG = g()\n"
    after = 'A = "a"\nB = 1\nC = f(\n    1,\n    2,\n)\nD = 2\nE = 1 - 2\nF = 3\nG = g()  # noqa: F821\n'
    repo.commit({**SHOP, **THRESHOLD, "price.py": before})
    checked = repo.write({"price.py": after}).check("--only", "coverage")
    assert checked.result("coverage")["reason"].startswith("1 changed line had no test before")
