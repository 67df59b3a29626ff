import pytest

from python_support import PRICE, SHOP, with_settings

PASSING = "def test_it():\n    pass\n"
PROJECT = {
    **SHOP,
    "README.md": "Shop\n",
    "src/shop/cart/__init__.py": "from ..price import net\n",
    "src/shop/cart/lines.py": "",
    "src/shop/stock.py": "",
    "src/shop/loader.py": "import importlib\ndef load(name):\n    return importlib.import_module(name)\n",
    "tests/test_cart.py": "import shop.cart.lines\n",
    "tests/test_stock.py": "from shop import stock\n",
    "tests/test_loader.py": "from shop.loader import load\n",
    "tests/test_cli.py": "import subprocess\n",
    "tests/test_patched.py": "TARGET = 'shop.price.net'\n",
    "tests/web/conftest.py": "from shop.price import net\n",
    "tests/web/test_pages.py": PASSING,
}


def plan(repo, files):
    done = repo.write(files).narness("check", "--fast", "--only", "test", "--plan")
    repo.commit()
    return done.stdout + done.stderr


def test_each_affected_test_is_chosen_with_its_reason(repo):
    repo.commit(PROJECT)
    planned = plan(repo, {"src/shop/price.py": None})
    assert sorted(line.strip() for line in planned.splitlines() if "tests/" in line) == [
        "tests/test_cart.py: depends on src/shop/price.py (through src/shop/cart/__init__.py), which changed",
        "tests/test_cli.py: starts subprocesses",
        "tests/test_loader.py: depends on src/shop/loader.py, which imports dynamically",
        "tests/test_patched.py: depends on src/shop/price.py, which changed",
        "tests/test_price.py: depends on src/shop/price.py, which changed",
        "tests/web/test_pages.py: depends on src/shop/price.py (through tests/web/conftest.py),"
        " which changed",
    ]
    assert "can affect no test" in plan(repo, {"README.md": "The shop\n"})


@pytest.mark.slow
def test_what_the_graph_cannot_place_runs_everything(repo):
    repo.commit({**PROJECT, **with_settings('addopts = "-p shop.stock"')})
    for path in (
        "src/shop/rates.csv",
        "uv.lock",
        "tests/web/conftest.py",
        "src/shop/stock.py",
        "src/shop/admin.py",
    ):
        (line,) = (line for line in plan(repo, {path: "A = 1\n"}).splitlines() if "the whole suite" in line)
        assert path in line


@pytest.mark.slow
def test_only_the_affected_run_and_last_failures_come_first(repo, tmp_path):
    log = tmp_path / "log"
    logged = (
        "from shop.price import net\ndef test_it():\n    print({!r}, file=open({!r}, 'a'))\n    assert {}\n"
    )
    repo.commit(
        {
            **with_settings('addopts = "--ignore=tests/test_ignored.py"'),
            "tests/test_a.py": logged.format("a", str(log), "net"),
            "tests/test_z.py": logged.format("z", str(log), "net(5) == 4"),
            "tests/test_ignored.py": "import shop.price\nraise SystemError\n",
            "tests/test_unrelated.py": "raise SystemError\n",
        }
    )
    checked = repo.write({"src/shop/price.py": PRICE.replace("1", "2")}).check("--fast", "--only", "test")
    assert [each["path"] for each in checked.findings] == ["tests/test_price.py", "tests/test_z.py"]
    assert (
        repo.write({"src/shop/price.py": PRICE.replace("1", "2 + 1")}).check("--fast", "--only", "test").code
        == 0
    )
    assert log.read_text().split() == ["a", "z", "z", "a"]
