"""A mypy that is kept running reports what mypy reports."""

import json
import os
import shutil

import pytest

from warm_support import WARM

pytestmark = [pytest.mark.needs("mypy"), pytest.mark.slow]

OLDER = os.environ.get("WARM_TEST_MYPY", "mypy-1.8 mypy-1.20").split()  # programs on PATH
PRICE = "def net(amount: int) -> int:\n    return amount\n"
PROJECT = {
    "mypy.ini": "[mypy]\nwarn_unused_ignores = True\n",
    "shop/__init__.py": "",
    "shop/price.py": PRICE,
    "shop/cart.py": """
        from shop.price import net

        def total() -> int:
            return net(1)

        def label() -> int:
            return net("1")  # type: ignore[arg-type]
    """,
}


@pytest.fixture
def check(repo, tmp_path):
    """The findings of a warm or a cold run. Each kind has its own caches."""

    def run(kind):
        env = {"NARNESS_WARM": str(int(kind == "warm")), "XDG_CACHE_HOME": str(tmp_path / kind)}
        checked = repo.check("--fast", "--only", "compile", "--no-cache", "--all", "shop", env=env)
        assert checked.result("compile")["status"] != "error", checked.report
        return checked

    return run


def has_run_mypy(tmp_path):
    """Only mypy itself leaves a cache."""
    return any((tmp_path / "warm").rglob("CACHEDIR.TAG"))


def said(repo):
    done = repo.narness("warm", "status")
    return done.stdout + done.stderr


def cold_by_doctor(repo, env=None):
    results = json.loads(repo.narness("doctor", "--format", "json", env=env).stdout)["results"]
    return [each["why"] for each in results if each["rule"] == "runs-cold"]


def test_findings_equal_mypys_through_every_kind_of_edit(repo, check, tmp_path):
    def expect(*located):
        warm = check("warm")
        assert sorted(warm.located) == sorted(located)
        assert warm.findings == check("cold").findings

    repo.commit(PROJECT)
    expect()

    price = repo.root / "shop/price.py"
    before = price.stat()
    price.write_text(PRICE.replace("int", "str"))
    os.utime(price, ns=(before.st_atime_ns, before.st_mtime_ns))
    expect(
        ("shop/cart.py", 4, "return-value"),
        ("shop/cart.py", 4, "arg-type"),
        ("shop/cart.py", 7, "return-value"),
        ("shop/cart.py", 7, "unused-ignore"),
    )

    repo.write({"shop/price.py": "net = = 1\n"})
    expect(("shop/price.py", 1, "syntax"), ("shop/cart.py", 7, "unused-ignore"))

    repo.git("checkout", "shop")
    repo.write({"shop/tax.py": "rate: int = ''\n"})
    expect(("shop/tax.py", 1, "assignment"))
    assert not has_run_mypy(tmp_path)

    repo.git("mv", "shop/price.py", "shop/cost.py")
    repo.write({"shop/tax.py": None})
    expect(("shop/cart.py", 1, "import-not-found"), ("shop/cart.py", 7, "unused-ignore"))

    repo.write({"mypy.ini": "[mypy]\n"})
    assert check("warm").located == [("shop/cart.py", 1, "import-not-found")]


def test_an_error_that_follows_from_the_order_of_an_import_cycle_is_found(repo, check):
    a, b = "from shop import b\nx = [1]\nz = b.y\n", "from shop import a\ny = [1]\n"
    repo.commit({"mypy.ini": "[mypy]\n", "shop/__init__.py": "", "shop/a.py": a, "shop/b.py": b})
    assert check("warm").located == []
    repo.write({"shop/b.py": f"{b}v = a.x\n"})
    assert [rule for _, _, rule in check("warm").located] == ["has-type"]


def test_an_error_that_only_the_daemon_sees_is_not_reported(repo, check):
    keys = """
        from typing import Generic, TypeVar

        T = TypeVar("T")

        class Key(Generic[T]): ...

        def put(key: Key[T], value: T) -> None: ...
    """
    user = "from shop.keys import Key, put\nclass Item: ...\nkey = Key[Item]()\nput(key, Item())\n"
    repo.commit({"mypy.ini": "[mypy]\n", "shop/__init__.py": "", "shop/keys.py": keys, "shop/user.py": user})
    assert check("warm").located == []
    repo.write({"shop/user.py": f"{user}# edited\n"})
    assert check("warm").located == []
    assert "mypy itself had to confirm" in said(repo)


def test_settings_that_the_daemon_cannot_honour_are_left_to_mypy(repo, check, tmp_path):
    repo.commit(
        {**PROJECT, "mypy.ini": "[mypy]\nfollow_imports = silent\n", "shop/tax.py": "rate: int = ''\n"}
    )
    assert check("warm").located == [("shop/tax.py", 1, "assignment")]
    assert has_run_mypy(tmp_path)

    status = repo.status()
    assert (status["checkers"], [each["checker"] for each in status["cold"]]) == ([], ["compile-mypy"])
    assert (
        "keeping no checker\ncompile-mypy runs cold: mypy's settings have `follow_imports = silent`"
        in said(repo)
    )
    repo.narness("warm", "stop")
    assert "`follow_imports = silent`" in cold_by_doctor(repo)[0]


def test_an_unknown_version_and_a_wrapper_run_cold_and_say_so(repo):
    repo.commit({**PROJECT, ".gitignore": ".venv\n"})
    repo.install("mypy")
    assert cold_by_doctor(repo) == []

    later = repo.root.parent / "later/sitecustomize.py"
    later.parent.mkdir()
    later.write_text("import mypy.version\nmypy.version.__version__ = '9.0.0'\n")
    env = {"PYTHONPATH": str(later.parent)}
    assert "narness keeps mypy 1.0 to 2.5, and this is 9.0.0" in cold_by_doctor(repo, env)[0]

    repo.write({".venv/bin/mypy": "#!/bin/sh\necho 'mypy 2.5.0'\n"})
    assert repo.check("--fast", "--only", "compile", "--all", "shop", env=WARM).code == 0
    assert "mypy is a wrapper" in said(repo)
    assert ["is a wrapper" in why for why in cold_by_doctor(repo)] == [
        True,
        True,
    ]  # the tool's row, the process's


@pytest.mark.parametrize("tool", [pytest.param(each, marks=pytest.mark.needs(each)) for each in OLDER])
def test_an_older_mypy_is_kept_and_answers_as_its_command_does(repo, tool):
    """dmypy would lose the unused ignore and the undefined name, and reject both unannotated variables."""
    stock = """
        from shop.price import net

        LIMIT = net(1)
        seen = []

        class Shelf:
            last = None

            def fill(self) -> None:
                self.last = net(1)

        def note() -> None:
            seen.append(net(1))
    """
    report = """
        from shop.stock import Shelf, seen

        def first() -> int:
            return seen[0]

        def last() -> int:
            return Shelf().last or missing
    """
    repo.install(tool)
    repo.commit({**PROJECT, ".gitignore": ".venv\n", "shop/stock.py": stock, "shop/report.py": report})

    def found(price):
        """A new error is mypy's to confirm. After the next edit it is the kept one that reports it."""
        for ending in ("", "# again\n"):
            repo.write({"shop/price.py": price + ending})
            checked, was_warm = repo.compare("--all", "shop")
        assert was_warm
        return sorted((path, line) for path, line, _ in checked.located if path != "shop/stock.py")

    assert found(PRICE) == [("shop/report.py", 7)]
    assert found(PRICE.replace("int", "str") + "rate = 1  # type: ignore\n") == [
        *[("shop/cart.py", 4)] * 2,
        *[("shop/cart.py", 7)] * 2,
        ("shop/price.py", 3),
        ("shop/report.py", 4),
        *[("shop/report.py", 7)] * 2,
    ]
    status = repo.status()
    assert (status["checkers"], status["cold"]) == (["compile-mypy"], [])


def test_mypy_answers_while_the_daemon_builds_and_edits_made_meanwhile_count(repo, check, tmp_path):
    repo.commit(PROJECT)
    repo.check("--only", "compile", "--all", env={"XDG_CACHE_HOME": str(tmp_path / "warm")})
    assert check("warm").located == []

    repo.write({"shop/price.py": f"{PRICE}rate: int = ''\n"})
    assert check("warm").located == [("shop/price.py", 3, "assignment")]

    for tag in list((tmp_path / "warm").rglob("CACHEDIR.TAG")):
        shutil.rmtree(tag.parent)
    assert check("warm").located == [("shop/price.py", 3, "assignment")]
    assert not has_run_mypy(tmp_path)
