"""A workspace that keeps its members' tests at its top."""

import pytest

pytestmark = pytest.mark.slow

WORKSPACE = {
    "narness.toml": "[checkpoints.coverage]\nchanged = 80\ntotal = 80\n",
    "pyproject.toml": """
        [tool.uv.workspace]
        members = ["libs/*"]
        [tool.pytest.ini_options]
        pythonpath = ["libs/core", "libs/shop"]
    """,
    "libs/core/pyproject.toml": '[project]\nname = "core"\n',
    "libs/core/core.py": "def net(price):\n    return price\n",
    "libs/shop/pyproject.toml": '[project]\nname = "shop"\n',
    "libs/shop/shop.py": "from core import net\n\nTOTAL = net(1)\n",
    "tests/test_total.py": "import shop\n\n\ndef test_total():\n    assert shop.TOTAL == 1\n",
}


def test_the_tests_at_the_top_run_for_a_member_that_it_does_not_declare(repo):
    repo.commit(WORKSPACE)
    repo.write({"libs/core/core.py": "def net(price):\n    return 2\n"})
    checked = repo.check("--moment", "commit", "--only", "test")
    assert checked.located == [("tests/test_total.py", 5, "test-failed")]


def test_only_what_the_tests_at_the_top_do_not_reach_is_untested(repo):
    repo.commit(WORKSPACE)
    repo.write({"libs/core/stray.py": "def half(price):\n    return price / 2\n"})
    checked = repo.check("--all", "--only", "coverage,test-discipline")
    assert checked.located == [("libs/core/stray.py", 1, "untested-source")]
    assert checked.findings[0]["fix"].startswith("add tests/test_stray.py")
    (member,) = (each for each in checked.results("coverage") if each["project"] == "libs/core")
    assert member["status"] == "skipped"
    assert "project above" in member["reason"]


def test_a_file_that_moved_into_a_member_is_not_measured_where_it_was(repo):
    rates = "".join(f"RATE_{n} = {n}\n" for n in range(9))
    repo.commit({**WORKSPACE, "rates.py": rates})
    repo.git("mv", "rates.py", "libs/core/rates.py")
    repo.write({"libs/core/rates.py": f"{rates}TOP = 9\n"})
    checked = repo.check("--moment", "commit", "--only", "coverage")
    (top,) = (each for each in checked.results("coverage") if each["project"] == ".")
    assert (checked.code, top["reason"]) == (0, "no source line changed")
