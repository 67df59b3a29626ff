"""A small Python project, and environments for it."""

import site
import subprocess
import sys

PRICE = """
    def net(gross):
        return gross - 1
"""
SHOP = {
    "pyproject.toml": """
        [project]
        name = "shop"
        version = "1"

        [tool.pytest.ini_options]
        pythonpath = ["src"]
    """,
    "src/shop/__init__.py": "",
    "src/shop/price.py": PRICE,
    "tests/test_price.py": """
        from shop.price import net


        def test_net():
            assert net(5) == 4
    """,
}


def with_settings(settings):
    """SHOP, with more lines in its pytest table or after it."""
    return {**SHOP, "pyproject.toml": SHOP["pyproject.toml"].rstrip() + "\n" + settings + "\n"}


def make_environment(folder, *, with_tools=True):
    """Returns its site-packages. The tools are those that run these tests."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (packages,) = folder.glob("lib/*/site-packages")
    if with_tools:
        (packages / "tools.pth").write_text("\n".join(site.getsitepackages()))
    return packages
