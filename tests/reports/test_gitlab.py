import json

import pytest
import yaml

from support import CHECKOUT

pytestmark = pytest.mark.slow

FAULT = "print(undefined)\n"


def recipes():
    section = (CHECKOUT / "docs/guides/ci.md").read_text().partition("## GitLab\n")[2]
    return [yaml.safe_load(block.split("```")[0]) for block in section.split("```yaml\n")[1:]]


def run_job(repo, job, **variables):
    script = "\n".join(job["script"]).replace("narness check", "narness check --only lint")
    return repo.run("sh", "-ec", script, env=variables).returncode


def test_the_recipes_blame_only_the_merge_request_in_each_kind_of_pipeline(repo):
    fork = repo.commit({"pyproject.toml": "[project]\nname = 'shop'\n", "legacy.py": FAULT})
    target = repo.commit({"others.py": FAULT})
    repo.git("switch", "-qc", "topic", fork)
    repo.commit({"mine.py": FAULT})
    single, sharded = recipes()

    def report(job):
        file = repo.root / job["artifacts"]["reports"]["codequality"]
        entries = json.loads(file.read_text())
        repo.git("clean", "-qf")
        return entries

    plain = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": fork, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": ""}
    assert run_job(repo, single["narness"], **plain) == 1
    (entry,) = expected = report(single["narness"])
    assert (entry["check_name"], entry["severity"]) == ("lint/F821", "major")
    assert entry["location"] == {"path": "mine.py", "lines": {"begin": 1}}
    assert "undefined" in entry["description"] and "\nfix: " in entry["description"]

    repo.git("switch", "-q", "--detach", target)
    repo.git("merge", "-q", "--no-edit", "topic")
    merged = {**plain, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": target}
    assert run_job(repo, single["narness"], **merged) == 1
    assert report(single["narness"]) == expected
    assert run_job(repo, sharded["shard"], **merged, CI_NODE_INDEX="1", CI_NODE_TOTAL="1") == 1
    assert run_job(repo, sharded["narness"]) == 1
    assert report(sharded["narness"]) == expected
    assert run_job(repo, single["narness-baseline"]) == 0
    assert report(single["narness-baseline"]) == []


def test_fingerprints_are_distinct_and_outlast_a_shift_and_no_failure_reads_as_clean(repo):
    def entries(*args):
        return json.loads(repo.narness("check", "--only", "lint", "--format", "gitlab", *args).stdout)

    repo.commit({"pyproject.toml": "[project]\nname = 'shop'\n"})
    code = f"{FAULT * 2}print(x)  # narness: allow F821 -- set outside\n"
    repo.write({"a.py": code, "b.py": FAULT})
    before = entries()
    assert [each["severity"] for each in before] == ["major", "major", "info", "major"]
    assert len({each["fingerprint"] for each in before}) == 4
    repo.write({"a.py": f"print(other)\n{code}"})
    assert [each["fingerprint"] for each in entries()[1:]] == [each["fingerprint"] for each in before]
    (failure,) = entries("--base", "absent")
    assert failure["severity"] == "blocker" and "could not check" in failure["description"]
