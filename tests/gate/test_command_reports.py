"""A script that writes a standard report gets what a built-in tool gets."""

import json

import pytest

pytestmark = pytest.mark.slow

RESULT = {"ruleId": "R1", "message": {"text": "bad"}}
PLACE = {"physicalLocation": {"artifactLocation": {"uri": "a%20b.rb"}, "region": {"startLine": 2}}}
SARIF = {"runs": [{"results": [{**RESULT, "level": "error", "locations": [PLACE]}]}]}
CHECKSTYLE = (
    '<checkstyle><file name="a b.rb"><error line="2" message="bad" source="x.R1"/></file></checkstyle>'
)
PRICE = "export function net(gross) {\n  return gross - 1;\n}\n"
TEST = """
    import assert from "node:assert";
    import { describe, test } from "node:test";
    import { net } from "./price.mjs";

    describe("price", () => {
      test("net", () => assert.strictEqual(net(5), 4));
      for (let n = 0; n < 40; n++) test(`other ${n}`, () => {});
    });
"""


def command(checkpoint, *run, **keys):
    table = {"checkpoint": checkpoint, "id": "script", "run": run, **keys}
    return {"narness.toml": "[[commands]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in table.items())}


def printing(repo, text, checkpoint="lint", **keys):
    repo.commit({**command(checkpoint, "sh", "-c", "cat said; exit 1", **keys), "a b.rb": "a\n", "said": ""})
    return repo.write({"a b.rb": "a\nb\n", "said": text}).check("--only", checkpoint)


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ({"format": "sarif"}, json.dumps(SARIF)),
        ({"format": "checkstyle"}, CHECKSTYLE),
        ({"format": "gnu"}, "a b.rb:2:1: error: bad [R1]\n"),
        ({"format": "gnu"}, "a b.rb:2:1: R1 bad\r\n"),
        ({"format": "tsc"}, "a b.rb(2,1): error R1: bad\n"),
        ({}, "a b.rb(2,1): error R1: bad\n"),
    ],
)
def test_a_problem_has_its_place_and_its_rule(repo, keys, text):
    checked = printing(repo, text, **keys)
    assert (checked.code, checked.located, checked.findings[0]["why"]) == (1, [("a b.rb", 2, "R1")], "bad")


def test_a_warning_fails_nothing(repo):
    checked = printing(repo, "a b.rb:2:1: warning: odd [R2]\n", format="gnu")
    assert (checked.code, checked.findings[0]["severity"]) == (0, "warning")


@pytest.mark.parametrize(
    ("format", "text"),
    [("sarif", "{}"), ("checkstyle", "<checkstyle>"), ("junit", "<html/>"), ("tap", "1..2\nok 1\n")],
)
def test_a_report_that_is_not_whole_is_an_error(repo, format, text):
    assert f"no whole {format} report" in printing(repo, text, format=format).result("lint")["reason"]


def test_a_report_that_an_earlier_run_left_is_not_read(repo):
    repo.commit(
        {**command("lint", "true", format="checkstyle", report="out.xml"), "out.xml": "<checkstyle/>"}
    )
    assert "did not write out.xml" in repo.check("--only", "lint").result("lint")["reason"]


def test_an_old_error_that_a_comment_moves_stays_old(repo):
    script = "grep -n bad a.rb | sed 's/:.*/,1): error R1: bad/; s/^/a.rb(/'; exit 1"
    repo.commit({**command("compile", "sh", "-c", script), "a.rb": "bad\n"})
    checked = repo.write({"a.rb": "# note\nbad\n"}).check("--only", "compile")
    assert (checked.code, checked.result("compile")["existing"]) == (0, 1)


def node(reporter, **keys):
    to_file = ["--test-reporter-destination={report}"] if reporter == "junit" else []
    files = command("test", "node", "--test", f"--test-reporter={reporter}", *to_file, **keys)
    return {**files, "price.mjs": PRICE, "price.test.mjs": TEST}


@pytest.mark.needs("node")
@pytest.mark.parametrize("files", [node("tap"), node("tap", format="tap"), node("junit", format="junit")])
def test_a_failing_test_is_named(repo, files):
    repo.commit(files)
    checked = repo.write({"price.mjs": PRICE.replace("1", "2")}).check("--only", "test")
    assert checked.located == [("price.test.mjs", 6, "test-failed")]
    assert ("net failed" in checked.findings[0]["why"], "3 !== 4" in checked.findings[0]["why"]) == (
        True,
        True,
    )


@pytest.mark.needs("node")
def test_a_scripts_tests_are_replayed(repo):
    repo.commit(node("tap", format="tap"))
    repo.write(
        {
            "price.mjs": PRICE.replace("1", "2"),
            "price.test.mjs": TEST.replace('test("net"', 'test.skip("net"'),
        }
    )
    checked = repo.check("--only", "test,test-discipline")
    assert (checked.code, [rule for _, _, rule in checked.located]) == (1, ["failing-test-dropped"])


@pytest.mark.parametrize(("kind", "format"), [("lcov", "lcov"), ("xml", "cobertura")])
def test_changed_lines_are_held_to_the_threshold(repo, kind, format):
    script = f'export COVERAGE_FILE="$0.data"; coverage run test_a.py && coverage {kind} -o "$0"'
    settings = command("coverage", "sh", "-c", script, "{report}", format=format)["narness.toml"]
    repo.commit(
        {
            "narness.toml": f"{settings}[checkpoints.coverage]\nchanged = 80\n",
            "test_a.py": "import a\n",
            "a.py": "",
        }
    )
    checked = repo.write({"a.py": "def tax():\n    return 2\n"}).check("--only", "coverage")
    (result,) = (each for each in checked.results("coverage") if each["tool"] == "script")
    assert (result["status"], [each["line"] for each in result["findings"]]) == ("failed", [2])


@pytest.mark.needs("shellcheck")
def test_a_declared_tool_runs_where_the_project_asks_for_it(repo):
    repo.commit({"run.sh": "#!/bin/sh\n"})
    assert repo.write({"run.sh": "#!/bin/sh\nif [ 1 ; then :; fi\n"}).check("--only", "lint").located == []
    checked = repo.write({".shellcheckrc": "shell=sh\n"}).check("--only", "lint")
    assert (checked.code, ("run.sh", 2, "SC1073") in checked.located) == (1, True)
    assert checked.report["unchecked"] == []


def test_a_file_that_the_coverage_report_leaves_out_is_unchecked(repo):
    repo.commit({**command("coverage", "printf", "SF:a.rb\\nDA:1,1\\n", format="lcov"), "a.rb": "a\n"})
    checked = repo.write({"b.rb": "b\n", "run.sh": "true\n"}).check("--only", "coverage")
    assert [(each["path"], each["checkpoint"]) for each in checked.report["unchecked"]] == [
        ("b.rb", "coverage")
    ]
