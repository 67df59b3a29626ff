"""Several projects in one repository."""

import pytest

TEST = "import shop\n\n\ndef test_total():\n    assert shop.TOTAL == 1\n"


def package(name, *needs):
    manifest = f'[project]\nname = "{name}"\nversion = "1"\ndependencies = {list(needs)}\n'
    paths = [".", *(f"../{each}" for each in needs)]
    settings = (
        f"[tool.ty.environment]\nextra-paths = {paths}\n[tool.pytest.ini_options]\npythonpath = {paths}\n"
    )
    return {f"packages/{name}/pyproject.toml": manifest + settings}


@pytest.fixture
def workspace(repo):
    repo.commit(
        {
            "pyproject.toml": '[tool.uv.workspace]\nmembers = ["packages/*"]\n',
            "uv.lock": "version = 1\n",
            **package("core"),
            **package("shop", "core"),
            **package("web", "shop", "core"),
            **package("alone"),
            "packages/core/core.py": "def net(price: int) -> int:\n    return price\n",
            "packages/shop/shop.py": "from core import net\n\nTOTAL = net(1)\n",
            "packages/shop/tests/test_shop.py": TEST,
            "packages/web/web.py": "x = 1\n",
            "packages/alone/alone.py": "x = old\n",
            "crate/Cargo.toml": '[package]\nname = "c"\nversion = "0.1.0"\n',
            "crate/src/lib.rs": "",
        }
    )
    return repo


def projects(checked):
    return {result["project"] for result in checked.report["results"] if result["status"] != "skipped"}


@pytest.mark.slow
def test_an_edit_is_checked_in_its_project_and_in_those_that_depend_on_it(workspace):
    workspace.write({"packages/core/core.py": "def net(price: str) -> str:\n    return price\n"})
    checked = workspace.check("--fast", "--only", "compile,lint", "packages/core/core.py")
    assert checked.located == [("packages/shop/shop.py", 3, "invalid-argument-type")]
    assert projects(checked) == {"packages/core", "packages/shop", "packages/web"}
    assert "depends on packages/core" in workspace.narness("check", "--plan").stdout


@pytest.mark.slow
def test_the_tests_of_a_dependent_run_even_if_it_was_touched_elsewhere(workspace):
    workspace.write(
        {
            "packages/core/core.py": "def net(price: int) -> int:\n    return 2\n",
            "packages/shop/README.md": "a\n",
        }
    )
    checked = workspace.check("--moment", "commit", "--only", "test")
    assert checked.located == [("packages/shop/tests/test_shop.py", 5, "test-failed")]


@pytest.mark.slow
def test_a_leaf_is_checked_alone_and_the_workspaces_lock_file_reaches_all(workspace):
    workspace.write({"packages/web/web.py": "x = 2\n"})
    assert projects(workspace.check("--only", "compile")) == {"packages/web"}
    workspace.write({"uv.lock": "version = 2\n"})
    assert len(projects(workspace.check("--only", "compile"))) == 4


@pytest.mark.slow
@pytest.mark.needs("cargo")
def test_one_report_covers_mixed_languages_and_crates_that_depend_by_path(workspace):
    user = '[package]\nname = "user"\nversion = "0.1.0"\nedition = "2021"\n'
    user += '[dependencies]\nc = { path = "../crate" }\n'
    workspace.commit(
        {"crate/src/lib.rs": "pub fn f() {}\n", "user/Cargo.toml": user, "user/src/lib.rs": "pub use c::f;\n"}
    )
    workspace.write({"crate/src/lib.rs": "pub fn g() {}\n", "packages/web/web.py": "x = y\n"})
    checked = workspace.check("--only", "compile")
    assert sorted(path for path, _, _ in checked.located) == ["packages/web/web.py", "user/src/lib.rs"]
