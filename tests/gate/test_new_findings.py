"""Only what a change brings counts against it."""

import pytest

LEGACY = """
import os


def first():
    return missing_one


def second(items):
    total = sum(item.price for item in items)
    return total + missing_two
"""
RUFF = "[lint]\nselect = ['F']\n"


@pytest.fixture
def legacy(repo):
    repo.commit({"ruff.toml": RUFF, "shop.py": LEGACY})
    return repo


def lint(repo, *args):
    return repo.check("--only", "lint", *args)


@pytest.mark.parametrize(
    "change",
    [
        pytest.param({"shop.py": "# a heading\n\n\n" + LEGACY}, id="shifted"),
        pytest.param({"shop.py": None, "store/till.py": LEGACY}, id="renamed"),
        pytest.param({"shop.py": LEGACY.replace("    ", "  ")}, id="indented"),
        pytest.param(
            {
                "shop.py": LEGACY.replace(
                    "total + missing_two", "(\n        total\n        + missing_two\n    )"
                )
            },
            id="rewrapped",
        ),
        pytest.param(
            {"shop.py": None, "till.py": "\n" + LEGACY.replace("    ", "\t")}, id="renamed-and-reformatted"
        ),
        pytest.param(
            {"shop.py": LEGACY.replace("total + missing_two", "2 * total - missing_two")}, id="line-edited"
        ),
        pytest.param(
            {"shop.py": LEGACY.lstrip().replace("\n", "\r\n").encode("utf-8-sig")}, id="saved-on-windows"
        ),
        pytest.param(
            {
                "shop.py": LEGACY.replace("def first():\n    return missing_one\n\n\n", ""),
                "first.py": "def first():\n    return missing_one\n",
            },
            id="moved-to-another-file",
        ),
    ],
)
@pytest.mark.slow
def test_an_old_finding_keeps_its_identity(legacy, change):
    checked = lint(legacy.write(change))
    assert (checked.code, checked.located, checked.result("lint")["existing"]) == (0, [], 3)


@pytest.mark.slow
def test_a_copy_of_an_old_finding_is_new_and_it_is_the_copy_that_is_shown(legacy):
    legacy.write(
        {
            "shop.py": LEGACY.replace(
                "import os\n",
                "import os\n\n\ndef zeroth():\n    x = 1\n    print(x)\n    return missing_one\n",
            )
        }
    )
    assert lint(legacy).located == [("shop.py", 7, "F821")]
    legacy.write({"shop.py": LEGACY, "copy.py": "def first():\n    return missing_one\n"})
    assert lint(legacy).located == [("copy.py", 2, "F821")]


def test_mending_one_finding_does_not_pay_for_another(legacy):
    legacy.write({"shop.py": LEGACY.replace("missing_one", "missing_three")})
    assert lint(legacy).located == [("shop.py", 5, "F821")]


def test_code_moved_from_a_file_outside_the_named_paths_is_not_new(legacy):
    legacy.write({"shop.py": LEGACY.replace("    return missing_one", "    pass")})
    legacy.write({"first.py": "def first():\n    return missing_one\n"})
    assert lint(legacy, "first.py").code == 0


def test_a_deleted_import_breaks_a_line_that_nobody_touched(repo):
    repo.commit({"ruff.toml": RUFF, "a.py": "import os\n\nprint(os.sep)\n"})
    assert lint(repo.write({"a.py": "print(os.sep)\n"})).located == [("a.py", 1, "F821")]


def test_the_base_is_checked_with_the_changes_settings(repo):
    repo.commit({"ruff.toml": "[lint]\nselect = ['E9']\n", "a.py": "import os\n"})
    checked = lint(repo.write({"ruff.toml": RUFF, "a.py": "import os\nimport sys\n"}))
    assert (checked.located, checked.result("lint")["existing"]) == ([("a.py", 2, "F401")], 1)


@pytest.mark.slow
def test_the_base_is_left_alone_while_there_is_nothing_to_compare(repo, tmp_path):
    repo.commit({"ruff.toml": RUFF, "a.py": "x = 1\n"})
    assert lint(repo.write({"a.py": "x = 2\n"})).code == 0
    assert not list(tmp_path.glob("home/.cache/narness/*/base*"))
    assert lint(repo.write({"a.py": "x = y\n"})).code == 1
    assert list(tmp_path.glob("home/.cache/narness/*/base*"))


def test_a_base_that_cannot_be_checked_excuses_nothing(repo):
    command = '[[commands]]\ncheckpoint = "lint"\nid = "own"\nrun = ["sh", "check.sh"]\n'
    repo.commit({"narness.toml": command, "check.sh": "kill -9 $$\n", "a.txt": "a\n"})
    checked = lint(repo.write({"check.sh": "echo a.txt:1: bad; exit 1\n"}))
    assert checked.located == [("a.txt", 1, "own")]
    assert "the base could not be checked" in checked.result("lint")["reason"]


def test_a_snapshot_sees_ignored_build_inputs(repo):
    command = '[[commands]]\ncheckpoint = "lint"\nid = "own"\nrun = ["sh", "check.sh"]\n'
    repo.commit(
        {
            "narness.toml": command,
            ".gitignore": "made/\n",
            "check.sh": "cat made/out; exit 1\n",
            "a.txt": "a\n",
        }
    )
    checked = lint(repo.write({"made/out": "a.txt:1: old\n", "b.txt": "b\n"}))
    assert (checked.code, checked.result("lint")["existing"]) == (0, 1)


@pytest.mark.slow
def test_ten_thousand_old_findings_hide_no_new_one(repo):
    old = "".join(f"value_{n} = missing_{n % 50}\n" for n in range(10_000))
    repo.commit({"ruff.toml": RUFF, "a.py": old})
    checked = lint(repo.write({"a.py": old.replace("value_5000 =", "extra = missing_7\nvalue_5000 =")}))
    assert (checked.located, checked.result("lint")["existing"]) == ([("a.py", 5001, "F821")], 10_000)
