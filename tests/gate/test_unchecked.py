"""A changed file of code that no check read is named, as is a suite that did not run."""

import subprocess
import sysconfig

import pytest

from hook_support import Agent
from python_support import SHOP
from typescript_support import TSCONFIG, as_json, install, manifest, needs_node

pytestmark = pytest.mark.slow

JAVA = {"app/Main.java": "class Main { int x = ; }\n"}
GO = {"go.mod": "module example.com/shop\n\ngo 1.21\n", "shop.go": "package shop\n\nconst Rate = 1\n"}
CARGO = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n\n[features]\nextra = []\n'


def gaps(checked):
    return [(each["path"], each["checkpoint"]) for each in checked.report["unchecked"]]


@pytest.fixture
def shop(repo):
    repo.commit(SHOP)
    return repo


@pytest.mark.parametrize("path", ["app/Main.java", "app/Main.kt", "app/main.c", "app/run.sh", "app/App.vue"])
def test_code_that_no_check_reads_is_named_with_a_way_to_check_it(shop, path):
    checked = shop.write({path: "broken(\n"}).check("--moment", "commit")
    assert (checked.code, gaps(checked)) == (0, [(path, "compile")])
    assert "[[commands]]" in checked.report["unchecked"][0]["reason"]


def test_prose_images_excluded_and_checked_files_are_not(shop):
    shop.commit({"narness.toml": 'exclude = ["legacy/"]\n'})
    shop.write({"README.md": "# Shop\n", "logo.png": b"\x89PNG\0", "legacy/Old.java": "class Old {}\n"})
    shop.write({"src/shop/price.py": "def net(gross):\n    return gross - 2 + 1\n"})
    assert gaps(shop.check("--moment", "commit")) == []


def test_every_report_carries_it(shop):
    shop.write(JAVA)
    assert "1 unchecked" in shop.narness("check", "--fast").stderr.splitlines()[-1]
    for form in ("junit", "sarif", "github"):
        assert "app/Main.java" in shop.narness("check", "--fast", "--format", form).stdout


def test_strict_fails_until_the_gap_is_accepted_or_checked(shop):
    assert shop.write(JAVA).check("--fast", "--strict").code == 1
    allow = '[[allow]]\nrule = "unchecked"\npath = "app/"\nreason = "built elsewhere"\n'
    command = '[[commands]]\nid = "javac"\ncheckpoint = "compile"\nrun = ["true"]\npaths = ["*.java"]\n'
    for more, code in (("", 1), (allow, 0), (command, 0)):
        shop.write(dict.fromkeys(JAVA)).commit({"narness.toml": f"strict = true\n{more}"})
        assert shop.write(JAVA).check("--moment", "commit").code == code


@pytest.mark.needs("go")
def test_go_for_another_platform_and_tests_behind_a_tag(repo):
    repo.commit(GO)
    tagged = (
        '//go:build e2e\n\npackage shop\n\nimport "testing"\n\nfunc TestRate(t *testing.T) { t.Fatal() }\n'
    )
    repo.write({"shop_plan9.go": 'package shop\n\nimport "C"\n', "shop_test.go": tagged})
    assert {"shop_plan9.go", "shop_test.go"} == {
        path for path, _ in gaps(repo.check("--only", "compile,test"))
    }


@pytest.mark.needs("cargo")
@pytest.mark.parametrize("is_inline", [False, True])
def test_rust_for_another_platform(repo, is_inline):
    item = "pub fn rate() -> u32 {\n    1\n}\n"
    path, gate = "src/lib.rs" if is_inline else "src/extra.rs", '#[cfg(target_os = "redox")]\n'
    files = (
        {"src/lib.rs": gate + item} if is_inline else {"src/lib.rs": f"{gate}pub mod extra;\n", path: item}
    )
    repo.commit({"Cargo.toml": CARGO, ".gitignore": "/target\nCargo.lock\n", **files})
    checked = repo.write({path: files[path].replace(" 1\n", ' "one"\n')}).check("--only", "compile")
    assert gaps(checked) == [(path, "compile")]
    assert "--target" in checked.report["unchecked"][0]["reason"]


@needs_node
def test_a_suite_of_an_unknown_runner(repo):
    files = {
        ".gitignore": "node_modules\n",
        "package.json": manifest("typescript", scripts={"test": "karma start"}),
        "tsconfig.json": as_json({"compilerOptions": TSCONFIG}),
        "test/price.test.ts": "export {};\n",
    }
    install(repo).commit({**files, "price.ts": "export const rate = 1;\n"})
    checked = repo.write({"price.ts": "export const rate = 2;\n"}).check("--only", "compile,test")
    assert (checked.code, gaps(checked)) == (0, [("package.json", "test")])


@pytest.mark.needs("cc")
def test_c_source_that_is_newer_than_its_extension(shop):
    source = """
        #include <Python.h>
        static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast"};
        PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }
    """
    test = "def test_loads():\n    import shop.fast\n\n    assert shop.fast\n"
    shop.commit({".gitignore": "*.so\n", "src/shop/fast.c": source, "tests/test_fast.py": test})
    build = ["cc", "-shared", "-fPIC", f"-I{sysconfig.get_path('include')}", "fast.c", "-o", "fast.so"]
    subprocess.run(build, cwd=shop.root / "src/shop", check=True)
    checked = shop.write({"src/shop/fast.c": f"{source}broken"}).check("--only", "test")
    assert gaps(checked) == [("src/shop/fast.c", "test")]


def test_init_doctor_and_the_introduction_promise_only_what_runs(shop):
    shop.commit({f"app/Class{number}.java": "class A {}\n" for number in range(9)})
    assert "Java" in shop.narness("init", "--yes").stdout
    doctor = shop.narness("doctor").stderr
    assert ("Java" in doctor, "0 problems, 0 warnings" in doctor) == (True, False)
    assert "Java" in Agent(shop).start().agent


def test_the_table_names_a_tool_that_the_project_asks_for_and_lacks(shop):
    shop.commit({"narness.toml": '[checkpoints.compile]\ntools = { python = "basedpyright" }\n'})
    assert "compile (basedpyright cannot run)" in shop.narness("doctor").stderr


@pytest.mark.slow
def test_a_checker_that_only_the_projects_tasks_run_is_named(repo):
    tox = "[testenv:lint]\ncommands =\n  ruff check\n  python -m pydoclint shop\n"
    repo.commit({"tox.ini": tox, "setup.py": "", "shop/__init__.py": ""})
    repo.write({"shop/__init__.py": "PRICE = 1\n"})
    (gap,) = repo.check("--only", "lint").report["unchecked"]
    assert gap["path"] == "tox.ini" and "pydoclint" in gap["reason"]
