"""unittest and Django's runner, and the commands and variables that a project gives its tests."""

import importlib.util
from pathlib import Path

import pytest

from hook_support import Agent
from python_support import PRICE, SHOP, make_environment

pytestmark = pytest.mark.slow

PLAIN = {
    ".gitignore": ".venv\n",
    "setup.py": "",
    "shop/__init__.py": "",
    "shop/price.py": PRICE,
    "shop/stock.py": "def left():\n    return 3\n",
    "tests/test_price.py": """
        import unittest

        from shop.price import net


        class Prices(unittest.TestCase):
            def test_net(self):
                self.assertEqual(net(5), 4)
    """,
    "tests/test_stock.py": """
        import unittest

        from shop.stock import left


        class Stock(unittest.TestCase):
            def test_left(self):
                self.assertEqual(left(), 3)
    """,
}
FAULTS = """
    import unittest

    from shop.price import net


    class Faults(unittest.TestCase):
        def test_crash(self):
            net(None)

        def test_parts(self):
            for gross in (1, 2):
                with self.subTest(gross=gross):
                    self.assertEqual(net(gross), 0)

        @unittest.expectedFailure
        def test_known(self):
            self.fail()

        @unittest.expectedFailure
        def test_mended(self):
            pass


    class Unready(unittest.TestCase):
        @classmethod
        def setUpClass(cls):
            raise OSError("no till")

        def test_till(self):
            pass
"""
SETTINGS = """
    SECRET_KEY = "test"
    INSTALLED_APPS = ["django.contrib.contenttypes", "notes"]
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
    DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
"""
MODELS = """
    from django.db import models


    class Note(models.Model):
        text = models.CharField(max_length=9)

        def title(self):
            return self.text.title()
"""
NOTES = {
    ".gitignore": ".venv\n",
    "notes/__init__.py": "",
    "notes/models.py": MODELS,
    "notes/tests.py": """
        from django.test import TestCase

        from notes.models import Note


        class Notes(TestCase):
            def test_title(self):
                self.assertEqual(Note.objects.create(text="milk").title(), "Milk")
    """,
}
MANAGE = """
    import os
    import sys

    from django.core.management import execute_from_command_line

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "conf")
    execute_from_command_line(sys.argv)
"""
RUNTESTS = """
    import sys

    import django
    from django.conf import settings
    from django.test.runner import DiscoverRunner

    import conf

    settings.configure(**{name: getattr(conf, name) for name in dir(conf) if name.isupper()})
    django.setup()
    sys.exit(DiscoverRunner(failfast=True).run_tests(["notes"]))
"""
TOX = """
    [testenv]
    setenv =
        DJANGO_SETTINGS_MODULE = conf
        pg: DJANGO_SETTINGS_MODULE = elsewhere
    commands =
        {envpython} -Wa -m coverage run --source notes -m django test --parallel 2 {posargs:notes}
"""


def without_pytest(repo):
    packages = make_environment(repo.root / ".venv", with_tools=False)
    for name in ("django", "asgiref", "sqlparse", "coverage"):
        (packages / name).symlink_to(Path(importlib.util.find_spec(name).origin).parent)
    return repo


def rerun(repo, finding):
    return repo.run("sh", "-c", finding["fix"].partition(": ")[2])


def test_unittest_failures_are_located_with_no_pytest(repo):
    without_pytest(repo).commit(PLAIN)
    repo.write(
        {"tests/test_faults.py": FAULTS, "tests/test_unloadable.py": "import os\nimport shop.nothing\n"}
    )
    checked = repo.check("--only", "test")
    assert sorted(checked.located) == [
        ("tests/test_faults.py", 8, "test-failed"),
        ("tests/test_faults.py", 13, "test-failed"),
        ("tests/test_faults.py", 19, "test-failed"),
        ("tests/test_faults.py", 27, "test-failed"),
        ("tests/test_unloadable.py", 2, "test-broken"),
    ]
    assert not list(repo.root.glob("*/__pycache__"))
    by_line = {finding["line"]: finding for finding in checked.findings}
    assert "(at shop/price.py:2)" in by_line[8]["why"]
    assert "1 != 0" in by_line[13]["why"] and "(gross=2)" in by_line[13]["why"]
    again = rerun(repo, by_line[13])
    assert again.returncode == 1 and "1 != 0" in again.stderr and "TypeError" not in again.stderr


def test_unittest_runs_only_affected_tests_and_measures_them(repo):
    without_pytest(repo).commit(PLAIN)
    repo.write(
        {"shop/price.py": "def net(gross):\n    if gross < 0:\n        return 0\n    return gross - 1\n"}
    )
    checked = repo.check("--fast", "--only", "test,coverage")
    assert checked.result("test")["reason"] == "1 test run"
    assert checked.located == [("shop/price.py", 3, "uncovered-lines")]


@pytest.mark.parametrize(
    "entry", [{"manage.py": MANAGE}, {"runtests.py": RUNTESTS}, {"tox.ini": TOX}], ids=list
)
def test_a_django_project_is_tested_by_its_own_command(repo, entry):
    without_pytest(repo).commit({**NOTES, "conf.py": SETTINGS, **entry})
    repo.write({"notes/models.py": MODELS.replace("text.title()", "text.upper()")})
    checked = repo.check("--fast", "--only", "test")
    assert checked.located == [("notes/tests.py", 8, "test-failed")]
    assert "'MILK' != 'Milk'" in rerun(repo, checked.findings[0]).stderr


def test_django_is_judged_where_pytest_is_installed_too(repo):
    repo.commit({**NOTES, "conf.py": SETTINGS, "manage.py": MANAGE})
    repo.write({"notes/models.py": MODELS.replace("max_length=9", "max_length=-1")})
    (finding,) = repo.check("--fast", "--only", "test").findings
    assert finding["rule"] == "test-broken" and "fields.E121" in finding["why"]

    wrong = NOTES["notes/tests.py"].replace(
        'self.assertEqual(Note.objects.create(text="milk").title(), "Milk")', "Note()"
    )
    repo.write({"notes/models.py": MODELS.replace("text.title()", "text.upper()"), "notes/tests.py": wrong})
    checked = repo.check("--only", "test-discipline")
    assert checked.code == 1
    assert any("'MILK' != 'Milk'" in finding["why"] for finding in checked.findings)


def test_a_suite_that_cannot_start_at_the_base_either_is_unchecked(repo):
    repo.commit({**NOTES, "conf.py": "import os\n\nKEY = os.environ['NO_SUCH_KEY']\n", "manage.py": MANAGE})
    agent = Agent(repo)
    agent.start()
    repo.write({"notes/models.py": MODELS.replace("text.title()", "text.upper()")})
    heard = agent.send("Stop")
    assert not heard.agent
    assert "no test ran" in heard.person


CHECKS = """
    import os

    import pytest

    from shop.price import net


    def test_net():
        assert net(5) == int(os.environ["EXPECTED"])


    @pytest.mark.remote
    def test_remote():
        raise OSError
"""
WORKFLOW = """
    env:
      PYTHONPATH: ${{ github.workspace }}/src
    jobs:
      test:
        steps:
          - run: |
              export EXPECTED=4
              uv run --with x pytest -v --cov=shop --junitxml=out.xml \\
                -m "not remote" tests.py
            env:
              TOKEN: ${{ secrets.TOKEN }}
"""
TASKS = {
    ".github/workflows/ci.yml": WORKFLOW,
    "Makefile": (
        "ARGS ?= -m 'not remote'\nexport EXPECTED := 4\n\ntest:\n\t@PYTHONPATH=src pytest $(ARGS) tests.py\n"
    ),
    "tox.ini": (
        "[testenv]\nsetenv =\n  PYTHONPATH={toxinidir}/src\n  EXPECTED={env:OTHER:4}\n"
        "commands = py{311,312}: pytest -m 'not remote' {posargs:tests.py}\n"
    ),
    "noxfile.py": (
        "def tests(session):\n    session.env['EXPECTED'] = '4'\n"
        "    session.run('pytest', '-m', 'not remote', 'tests.py', *session.posargs,"
        " env={'PYTHONPATH': 'src'})\n"
    ),
    "pyproject.toml": (
        "[tool.poe.tasks.test]\ncmd = \"pytest -m 'not remote' tests.py\"\n"
        "env = { EXPECTED = '4', PYTHONPATH = 'src' }\n"
    ),
}


@pytest.mark.parametrize("name", TASKS)
def test_arguments_and_variables_come_from_where_the_project_keeps_them(repo, name):
    repo.commit(
        {"src/shop/__init__.py": "", "src/shop/price.py": PRICE, "tests.py": CHECKS, name: TASKS[name]}
    )
    repo.write({"src/shop/price.py": PRICE.replace("- 1", "- 2")})
    checked = repo.check("--fast", "--only", "test")
    assert checked.located == [("tests.py", 9, "test-failed")]
    assert checked.result("test")["reason"] == "1 test run"
    assert "assert 3 == 4" in rerun(repo, checked.findings[0]).stdout


def test_a_task_file_that_leaves_out_a_failing_test_weakens_the_gate(repo):
    other = "def test_other():\n    assert len('a') == 1\n"
    repo.commit({**SHOP, "tests/test_other.py": other, "Makefile": "test:\n\tpytest\n"})
    repo.write({"src/shop/price.py": PRICE.replace("- 1", "- 2"), "Makefile": "test:\n\tpytest -k other\n"})
    checked = repo.check("--only", "test,test-discipline")
    assert checked.code == 1
    assert ("Makefile", "gate-weakened") in [(path, rule) for path, _, rule in checked.located]


def test_a_test_that_fails_only_under_coverage_is_not_the_changes_fault(repo):
    traced = "import sys\n\nfrom shop.price import net\n\n\ndef test_net():\n    assert net(5) == 4\n"
    repo.commit({**SHOP, "tests/test_price.py": traced + "    assert 'coverage' not in sys.modules\n"})
    repo.write({"src/shop/price.py": PRICE.replace("gross - 1", "-1 + gross")})
    checked = repo.check("--fast", "--only", "test,coverage")  # the record needs no coverage.py
    assert (checked.code, checked.result("coverage")["status"]) == (0, "passed")
    checked = repo.check("--only", "test,coverage")
    assert (checked.code, checked.findings) == (0, [])
    assert checked.result("coverage")["status"] == "skipped"
    assert "passed without it" in str(checked.result("coverage"))
