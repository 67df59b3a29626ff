"""What `ty server` would get wrong, left to itself."""

import os

import pytest

pytestmark = pytest.mark.slow

WRONG = 'x: int = ""\n'
BASE = {".gitignore": ".venv\n", "ty.toml": ""}


def served(repo, *paths):
    checked, was_warm = repo.compare(*paths)
    assert was_warm
    return [(path, line) for path, line, _ in checked.located]


def test_it_follows_editable_dependencies_and_new_folders(repo, tmp_path):
    library = tmp_path / "library/rates.py"
    library.parent.mkdir()
    library.write_text("VAT: int\n")
    (repo.install("ty") / "library.pth").write_text(str(library.parent))
    repo.commit(BASE)
    text = "import space\nfrom rates import VAT\nx: int = VAT\n"
    assert served(repo.write({"né w#.py": text})) == [("né w#.py", 1)]
    (repo.root / "space").mkdir()
    assert served(repo.write({"né w#.py": text + "\n"})) == []
    before = library.stat()
    library.write_text("VAT: str\n")
    os.utime(library, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert served(repo.write({"né w#.py": text + "\n\n"})) == [("né w#.py", 3)]


def test_what_it_would_pass_in_silence_is_left_to_the_command(repo):
    repo.install("ty")
    repo.commit({**BASE, "ty.toml": '[src]\ninclude = ["src"]\nexclude = ["src/made"]\n'})
    repo.write({"src/made/a.py": WRONG, "docs/b.py": WRONG, "src/c.py": WRONG})
    assert served(repo) == [("src/c.py", 1)]
    assert repo.compare("src/made/a.py")[0].result("compile")["status"] == "skipped"
    for broken in (
        "[src]\nincluded = 1\n",
        '[environment]\nextra-paths = ["gone"]\n',
        '[src]\nexclude = ["["]\n',
    ):
        repo.commit({"ty.toml": broken})
        checked, _ = repo.write({"src/c.py": f"x = {len(broken)}\n"}).compare()
        assert checked.result("compile")["status"] == "error"


def test_a_long_lived_process_finds_the_same_importers(repo):
    """After many searches it reads the whole project in their place."""
    repo.install("ty")
    chain = {f"m{number + 1}.py": f"import m{number}\n" for number in range(14)}
    repo.commit({**BASE, **chain, "m0.py": "", "shop/__init__.py": "", "shop/old.py": WRONG})
    assert served(repo.write({"m0.py": "x = 1\n"})) == []
    assert served(repo.write({"m0.py": "", "shop/__init__.py": "x = 1\n"})) == []
