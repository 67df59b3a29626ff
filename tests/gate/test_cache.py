"""The cache changes the time, never the verdict."""

import os
import random
import shutil

import pytest

RUFF = {"ruff.toml": "[lint]\nselect = ['F']\n"}


def lint(repo, *args, **options):
    return repo.check("--only", "lint", *args, **options)


def essence(checked):
    results = [{**result, "seconds": 0, "cached": False} for result in checked.report["results"]]
    return checked.code, {**checked.report, "results": results, "seconds": 0}


@pytest.mark.slow
def test_a_result_is_reused_until_anything_that_shaped_it_changes(repo, tmp_path):
    repo.commit({**RUFF, "a.py": "x = 1\n"})
    repo.write({"a.py": "x = y\n"})

    def cached(*args):
        return lint(repo, *args).result("lint")["cached"]

    assert [cached(), cached(), cached("--no-cache")] == [False, True, False]
    for change in ({"a.py": "x = z\n"}, {"ruff.toml": ""}, {"narness.toml": 'exclude = ["v"]'}):
        repo.write(change)
        assert [cached(), cached()] == [False, True]

    tool = repo.root / ".venv/bin/ruff"
    repo.run("python", "-m", "venv", "--without-pip", ".venv")
    tool.write_text(f'#!/bin/sh\nexec {shutil.which("ruff")} "$@"\n')
    tool.chmod(0o755)
    assert [cached(), cached()] == [False, True]
    tool.write_text(tool.read_text() + "# another version\n")
    assert [cached(), cached()] == [False, True]
    (next(repo.root.glob(".venv/lib/*/site-packages")) / "new-1.dist-info").mkdir()
    assert [cached(), cached()] == [False, True]


def test_errors_are_not_kept(repo):
    repo.write({"ruff.toml": "no-such-key = 1\n", "a.py": "x = 1\n"})
    assert [(r["status"], r["cached"]) for r in (lint(repo).result("lint") for _ in range(2))] == [
        ("error", False)
    ] * 2


@pytest.mark.slow
def test_the_gate_moment_always_runs_the_tests(repo):
    repo.write({"pytest.ini": "[pytest]\n", "test_a.py": "def test_a():\n    assert 1 + 1 == 2\n"})
    for moment, again in {"commit": True, "gate": False}.items():
        runs = [repo.check("--only", "test", "--moment", moment).result("test") for _ in range(2)]
        assert [(run["status"], run["cached"]) for run in runs] == [("passed", False), ("passed", again)]


@pytest.mark.slow
def test_a_damaged_cache_is_a_miss(repo, tmp_path):
    repo.commit({**RUFF, "a.py": "x = y\n"})
    first = lint(repo.write({"a.py": "x = y\nz = w\n"}))
    store = tmp_path / "home/.cache/narness"
    for damage in (lambda data: data.replace(b"F821", b"F822"), lambda data: data[:40], lambda data: b"\xff"):
        for file in store.rglob("*"):
            if file.is_file():
                file.chmod(0o644)
                file.write_bytes(damage(file.read_bytes()))
        assert essence(lint(repo)) == essence(first)


@pytest.mark.slow
def test_an_unusable_cache_folder_costs_speed_only(repo, tmp_path):
    repo.commit({**RUFF, "a.py": "x = y\n"})
    expected = essence(lint(repo.write({"a.py": "x = y\nz = w\n"})))
    (tmp_path / "a-file").touch()
    assert essence(lint(repo, env={"XDG_CACHE_HOME": str(tmp_path / "a-file")})) == expected
    # Even root cannot write where every name is taken, which is how a full disk looks to narness.
    (store,) = (tmp_path / "home/.cache/narness").iterdir()
    for name in ("results", "scratch", "base-0"):
        shutil.rmtree(store / name, ignore_errors=True)
        (store / name).symlink_to("/dev/full")
    assert essence(lint(repo)) == expected
    os.chmod(store, 0o500)
    assert essence(lint(repo)) == expected


@pytest.mark.slow
def test_the_cache_is_bounded(repo, tmp_path):
    lint(repo.write({**RUFF, "a.py": "x = 1\n"}))
    (results,) = tmp_path.glob("home/.cache/narness/*/results")
    for n in range(600):
        (results / str(n)).write_text("old")
    lint(repo.write({"a.py": "x = 2\n"}))
    assert len(os.listdir(results)) == 500


@pytest.mark.slow
@pytest.mark.longest
def test_cached_and_uncached_reports_are_equal_over_random_edits(repo):
    chance = random.Random(7)
    names = ["a", "b", "c"]
    bodies = [
        "def f(x: int) -> int:\n    return x\n",
        "def f(x: str) -> str:\n    return x\n",
        "import os\n",
        "x=y\n",
    ]
    bodies += [f"from {name} import f\n\nf(1)\n" for name in names]
    repo.commit({**RUFF, **{f"{name}.py": chance.choice(bodies) for name in names}})
    hits = 0
    for _ in range(25):
        file = f"{chance.choice(names)}.py"
        chance.choice(
            [
                lambda file: repo.write({file: chance.choice(bodies)}),
                lambda file: repo.write({file: chance.choice(bodies)}),
                lambda file: (repo.root / file).unlink(missing_ok=True),
                lambda file: repo.write({"ruff.toml": f"[lint]\nselect = ['{chance.choice('EF')}']\n"}),
                lambda file: repo.git("add", "-A"),
                lambda file: repo.git("checkout", "-q", "."),
                lambda file: repo.commit(),
                lambda file: None,
            ]
        )(file)
        flags = ["--only", "format,compile,lint", *chance.choice([[], [], ["--staged"], ["--fast"]])]
        cached = repo.check(*flags)
        hits += any(result["cached"] for result in cached.report["results"])
        assert essence(cached) == essence(repo.check(*flags, "--no-cache"))
    assert hits
