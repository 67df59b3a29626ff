"""A mypy that is kept running reports what mypy reports."""

import os
import shutil

import pytest

pytestmark = [pytest.mark.needs("mypy"), pytest.mark.slow]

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


def test_settings_that_the_daemon_cannot_honour_are_left_to_mypy(repo, check, tmp_path):
    repo.commit(
        {**PROJECT, "mypy.ini": "[mypy]\nfollow_imports = silent\n", "shop/tax.py": "rate: int = ''\n"}
    )
    assert check("warm").located == [("shop/tax.py", 1, "assignment")]
    assert has_run_mypy(tmp_path)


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
