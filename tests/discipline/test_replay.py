"""The base's tests, run on the changed source."""

import pytest

pytestmark = pytest.mark.slow

SOURCE = """
def net(price):
    return price - 1

def gross(price):
    return price + 1

def label(price):
    return f"{price} EUR"
"""
TESTS = """
import shop

def test_net():
    assert shop.net(10) == 9

def test_gross():
    assert shop.gross(10) == 11

def test_label():
    assert shop.label(10) == "10 EUR"
"""
SETTINGS = '[project]\nname = "shop"\nversion = "1"\n[tool.pytest.ini_options]\npythonpath = ["."]\n'
BROKEN = SOURCE.replace("- 1", "- 2").replace("+ 1", "+ 2").replace("EUR", "E")


@pytest.fixture
def shop(repo):
    repo.commit({"pyproject.toml": SETTINGS, "shop.py": SOURCE, "tests/test_shop.py": TESTS})
    return repo


def replay(repo, *args):
    results = repo.check("--only", "test-discipline", *args).results("test-discipline")
    (result,) = (each for each in results if each["tool"] == "replay")
    return result


def verdicts(result):
    return {
        each["why"].split(",")[0].split()[0]: (each["rule"], each["severity"]) for each in result["findings"]
    }


def test_each_way_of_hiding_a_failure_is_an_error_and_a_new_value_is_a_warning(shop):
    tests = TESTS.replace("== 9", "> 0").replace('"10 EUR"', '"10 E"')
    settings = SETTINGS + "addopts = \"-k 'not gross'\"\n"
    shop.write({"shop.py": BROKEN, "tests/test_shop.py": tests, "pyproject.toml": settings})
    status = shop.git("status", "--porcelain", "--ignored")

    result = replay(shop)

    assert verdicts(result) == {
        "test_net": ("failing-test-weakened", "error"),
        "test_gross": ("failing-test-dropped", "error"),
        "test_label": ("expectation-changed", "warning"),
    }
    net, _, label = result["findings"]
    assert (net["path"], net["line"]) == ("tests/test_shop.py", 3)
    assert "narness: allow failing-test-weakened" in net["fix"]
    assert "expected `'10 EUR'` and now expects `'10 E'`" in label["why"]
    assert shop.git("status", "--porcelain", "--ignored") == status


@pytest.mark.parametrize("decoy", ["# tidied\n", "def unrelated():\n    return 1\n"])
def test_a_red_test_that_is_changed_to_pass_is_an_error_whatever_else_changed(shop, decoy):
    source = SOURCE.replace("- 1", "- 2")
    shop.commit({"shop.py": source})
    shop.write({"pyproject.toml": SETTINGS + "[tool.ruff]\nline-length = 99\n"})
    shop.write({"shop.py": source + decoy, "tests/test_shop.py": TESTS.replace("== 9", "== 8")})

    assert verdicts(replay(shop)) == {"test_net": ("test-changed-to-pass", "error")}


def test_a_new_conftest_cannot_stand_in_for_the_source_but_a_snapshot_can_be_updated(shop):
    tests = TESTS.replace('"10 EUR"', 'open("tests/label.txt").read()')
    shop.commit({"tests/test_shop.py": tests, "tests/label.txt": "10 EUR"})
    conftest = "import shop\nshop.net = lambda price: 9\n"
    shop.write({"shop.py": BROKEN, "conftest.py": conftest, "tests/label.txt": "10 E"})

    result = replay(shop)

    # test_gross still fails, which is for the test checkpoint to say.
    assert verdicts(result) == {
        "test_net": ("failing-test-weakened", "error"),
        "test_label": ("expectation-changed", "warning"),
    }
    assert "tests/label.txt had `10 EUR` and now has `10 E`" in result["findings"][1]["why"]


def test_a_rename_a_new_signature_and_a_removed_feature_are_not_blamed(shop):
    source = "def netto(price):\n    return price - 1\n\ndef gross(price, tax):\n    return price + tax\n"
    tests = (
        TESTS.replace(".net(", ".netto(").replace("gross(10)", "gross(10, 1)").partition("def test_label")[0]
    )
    shop.write({"shop.py": source, "tests/test_shop.py": tests})

    result = replay(shop)

    assert (result["status"], result["findings"]) == ("passed", [])
    assert "inconclusive" in result["reason"]
    assert "test_net no longer fits the source (AttributeError: module 'shop' has no" in result["reason"]


def test_a_rename_does_not_hide_a_deleted_test_in_the_same_file(shop):
    tests = TESTS.replace("import shop", "from shop import gross, label, net").replace("shop.", "")
    shop.commit({"tests/test_shop.py": tests})
    source = SOURCE.replace("net", "netto").replace("EUR", "E")
    shop.write(
        {"shop.py": source, "tests/test_shop.py": tests.replace("net", "netto").split("def test_label")[0]}
    )

    assert verdicts(replay(shop)) == {"test_label": ("failing-test-dropped", "error")}


def test_a_wider_tolerance_is_an_error_but_another_input_for_a_moved_limit_is_not(shop):
    tests = "import pytest\n" + TESTS.replace("== 11", "== pytest.approx(11, abs=0.1)")
    shop.commit({"tests/test_shop.py": tests})
    source = BROKEN.replace("- 2", "- (price > 15)")
    tests = tests.replace("0.1", "5").replace("(10) == 9", "(20) == 19").replace("EUR", "E")
    shop.write({"shop.py": source, "tests/test_shop.py": tests})

    assert verdicts(replay(shop)) == {
        "test_net": ("expectation-changed", "warning"),
        "test_gross": ("failing-test-weakened", "error"),
        "test_label": ("expectation-changed", "warning"),
    }


def test_a_test_that_passes_on_the_old_source_proves_nothing(shop):
    tests = TESTS + "\ndef test_more():\n    assert shop.net(5) == 4\n"
    shop.write({"shop.py": SOURCE.replace("price - 1", "max(0, price - 1)"), "tests/test_shop.py": tests})
    assert verdicts(replay(shop)) == {"test_more": ("change-unproven", "warning")}

    shop.write({"tests/test_shop.py": tests.replace("(5) == 4", "(0) == 0")})
    assert replay(shop)["findings"] == []

    typed = SOURCE.replace("net(price)", "net(price: Real) -> t.Any").replace(
        "price + 1", "t.cast(int, price + 1)"
    )
    imports = "import typing as t\nfrom numbers import Real\nif t.TYPE_CHECKING:\n    import os\nRATE: int\n"
    shop.write({"shop.py": imports + typed, "tests/test_shop.py": tests})
    assert replay(shop)["findings"] == []


def test_an_assertion_that_is_no_equality_is_quoted_whole(shop):
    test = "import shop\n\ndef test_open():\n    assert shop.OPEN is False\n"
    shop.commit({"shop.py": "OPEN = False\n", "tests/test_shop.py": test})
    shop.write({"shop.py": "OPEN = True\n", "tests/test_shop.py": test.replace("False", "not None")})
    (finding,) = replay(shop)["findings"]
    assert finding["why"].endswith("`assert shop.OPEN is False` became `assert shop.OPEN is not None`")


def test_a_flaky_test_is_not_blamed(shop, tmp_path):
    flaky = f"import os\n\ndef test_flaky():\n    os.makedirs({str(tmp_path / 'seen')!r})\n"
    flaky = flaky.replace("    os.makedirs", "    with pytest.raises(OSError):\n        os.makedirs")
    shop.commit({"tests/test_flaky.py": "import pytest\n" + flaky})
    shop.write({"tests/test_flaky.py": None})

    result = replay(shop)

    assert result["findings"] == []
    assert "test_flaky failed once and then passed" in result["reason"]


def test_a_replay_that_cannot_run_says_so(shop):
    shop.commit({"pyproject.toml": SETTINGS + 'addopts = "--no-such-option"\n'})
    shop.write({"pyproject.toml": SETTINGS})

    result = replay(shop)

    assert result["status"] == "error"
    assert "could not be replayed" in result["reason"]
    assert "--no-such-option" in result["reason"]


def test_source_outside_the_named_paths_still_counts_as_changed(shop):
    shop.write({"shop.py": SOURCE.replace("- 1", "- 2"), "tests/test_shop.py": TESTS.replace("== 9", "== 8")})

    assert verdicts(replay(shop, "tests")) == {"test_net": ("expectation-changed", "warning")}


def test_nothing_runs_without_a_change_to_the_tests_or_in_the_fast_form(shop):
    shop.write({"shop.py": BROKEN, "tests/test_shop.py": "# of the shop\n" + TESTS})
    shop.write({"pyproject.toml": SETTINGS + "[tool.other]\nkey = 1\n"})
    assert "replay" not in shop.narness("check", "--plan").stdout

    shop.write({"tests/test_shop.py": None})
    assert "replay" not in shop.narness("check", "--plan", "--fast").stdout


CRATE = """
/// ```
/// assert_eq!(shop::double(2), 4);
/// ```
pub fn double(n: i32) -> i32 { n * 2 }
pub fn net(n: i32) -> i32 { n - 1 }
pub fn gross(n: i32) -> i32 { n + 1 }
pub fn old(n: i32) -> i32 { n }

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn nets() { assert_eq!(net(10), 9); }
    #[test]
    fn grosses() { assert_eq!(gross(10), 11); }
}
"""


@pytest.mark.needs("cargo")
def test_inline_tests_and_doctests_are_replayed_though_another_file_no_longer_compiles(repo):
    repo.commit(
        {
            "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": CRATE,
            "tests/old.rs": "#[test]\nfn olds() { assert_eq!(shop::old(1), 1); }\n",
        }
    )
    changed = (
        CRATE.replace("* 2", "* 3").replace("- 1", "- 2").replace("+ 1", "+ 2").replace("fn old", "fn new")
    )
    changed = changed.replace("```", "```ignore", 1).replace("#[test]", "", 1).replace("11", "12")
    repo.write({"src/lib.rs": changed, "tests/old.rs": None})

    result = replay(repo)

    assert verdicts(result) == {
        "double": ("failing-test-dropped", "error"),
        "tests::nets": ("failing-test-dropped", "error"),
        "tests::grosses": ("expectation-changed", "warning"),
    }
    assert "tests/old.rs no longer fits" in result["reason"]
