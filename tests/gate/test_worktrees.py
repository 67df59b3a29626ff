"""A linked work tree is judged by its own files, with the main checkout's environment if it has none."""

import json
import os

import pytest

from python_support import PRICE, SHOP, make_environment
from support import BIN
from typescript_support import install, manifest, needs_node
from worktree_support import PLACES, add_worktree, rerun

pytestmark = pytest.mark.slow
BROKEN = {"src/shop/price.py": PRICE.replace("- 1", "- 2")}
FAILED = [("tests/test_price.py", 5, "test-failed")]
NOT_ACTIVE = {"VIRTUAL_ENV": None, "PATH": os.defpath}


@pytest.fixture
def shop(repo):
    """With an editable install in its .venv."""
    (make_environment(repo.root / ".venv") / "shop.pth").write_text(f"{repo.root}/src\n")
    repo.commit(
        {**SHOP, "pyproject.toml": "[tool.pytest.ini_options]\n", ".gitignore": ".venv\n_version.py\n"}
    )
    return repo


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("is_active", [True, False])
def test_the_tests_import_the_work_tree(shop, place, is_active):
    env = {"VIRTUAL_ENV": str(shop.root / ".venv")} if is_active else NOT_ACTIVE
    linked = add_worktree(shop, place).write(BROKEN)
    checked = linked.check("--only", "test", env=env)
    assert checked.located == FAILED
    assert "assert 3 == 4" in rerun(linked, checked.findings[0], env=env).stdout
    shop.write(BROKEN)
    assert linked.write({"src/shop/price.py": PRICE}).check("--only", "test", env=env).code == 0


def test_the_main_checkout_imports_itself_after_an_install_in_a_work_tree(shop):
    linked = add_worktree(shop)
    next(shop.root.glob(".venv/lib/*/site-packages/shop.pth")).write_text(f"{linked.root}/src\n")
    assert shop.write(BROKEN).check("--only", "test").located == FAILED


def test_a_built_module_is_borrowed_and_a_deleted_one_is_not(shop):
    shop.commit({"src/shop/__init__.py": "from shop._version import V\n", "src/shop/_version.py": "V = 1\n"})
    linked = add_worktree(shop)
    assert linked.check("--only", "test").result("test")["status"] == "passed"
    checked = linked.write({"src/shop/price.py": None}).check("--only", "test")
    assert checked.located == [("tests/test_price.py", 1, "test-broken")]


@pytest.mark.parametrize("module", ["shop._version", "generated._version"])
def test_a_built_module_serves_the_type_checker_too(shop, module):
    shop.write({f"src/{module.replace('.', '/')}.py": "V = 1\n"})
    linked = add_worktree(shop).write({"src/shop/__init__.py": f"from {module} import V\n"})
    checked = linked.check("--only", "compile,test")
    assert [result["status"] for result in checked.report["results"]] == ["passed", "passed"]


def test_work_in_a_work_tree_leaves_the_main_checkouts_results_standing(shop):
    linked = add_worktree(shop)
    shop.check("--only", "test", "--moment", "commit")
    linked.write(BROKEN)
    assert shop.check("--only", "test", "--moment", "commit").result("test")["cached"]


def test_the_launcher_finds_the_main_checkouts_narness(shop):
    shop.narness("init", "--yes", "--agent", "claude", "--no-git-hooks", "--no-workflow")
    shop.commit()
    (shop.root / ".venv/bin/narness").symlink_to(BIN / "narness")
    assert (
        add_worktree(shop).run(".narness/narness", "--version", env=NOT_ACTIVE).stdout.startswith("narness ")
    )


@needs_node
@pytest.mark.parametrize(("place", "is_linked"), [(PLACES[0], False), (PLACES[1], False), (PLACES[1], True)])
def test_node_modules_are_borrowed_and_workspace_packages_are_its_own(repo, place, is_linked):
    test = 'import { expect, it } from "vitest";\nimport { net } from "price";\n'
    repo.commit(
        {
            ".gitignore": "node_modules\n",
            "package.json": manifest("vitest", "price", workspaces=["price"]),
            "price/package.json": json.dumps({"name": "price", "type": "module", "main": "index.js"}),
            "price/index.js": "export const net = (gross) => gross - 1;\n",
            "net.test.js": test + 'it("nets", () => expect(net(5)).toBe(4));\n',
        }
    )
    install(repo, workspaces={"price": "price"})
    linked = add_worktree(repo, place).write({"price/index.js": "export const net = (gross) => gross - 2;\n"})
    if is_linked:
        (linked.root / "node_modules").symlink_to(repo.root / "node_modules")
    checked = linked.check("--only", "test")
    assert checked.located == [("net.test.js", 3, "test-failed")]
    assert "expected 3 to be 4" in rerun(linked, checked.findings[0]).stderr
    assert (linked.root / "node_modules").exists() == is_linked


@pytest.mark.needs("go")
def test_the_main_checkouts_go_work_is_not_used(repo):
    repo.commit({".gitignore": "go.work\n", "go.mod": "module a\n\ngo 1.21\n", "a.go": "package a\n"})
    linked = add_worktree(repo.write({"go.work": "go 1.21\n\nuse .\n"}))
    checked = linked.write({"a.go": "package a\n\nvar X int = missing\n"}).check("--only", "compile")
    assert [place[:2] for place in checked.located] == [("a.go", 3)]


@pytest.mark.needs("cargo")
def test_work_trees_that_share_cargos_folder_do_not_swap_results(repo, tmp_path):
    test = "#[test]\nfn adds() {{\n    assert_eq!(1 + 1, {});\n}}\n"
    manifest = '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'
    repo.commit({".gitignore": "Cargo.lock\n", "Cargo.toml": manifest, "src/lib.rs": test.format(2)})
    linked = add_worktree(repo, PLACES[1]).write({"src/lib.rs": test.format(3)})
    env = {"CARGO_TARGET_DIR": str(tmp_path / "shared")}
    assert repo.run("cargo", "test", env=env).returncode == 0
    assert linked.check("--only", "test", env=env).located == [("src/lib.rs", 3, "test-failed")]
