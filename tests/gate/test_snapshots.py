"""A snapshot behaves as the work tree does."""

import random

import pytest

from support import Repo

pytestmark = pytest.mark.slow
PYTEST = {"pytest.ini": "[pytest]\npythonpath = .\n"}


def both_ways(repo, *flags):
    """What `--staged` says in place, which must be what it says in a snapshot."""
    repo.git("add", "-A")
    in_place = repo.check("--staged", "--no-cache", *flags)
    in_snapshot = repo.write({"unrelated.txt": ""}).check("--staged", "--no-cache", *flags)
    repo.write({"unrelated.txt": None})
    assert verdict(in_snapshot) == verdict(in_place), in_snapshot.stderr
    return in_place


def verdict(checked):
    return checked.code, checked.located, [each["status"] for each in checked.report["results"]]


def test_it_has_the_tags_the_branch_and_the_remotes_and_changes_none(repo):
    test = """
        import subprocess

        def git(*args):
            return subprocess.check_output(["git", *args], text=True).strip()

        def test_git():
            assert git("describe", "--tags").startswith("v1-1-g")
            assert git("branch", "--show-current") == "main"
            assert git("remote", "get-url", "origin") == "../somewhere"
            assert git("diff", "--cached", "--name-only") == "test_git.py"
    """
    repo.commit(PYTEST)
    repo.git("tag", "-am", "first", "v1")
    repo.git("remote", "add", "origin", "../somewhere")
    repo.commit()
    assert both_ways(repo.write({"test_git.py": test}), "--only", "test").code == 0
    tagging = "import subprocess\n\ndef test_tag():\n    subprocess.check_call(['git', 'tag', 'v2'])\n"
    repo.write({"test_git.py": tagging}).git("add", "-A")
    repo.write({"unrelated.txt": ""})
    assert [repo.check("--staged", "--only", "test").code for _ in range(2)] == [0, 0]
    assert repo.git("tag") == "v1"


def test_it_has_the_history_of_a_shallow_clone(repo, tmp_path):
    repo.commit()
    repo.commit(PYTEST)
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), tmp_path / "clone")
    test = "import subprocess\n\ndef test_log():\n    subprocess.check_call(['git', 'log'])\n"
    assert both_ways(Repo(tmp_path / "clone").write({"test_log.py": test}), "--only", "test").code == 0


def test_it_has_ignored_files_that_are_alone_in_their_folder(repo):
    repo.commit({**PYTEST, ".gitignore": "*_pb2.py\nlogs/\n", "api/v1/shop_pb2.py": "X = 1\n"})
    (repo.root / "logs").mkdir()
    test = (
        "import os\nfrom api.v1.shop_pb2 import X\n\ndef test_x():\n    assert X and os.path.isdir('logs')\n"
    )
    assert both_ways(repo.write({"test_x.py": test}), "--only", "test").code == 0


def test_a_test_in_it_cannot_overwrite_a_large_ignored_file(repo):
    repo.commit({**PYTEST, ".gitignore": "db\n", "db": b"x" * 2_000_000})
    repo.write({"test_x.py": "def test_x():\n    assert open('db', 'w').write('y')\n"}).git("add", "-A")
    assert (
        repo.write({"test_x.py": None}).check("--staged", "--only", "test").result("test")["status"]
        == "passed"
    )
    assert len(repo.read("db")) == 2_000_000


@pytest.mark.parametrize(
    "files",
    [
        {"ruff.toml": 'extend = "../base.toml"\n', "../base.toml": "[lint]\nselect = ['T']\n"},
        {
            "ruff.toml": 'extend = "../../x/a.toml"\n',
            "../../x/a.toml": 'extend = "../../b.toml"\n',
            "../../../b.toml": "[lint]\nselect = ['T']\n",
        },
        {"../../ruff.toml": "[lint]\nselect = ['T']\n"},
    ],
)
def test_it_has_the_settings_outside_the_repository(tmp_path, files):
    repo = Repo.create(tmp_path / "all/team/mine/repo")
    repo.commit({**files, "a.py": "print(1)\n"})
    checked = both_ways(repo.write({"a.py": "print(1)\nx = 2\nprint(x)\n"}), "--only", "lint")
    assert checked.located == [("a.py", 3, "T201")]


def test_a_test_can_read_what_lies_beside_the_repository(repo):
    repo.commit({**PYTEST, "../data/rate.txt": "1"})
    test = "def test_rate():\n    assert open('../data/rate.txt').read() == '1'\n"
    assert both_ways(repo.write({"test_rate.py": test}), "--only", "test").code == 0


@pytest.mark.needs("cargo", "go")
@pytest.mark.parametrize(
    ("files", "source", "text"),
    [
        (
            {
                "../store/Cargo.toml": '[package]\nname = "store"\nversion = "0.1.0"\n',
                "../store/src/lib.rs": "pub const RATE: u32 = 1;\n",
                "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'
                '[dependencies]\nstore = { path = "../store" }\n',
                ".gitignore": "target\nCargo.lock\n",
            },
            "src/lib.rs",
            "pub const RATE: u32 = store::RATE;\n",
        ),
        (
            {
                "../store/go.mod": "module store\n\ngo 1.21\n",
                "../store/store.go": "package store\n\nconst Rate = 1\n",
                "go.mod": "module a\n\ngo 1.21\n\nrequire store v0.0.0\n\nreplace store => ../store\n",
            },
            "a.go",
            'package a\n\nimport "store"\n\nconst Rate = store.Rate\n',
        ),
    ],
)
def test_it_builds_with_a_dependency_beside_the_repository(repo, files, source, text):
    repo.commit(files)
    assert both_ways(repo.write({source: text}), "--only", "compile").result("compile")["status"] == "passed"


@pytest.mark.needs("git-lfs")
def test_it_has_the_lfs_files_that_the_checkout_has_and_downloads_none(repo, tmp_path):
    repo.git("lfs", "install")
    repo.commit(
        {**PYTEST, ".gitattributes": "*.bin filter=lfs -text\n", "here.bin": "here", "away.bin": "away"}
    )
    repo.run("git", "clone", repo.root.as_uri(), tmp_path / "clone", env={"GIT_LFS_SKIP_SMUDGE": "1"})
    clone = Repo(tmp_path / "clone")
    clone.git("lfs", "pull", "--include=here.bin")
    test = """
        def test_files():
            assert open("here.bin").read() == "here"
            assert open("away.bin").read().startswith("version ")
    """
    assert both_ways(clone.write({"test_files.py": test}), "--only", "test").code == 0
    clone.write({"away.bin": None}).check("--only", "lint")
    assert len(list(clone.root.glob(".git/lfs/objects/*/*/*"))) == 1


BODIES = ["def f():\n    return 1\n", "def f():\n    return 2\n", "import os\n\n\ndef f():\n    return 1\n"]
MODULES = ["a/one.py", "a/two.py", "b/three.py"]
SUITE = """
    import importlib
    import subprocess

    import pytest


    @pytest.mark.parametrize("name", ["a.one", "a.two", "b.three"])
    def test_f(name):
        subprocess.check_call(["git", "describe", "--tags"])
        assert importlib.import_module(name).f() == 1
"""


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.longest
def test_staged_agrees_with_a_fresh_clone_of_the_commit(repo, tmp_path, seed):
    chance = random.Random(seed)
    settings = {"ruff.toml": 'extend = "../base.toml"\n', "../base.toml": "[lint]\nselect = ['F']\n"}
    repo.commit({**PYTEST, **settings, "t/test_f.py": SUITE, **dict.fromkeys(MODULES, BODIES[0])})
    repo.git("tag", "v1")
    repo.commit({"later.txt": ""})

    def git(*args):
        repo.run("git", *args)  # it may refuse, as in a sparse checkout

    def stage(path):
        repo.write({path: chance.choice(BODIES)})
        git("update-index", "--no-assume-unchanged", path)
        git("update-index", "--no-skip-worktree", path)
        git("add", "--sparse", path)

    steps = [
        lambda path: repo.write({path: chance.choice(BODIES)}),
        lambda path: (repo.root / path).unlink(missing_ok=True),
        lambda path: git("rm", "--cached", path),
        lambda path: git("update-index", "--assume-unchanged", path),
        lambda path: git("update-index", "--skip-worktree", path),
        lambda path: git("sparse-checkout", "set", chance.choice("abt")),
        lambda path: git("sparse-checkout", "disable"),
        lambda path: repo.write({"conftest.py": "raise SystemExit\n"}),
        lambda path: repo.write({"../base.toml": f"[lint]\nselect = ['{chance.choice('EF')}']\n"}),
        lambda path: git("clean", "-fd"),
        lambda path: git("commit", "-m", "so far"),
    ]
    flags, verdicts = ("--moment", "commit", "--only", "lint,test"), set()
    for turn in range(8):
        stage(path := chance.choice(MODULES))
        for step in chance.sample(steps, 3):
            step(chance.choice([path, *MODULES]))
        staged = repo.check("--staged", *flags)
        repo.git(
            "branch",
            "-f",
            "next",
            repo.git("commit-tree", "-p", "HEAD", "-m", "next", repo.git("write-tree")),
        )
        repo.git("clone", "-q", "--branch", "next", repo.root, clone := tmp_path / f"clone-{turn}")
        cloned = Repo(clone).check("--base", "HEAD~", *flags)
        assert (staged.code, staged.located) == (cloned.code, cloned.located), (turn, staged.stderr)
        verdicts.add(staged.code)
    assert verdicts == {0, 1}
