"""Nobody's work is lost, whatever happens to a run."""

import json
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import BIN

RUFF = {"ruff.toml": "[lint]\nselect = ['F']\n"}


@pytest.fixture
def busy(repo):
    """Old, staged, unstaged and untracked work, so that a run needs every kind of snapshot."""
    repo.commit({**RUFF, "a.py": "a = old\n", "b.py": "b = 1\n"})
    repo.write({"a.py": "a = old\nb = staged\n"}).git("add", "a.py")
    return repo.write({"a.py": "a = old\nb = 1\nc = unstaged\n", "c.py": "c = untracked\n"})


EXPECTED = {(): [("a.py", 3, "F821"), ("c.py", 1, "F821")], ("--staged",): [("a.py", 2, "F821")]}


def every_byte(repo):
    return {file: file.read_bytes() for file in repo.root.rglob("*") if file.is_file()}


@pytest.mark.slow
@pytest.mark.longest
def test_a_hundred_killed_runs_leave_the_repository_as_it_was(busy):
    chance, before = random.Random(3), every_byte(busy)
    started = time.monotonic()
    busy.check("--only", "lint", "--staged")
    span = time.monotonic() - started  # only to spread the kills over a run
    for round in range(100):
        flags = chance.choice(list(EXPECTED))
        command = [BIN / "narness", "check", "--only", "lint,format", "--no-cache", *flags]
        with subprocess.Popen(command, cwd=busy.root, stderr=subprocess.DEVNULL) as run:
            time.sleep(chance.uniform(0.3, 1) * min(span, 0.6))
            run.kill()
        assert every_byte(busy) == before
        if round % 5 == 4:
            assert busy.check("--only", "lint", "--no-cache", *flags).located == EXPECTED[flags]


@pytest.mark.slow
def test_eight_concurrent_runs_give_the_verdicts_of_serial_ones(busy):
    calls = list(EXPECTED) * 4
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda flags: busy.check("--only", "lint", *flags).located, calls)
    assert list(found) == [EXPECTED[flags] for flags in calls]


@pytest.mark.parametrize("flags", [[], ["--staged"]])
@pytest.mark.slow
def test_a_file_written_during_a_run_survives_and_spoils_no_cache(busy, flags):
    write = json.dumps(["sh", "-c", f"test -e '{busy.root}/../done' || echo 'c = 1' > '{busy.root}/c.py'"])
    busy.write({"narness.toml": f'[[commands]]\ncheckpoint = "lint"\nid = "writer"\nrun = {write}\n'})
    busy.git("add", "narness.toml")
    busy.check("--only", "lint", *flags)
    assert busy.read("c.py") == "c = 1\n"
    busy.write({"c.py": "c = untracked\n", "../done": ""})
    assert busy.check("--only", "lint").located == EXPECTED[()]


def test_a_file_over_the_limit_is_refused_by_name(repo):
    rule = '[[invariants]]\nid = "r"\nregex = "x"\nlanguage = "python"\nwhy = "w"\nfix = "f"\n'
    checked = repo.write({"narness.toml": rule, "big.py": b"#" * (17 << 20)}).check("--only", "invariants")
    assert (checked.code, "big.py is over the limit of 16 MB" in checked.stderr) == (1, True)


@pytest.mark.slow
def test_a_tool_that_floods_is_ended(repo):
    repo.write({"narness.toml": '[[commands]]\ncheckpoint = "lint"\nid = "flood"\nrun = ["yes"]\n'})
    assert (
        repo.check("--only", "lint").result("lint")["reason"] == "yes printed more than the limit of 256 MB"
    )
