import shutil
import sys

import pytest

from narness.api import PythonProject, Tree
from python_support import PRICE, SHOP, make_environment

SETUPTOOLS_HOOK = """
import importlib.util, sys
MAPPING = {{"shop": "{source}/shop"}}
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py")
sys.meta_path.append(Finder)
"""


def project_in(repo, root=".", **settings):
    tree = Tree(repo.root, repo.root, lambda: repo.git("ls-files", "-co", "--exclude-standard").splitlines())
    return PythonProject(tree, root, PythonProject.Settings(**settings))


def test_interpreter_is_configured_then_local_then_active(repo):
    repo.write({"app/pyproject.toml": ""})
    assert project_in(repo, "app").interpreter.parent.parent.samefile(sys.prefix)
    for folder in ("venv", "app/.venv"):
        make_environment(repo.root / folder)
        assert project_in(repo, "app").interpreter == repo.root / folder / "bin/python"
    assert project_in(repo, "app", interpreter="venv/bin/python").interpreter == repo.root / "venv/bin/python"


def test_an_environment_that_holds_narness_alone_is_passed_over(repo, tmp_path, monkeypatch):
    own, persons = tmp_path / "hook", tmp_path / "persons"
    for folder in (own, persons):
        make_environment(folder)
    (own / ".install_state_v2").touch()
    monkeypatch.setattr(sys, "prefix", str(own))
    monkeypatch.setenv("VIRTUAL_ENV", str(own))
    monkeypatch.setenv("PATH", f"{own}/bin:{persons}/bin")
    project = project_in(repo)
    assert project.interpreter.parent == persons / "bin"
    assert project.environment()["VIRTUAL_ENV"] == str(persons)
    assert project.find_tool("ruff").is_file()  # bundled
    assert project.find_tool("mypy") is None  # beside narness, but not the project's


def test_a_shim_without_its_program_is_not_a_tool(repo, monkeypatch):
    repo.write({"shims/mypy": "#!/bin/sh\nexit 127\n"})
    (repo.root / "shims/mypy").chmod(0o755)
    monkeypatch.delenv("VIRTUAL_ENV")
    monkeypatch.setenv("PATH", str(repo.root / "shims"))
    assert project_in(repo).find_tool("mypy") is None


@pytest.mark.slow
def test_missing_interpreter_and_missing_pytest_are_explained(repo):
    repo.commit(SHOP)
    make_environment(repo.root / ".venv", with_tools=False)
    result = repo.check("--only", "test").result("test")
    assert result["status"] == "error"
    assert f"{repo.root}/.venv/bin/python" in result["reason"]
    assert "pip install pytest" in result["reason"]

    repo.write({"narness.toml": '[languages.python]\ninterpreter = "gone/bin/python"\n'})
    done = repo.narness("check", "--only", "test")
    assert done.returncode == 1
    assert "`languages.python.interpreter` is gone/bin/python" in done.stderr


def test_fingerprint_follows_the_packages(repo):
    packages = make_environment(repo.root / ".venv")
    before = project_in(repo).fingerprint()
    assert project_in(repo).fingerprint() == before
    (packages / "new-1.0.dist-info").mkdir()
    assert project_in(repo).fingerprint() != before


def test_declares(repo):
    repo.write(
        {
            "pyproject.toml": """
                project.dependencies = ["Flask_Login>=1"]
                project.optional-dependencies.types = ["mypy[faster]"]
                dependency-groups = { dev = ["ruff; python_version>'3'", { include-group = "x" }] }
                tool.poetry.group.dev.dependencies = { black = "*" }
            """,
            "requirements-dev.txt": b"\xef\xbb\xbfflake8==7  # pyright\r\n-r other.txt\r\npytest-cov",
        }
    )
    declares = project_in(repo).declares
    assert {declares(name) for name in ("flask-login", "mypy", "ruff", "black")} == {"pyproject.toml"}
    assert {declares(name) for name in ("flake8", "pytest_cov")} == {"requirements-dev.txt"}
    assert {declares(name) for name in ("pyright", "pytest", "flask")} == {None}


def test_importers(repo):
    repo.write(
        {
            "src/shop/__init__.py": "",
            "src/shop/cart.py": "from . import (\n    tax,  # (net)\n    gone as g,\n)\n",
            "src/shop/web/views.py": "def view():\n    from ..cart import total\n",
            "src/shop/json.py": "",
            "tool é.py": b"\xef\xbb\xbfimport json, \\\r\n  shop.gone\r\n",
            "other.py": "import json\ngone = 1\n",
            "env/pyvenv.cfg": "",
            "env/lib/installed.py": "import shop.gone\n",
        }
    )
    importers = project_in(repo).importers
    direct = {"src/shop/cart.py", "tool é.py"}
    assert importers(["src/shop/gone.py"], transitive=False) == direct
    assert importers(["src/shop/gone.py"], transitive=True) == {*direct, "src/shop/web/views.py"}
    assert importers(["src/shop/json.py"], transitive=True) == set()


@pytest.mark.parametrize(
    ("before", "after", "same"),
    [
        ("x = 'it\\'s'\n", 'x = "it\'s"  # why\n', True),
        (
            "def f(a,b):\n  return a,b\n",
            'def f(\n    a,\n    b,\n):\n    """Doc."""\n    return (a, b)\n',
            True,
        ),
        ("x = a + \\\n  b\n", "x = (\n    a\n    + b\n)\n", True),
        ("", "# only a comment\n", True),
        ("if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n", False),
        ("x = (a + b) * c\n", "x = a + b * c\n", False),
        ("x = (1,)\n", "x = (1)\n", False),
        ("x = a[1,]\n", "x = a[1]\n", False),
        ("x = 'a b'\n", "x = 'a  b'\n", False),
        ("x = f'{a}'\n", "x = '{a}'\n", False),
        ("x = f'{a:>3}'\n", "x = f'{a:>4}'\n", False),
    ],
)
def test_behaviour(repo, before, after, same):
    behaviour = project_in(repo).behaviour
    assert (behaviour("a.py", before) == behaviour("a.py", after)) is same


@pytest.mark.slow
@pytest.mark.parametrize("hook", [None, "__editable___shop_finder", "another_backend"])
def test_a_snapshot_imports_itself_despite_an_editable_install(repo, hook):
    packages = make_environment(repo.root / ".venv")
    source = repo.root / "src"
    (packages / "shop.pth").write_text(f"import {hook}\n" if hook else f"{source}\n")
    (packages / f"{hook}.py").write_text(SETUPTOOLS_HOOK.format(source=source))
    (repo.root / ".venv/own").mkdir()
    (repo.root / ".venv/own/sitecustomize.py").write_text("import os; os.environ['CUSTOMIZED'] = 'yes'")
    child = """
        import os, subprocess, sys

        def test_child(tmp_path):
            assert os.environ["CUSTOMIZED"] == "yes"
            code = "from shop.price import net; assert net(5) == 4"
            subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    """
    repo.commit({**SHOP, "pyproject.toml": "", ".gitignore": ".venv\n", "tests/test_child.py": child})
    repo.write({"src/shop/price.py": PRICE.replace("- 1", "- 2")}).git("add", "-u")
    repo.write({"src/shop/price.py": PRICE})

    checked = repo.check("--staged", "--only", "test", env={"PYTHONPATH": str(repo.root / ".venv/own")})
    assert checked.located == [
        ("tests/test_child.py", 6, "test-failed"),
        ("tests/test_price.py", 5, "test-failed"),
    ]
    assert "assert 3 == 4" in checked.findings[1]["why"]


@pytest.mark.slow
def test_tests_of_an_outdated_installed_copy_do_not_pass_the_change(repo):
    packages = make_environment(repo.root / ".venv")
    repo.commit({**SHOP, "pyproject.toml": "", ".gitignore": ".venv\n"})
    shutil.copytree(repo.root / "src/shop", packages / "shop")
    result = repo.write({"src/shop/price.py": PRICE.replace("1", "2")}).check("--only", "test").result("test")
    assert result["status"] == "error"
    assert "another version of shop.price" in result["reason"]


@pytest.mark.slow
def test_a_snapshot_keeps_the_metadata_of_setup_py_develop(repo):
    packages = make_environment(repo.root / ".venv")
    (packages / "easy-install.pth").write_text(f"{repo.root}/src\n")
    (packages / "shop.egg-link").write_text(f"{repo.root}/src\n../")
    versioned = "from importlib.metadata import version\nVERSION = version('shop')\n"
    repo.commit({**SHOP, "pyproject.toml": "", ".gitignore": ".venv\n"})
    repo.write({"src/shop/__init__.py": versioned}).git("add", "-u")
    repo.write({"src/shop/price.py": "", "src/shop.egg-info/PKG-INFO": "Name: shop\nVersion: 1\n"})
    assert repo.check("--staged", "--only", "test").result("test")["status"] == "passed"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pytest.toml", '[pytest]\npython_files = ["check_*.py"]'),
        ("pyproject.toml", '[tool.pytest]\npython_files = ["check_*.py"]'),
        ("tox.ini", b"\xef\xbb\xbf[pytest]\r\npython_files = check_*.py"),
        ("setup.cfg", "[tool:pytest]\npython_files =\n  check_*.py"),
    ],
)
def test_pytests_settings_are_found_in_any_of_its_files(repo, name, text):
    project = project_in(repo.write({name: text}))
    assert project.holds_tests("tests/check_a.py")
    assert not project.holds_tests("tests/test_a.py")
