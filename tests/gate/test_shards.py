import json
import shutil

import pytest
from junitparser import JUnitXml

pytestmark = pytest.mark.slow


def project(name):
    return {
        f"{name}/pyproject.toml": f"[project]\nname = '{name}'\n[tool.pytest.ini_options]\n",
        f"{name}/{name}.py": "ONE = 1\n",
        f"{name}/tests/test_{name}.py": "def test_one():\n    assert True\n",
    }


def units(repo, *args, **options):
    done = repo.narness("check", "--all", "--plan", "--format", "json", *args, **options)
    assert done.returncode == 0, done.stderr
    return [(e["project"], e["checkpoint"], e["language"] or "") for e in json.loads(done.stdout)["plan"]]


def test_the_shards_are_the_plan_whatever_tools_a_machine_has(repo, tmp_path):
    repo.commit({**project("api"), **project("shop"), "narness.toml": "checkpoints.audit.enabled = false"})
    shards = [units(repo, "--shard", f"{index}/3") for index in (1, 2, 3)]
    assert sorted(unit for shard in shards for unit in shard) == sorted(units(repo))
    suites = [[unit[:2] for unit in shard if unit[1] in ("test", "coverage")] for shard in shards]
    assert suites == [[("api", "test"), ("api", "coverage")], [("shop", "test"), ("shop", "coverage")], []]

    (tmp_path / "bare").mkdir()
    (tmp_path / "bare/git").symlink_to(shutil.which("git"))
    bare = {"PATH": str(tmp_path / "bare"), "VIRTUAL_ENV": None}
    assert units(repo, "--shard", "2/3", env=bare) == shards[1]


def test_a_merge_gives_the_whole_report_or_says_why_not(repo, tmp_path):
    repo.commit({**project("api"), **project("shop")})
    repo.write({"api/api.py": "ONE = 2\n", "shop/shop.py": "print(undefined)\n"})
    only = ("--only", "lint")

    def shard(index):
        file = tmp_path / f"{index}.json"
        return file, repo.narness("check", *only, "--shard", f"{index}/3", "--json", file)

    def merge(*args):
        done = repo.narness("merge", "--format", "json", *args)
        return done.returncode, json.loads(done.stdout)

    def timeless(report):
        return {
            **report,
            "seconds": 0,
            "results": [{**r, "seconds": 0, "cached": 0} for r in report["results"]],
        }

    (one, passed), (two, failed), (three, idle) = map(shard, (1, 2, 3))
    assert (passed.returncode, failed.returncode, idle.returncode) == (0, 1, 0)
    assert "shard 3/3 has nothing to check" in idle.stderr
    code, merged = merge(three, two, one, "--junit", "../j.xml", "--sarif", "../s.json")
    assert (code, timeless(merged)) == (1, timeless(repo.check(*only).report))
    assert JUnitXml.fromfile(str(tmp_path / "j.xml")).failures == 1
    assert len(json.loads((tmp_path / "s.json").read_text())["runs"][0]["results"]) == 1

    repo.write({"shop/shop.py": "ONE = 3\n"})
    shard(2)
    assert merge(one, two, three)[0] == 0

    def altered(name, shard=(), **fields):
        report = json.loads(two.read_text())
        (tmp_path / name).write_text(json.dumps({**report, **fields, "shard": report["shard"] | dict(shard)}))
        return tmp_path / name

    repo.narness("check", "--only", "lint,format", "--shard", "2/3", "--json", tmp_path / "wider.json")
    repo.narness("check", "--base", "gone", "--shard", "2/3", "--json", tmp_path / "stopped.json")
    (tmp_path / "cut.json").write_text(two.read_text()[:50])
    wrong = {
        one: "shard 1/3 is given twice",
        tmp_path / "absent.json": "cannot read",
        tmp_path / "cut.json": "cut.json is not a JSON report",
        tmp_path / "wider.json": "wider.json has the plan",
        tmp_path / "stopped.json": "stopped.json is not a shard's report",
        altered("empty.json", results=[]): "its results do not match",
        altered("base.json", base="f00"): "base.json has the base f00",
        altered("commit.json", {"commit": "f00"}): "commit.json has the commit f00",
        altered("moment.json", {"moment": "edit"}): "moment.json has the moment edit",
        altered("total.json", {"total": 2}): "total.json has the number of shards 2",
    }
    for given, causes in [((one, three), ["shard 2/3 is missing"]), ((one, three, *wrong), wrong.values())]:
        code, merged = merge(*given)
        assert (code, merged["verdict"]) == (1, "error")
        reasons = "\n".join(result["reason"] or "" for result in merged["results"])
        assert [cause for cause in causes if cause not in reasons] == []


@pytest.mark.parametrize("args", [["0/2"], ["3/2"], ["two"], ["1/2", "--fix"]])
def test_bad_usage(repo, args):
    done = repo.narness("check", "--shard", *args)
    assert done.returncode == 1
    assert "without --shard" in done.stderr if "--fix" in args else "is no shard: write I/N" in done.stderr


def test_a_hook_refuses_to_pass_on_a_plan(repo):
    update = f"refs/heads/main {repo.commit(project('api'))} refs/heads/main {'0' * 40}\n"
    done = repo.narness("pre-push", "--plan", "origin", "url", stdin=update)
    assert done.returncode == 1
    assert "use `narness check --plan`" in done.stderr
