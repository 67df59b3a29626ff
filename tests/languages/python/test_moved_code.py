"""Code that a change only moves owes no test that it did not owe before."""

import pytest

from python_support import PRICE, SHOP

pytestmark = pytest.mark.slow
NET = PRICE.strip().replace("\n    ", "\n") + "\n"
UNUSED = "def double(x):\n    if x:\n        return x * 2\n    return 0\n"


def errors(repo, files):
    threshold = {"narness.toml": "[checkpoints.coverage]\nchanged = 80\n"}
    repo.commit({**SHOP, **threshold, "src/shop/price.py": f"{NET}\n\n{UNUSED}"})
    checked = repo.write(files).check("--moment", "commit", "--only", "coverage,test-discipline")
    assert checked.report["verdict"] != "error", checked.stderr
    return [
        (each["path"], each["line"], each["rule"]) for each in checked.findings if each["severity"] == "error"
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"src/shop/price.py": NET, "src/shop/other.py": UNUSED},
        {"src/shop/price.py": f"from shop.other import double\n\n\n{NET}", "src/shop/other.py": UNUSED},
        {"src/shop/price.py": f"{UNUSED}\n\n{NET}"},
    ],
)
def test_a_moved_function_owes_nothing(repo, files):
    assert errors(repo, files) == []


def test_a_copy_does(repo):
    assert ("src/shop/other.py", 1, "uncovered-lines") in errors(repo, {"src/shop/other.py": UNUSED})


def test_a_line_that_was_edited_on_the_way_does(repo):
    files = {"src/shop/price.py": NET, "src/shop/other.py": UNUSED.replace("return 0", "return 1")}
    assert errors(repo, files) == [("src/shop/other.py", 4, "uncovered-lines")]
