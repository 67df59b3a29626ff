import re
import shutil
import sys

import pytest

from narness import api, testing
from narness.model import hookspec
from support import CHECKOUT

EXAMPLE = CHECKOUT / "examples/plugin"


def test_every_public_name_is_documented():
    page = (CHECKOUT / "docs/extending/plugins.md").read_text("utf-8")
    documented = set(re.findall(r"`@?(\w+)[^`\n]*`", page))
    hooks = [name for name in vars(hookspec) if name.startswith("narness_")]
    assert {*api.__all__, *testing.__all__, *hooks} - documented == set()


def test_the_example_is_short():
    assert len((EXAMPLE / "narness_links.py").read_text().splitlines()) < 60


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["plugin", pytest.param("java", marks=[pytest.mark.needs("mvn"), pytest.mark.longest])]
)
def test_an_example_installs_and_passes_its_own_tests(repo, tmp_path, name):
    shutil.copytree(CHECKOUT / "examples" / name, repo.root, dirs_exist_ok=True)
    site = tmp_path / "site"
    done = repo.run("uv", "pip", "install", "--python", sys.executable, "--no-deps", "--target", site, ".")
    assert done.returncode == 0, done.stderr
    done = repo.run("pytest", env={"PYTHONPATH": str(site)})
    assert (done.returncode, " passed" in done.stdout) == (0, True), done.stdout + done.stderr


def test_the_examples_import_only_the_api():
    texts = (file.read_text() for file in CHECKOUT.glob("examples/**/narness_*/*.py"))
    assert {name for text in texts for name in re.findall(r"(?:from|import) (narness\.\w+)", text)} == {
        "narness.api"
    }


def test_type_checkers_get_the_names_that_programs_do():
    stub = (CHECKOUT / "src/narness/api.pyi").read_text()
    assert sorted(re.findall(r" as (\w+)", stub)) == api.__all__
    assert all(getattr(api, name) is not None for name in api.__all__)


@pytest.mark.slow
def test_a_check_loads_one_module_of_each_other_language(repo):
    repo.commit({"a.py": ""})
    script = "import sys; from narness.cli import main; main(['check', '--fast']); print(*sys.modules)"
    loaded = (
        repo.write({"a.py": "x = 1  # narness: allow F401 -- why\n"})
        .run(sys.executable, "-c", script)
        .stdout.split()
    )
    assert sorted(name for name in loaded if re.match(r"narness.languages.(go|rust|type)", name)) == [
        f"narness.languages.{name}" for name in ("go", "rust", "typescript")
    ]
