import json
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from junitparser import JUnitXml

from support import CHECKOUT, Repo

pytestmark = pytest.mark.slow

ZERO = "0" * 40
FAULT = "print(undefined)\n"


@dataclass
class Step:
    code: int
    log: str
    outputs: dict
    summary: str

    @property
    def faulty(self):
        report = json.loads(Path(self.outputs["json"]).read_text())
        return sorted(found["path"] for result in report["results"] for found in result["findings"])


class Hub:
    """A repository as GitHub holds it. Every file has a fault, so the findings tell which base was used.

    main: legacy.py (fork), others.py (main)    topic: fork, one.py (one), two.py (two)
    """

    def __init__(self, origin, folder):
        self.origin, self.folder = origin, folder
        self.fork = origin.commit({"pyproject.toml": "[project]\nname = 'shop'\n", "legacy.py": FAULT})
        self.main = origin.commit({"others.py": FAULT})
        origin.git("switch", "-qc", "topic", self.fork)
        self.one = origin.commit({"one.py": FAULT})
        origin.commit()
        self.two = origin.commit({"two.py": FAULT})
        origin.git("switch", "-qc", "trial", "main")
        origin.git("merge", "-q", "--no-edit", "topic")
        self.pull_request = {"pull_request": {"base": {"sha": self.fork}, "head": {"sha": self.two}}}

    def checkout(self, branch, *, shallow=True):
        """As actions/checkout does it."""
        clone = Repo.create(self.folder / f"clone-{branch}")
        clone.git("remote", "add", "origin", self.origin.root.as_uri())
        only = ["--depth=1", "origin", f"{branch}:refs/remotes/origin/{branch}"]
        clone.git("fetch", "-q", *(only if shallow else ["origin"]))
        clone.git("switch", "-q", "--detach", f"origin/{branch}")
        return clone

    def run(self, clone, name, event, **inputs):
        files = {
            key: self.folder / key for key in ("GITHUB_EVENT_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")
        }
        for file in files.values():
            file.write_text("")
        files["GITHUB_EVENT_PATH"].write_text(json.dumps({"repository": {"default_branch": "main"}, **event}))
        env = {
            "GITHUB_EVENT_NAME": name,
            "RUNNER_TEMP": str(self.folder),
            **{k: str(v) for k, v in files.items()},
        }
        env |= {f"INPUT_{key.upper()}": value for key, value in {"args": "--only lint", **inputs}.items()}
        refs = clone.git("for-each-ref")
        done = clone.run(sys.executable, "-I", "-m", "narness", "action", env=env)
        assert "Traceback" not in done.stderr, done.stderr
        assert (clone.git("for-each-ref"), clone.git("status", "--porcelain")) == (refs, "")
        outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
        return Step(
            done.returncode, done.stdout + done.stderr, outputs, files["GITHUB_STEP_SUMMARY"].read_text()
        )


@pytest.fixture
def hub(repo, tmp_path):
    return Hub(repo, tmp_path)


def push(branch, before, **more):
    return {"ref": f"refs/heads/{branch}", "before": before, **more}


def test_a_pull_request_is_judged_against_what_it_would_merge_into(hub):
    step = hub.run(hub.checkout("trial"), "pull_request", hub.pull_request)
    assert (step.code, step.outputs["verdict"], step.outputs["base"]) == (1, "fail", hub.main)
    assert step.faulty == ["one.py", "two.py"]
    assert "::error file=one.py,line=1,col=7,title=lint F821::why: " in step.log
    assert "two.py:1:7 lint F821" in step.summary
    assert JUnitXml.fromfile(step.outputs["junit"]).failures == 2
    assert len(json.loads(Path(step.outputs["sarif"]).read_text())["runs"][0]["results"]) == 2
    assert step.outputs["code-scanning"] == step.outputs["sarif"]


@pytest.mark.parametrize("shallow", [True, False])
def test_a_pull_requests_own_head_is_judged_against_the_merge_base(hub, shallow):
    clone = hub.checkout("topic", shallow=shallow)
    hub.pull_request["pull_request"]["base"]["sha"] = hub.main
    step = hub.run(clone, "pull_request", hub.pull_request)
    assert (step.outputs["base"], step.faulty) == (hub.fork, ["one.py", "two.py"])
    assert shallow or clone.git("rev-parse", "--is-shallow-repository") == "false"


def test_a_checkout_without_the_pull_request_does_not_pass(hub):
    step = hub.run(hub.checkout("main"), "pull_request_target", hub.pull_request)
    assert (step.code, step.outputs["verdict"]) == (1, "error")
    assert "not the pull request's code" in step.log


def test_pushes(hub):
    topic = hub.checkout("topic")
    assert hub.run(topic, "push", push("topic", hub.one)).faulty == ["two.py"]
    assert hub.run(topic, "push", push("topic", ZERO)).faulty == ["one.py", "two.py"]


def test_a_force_push_does_not_answer_for_what_a_rebase_brought(hub):
    hub.origin.git("rebase", "-q", "main", "topic")
    step = hub.run(hub.checkout("topic"), "push", push("topic", hub.two, forced=True))
    assert (step.outputs["base"], step.faulty) == (hub.main, ["one.py", "two.py"])


@pytest.mark.parametrize(
    ("name", "event"),
    [
        ("push", push("main", ZERO)),
        ("push", push("main", "1" * 40, forced=True)),
        ("push", {"ref": "refs/tags/v1", "before": ZERO}),
        ("schedule", {}),
    ],
    ids=["first push", "history replaced", "tag", "schedule"],
)
def test_with_no_base_every_finding_counts(hub, name, event):
    step = hub.run(hub.checkout("main"), name, event)
    assert (step.code, step.outputs["base"], step.faulty) == (1, "", ["legacy.py", "others.py"])


def test_a_merge_group_with_a_harmless_change_passes(hub):
    hub.origin.git("switch", "-qc", "queue", "main")
    hub.origin.commit({"legacy.py": f"# tidied\n{FAULT}"})
    step = hub.run(hub.checkout("queue"), "merge_group", {"merge_group": {"base_sha": hub.main}})
    assert (step.code, step.outputs["verdict"], step.outputs["base"]) == (0, "pass", hub.main), step.log
    assert "1 existing" in step.summary


def test_the_base_input_wins(hub):
    step = hub.run(hub.checkout("topic"), "push", push("topic", hub.one), base="origin/main")
    assert step.faulty == ["one.py", "two.py"]


def test_a_base_that_cannot_be_fetched_is_an_error_in_every_report(hub):
    clone = hub.checkout("trial")
    clone.git("remote", "set-url", "origin", str(hub.folder / "gone"))
    step = hub.run(clone, "pull_request", hub.pull_request)
    assert (step.code, step.outputs["verdict"]) == (1, "error")
    assert "fetch-depth: 0" in step.log
    assert "fetch-depth: 0" in step.summary
    assert JUnitXml.fromfile(step.outputs["junit"]).errors == 1


def test_shards_leave_reports_that_a_later_job_merges(hub):
    clone, pattern = hub.checkout("trial"), f"{hub.folder}/narness-reports-*/report.json"
    steps = [hub.run(clone, "pull_request", hub.pull_request, shard=shard) for shard in ("1/2", "2/2")]
    assert [step.code for step in steps] == [1, 0]
    merged = hub.run(clone, "pull_request", {}, merge=pattern)
    assert (merged.code, merged.outputs["base"], merged.faulty) == (1, hub.main, ["one.py", "two.py"])
    assert "could not check" not in merged.log
    nothing = hub.run(clone, "pull_request", {}, merge="reports/*.json")
    assert (nothing.code, nothing.outputs["verdict"]) == (1, "error")


def test_a_plan_is_refused(hub):
    step = hub.run(hub.checkout("main"), "schedule", {}, args="--plan")
    assert (step.code, step.outputs) == (1, {})
    assert "use `narness check --plan`" in step.log


def test_no_input_is_expanded_into_a_script():
    steps = yaml.safe_load((CHECKOUT / "action.yml").read_text())["runs"]["steps"]
    assert not [step for step in steps if "${{" in step.get("run", "")]


@pytest.mark.needs("actionlint")
def test_actionlint_passes_on_workflows_that_use_the_action(repo):
    page = (CHECKOUT / "docs/guides/ci.md").read_text().replace("OWNER/narness@REF", "./")
    single, matrix = (block.split("```")[0] for block in page.split("```yaml\n")[1:3])
    repo.write(
        {
            "action.yml": (CHECKOUT / "action.yml").read_bytes(),
            ".github/workflows/ci.yml": (CHECKOUT / ".github/workflows/ci.yml").read_bytes(),
            ".github/workflows/single.yml": single,
            ".github/workflows/matrix.yml": matrix,
        }
    )
    done = repo.run("actionlint")
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_label_accepts_protected_waivers_and_strict_fails_on_unchecked_code(hub):
    hub.origin.git("switch", "-q", "main")
    hub.origin.commit({"narness.toml": '[waivers]\nprotected = ["F821"]\n'})
    hub.origin.git("switch", "-qc", "waiving")
    head = hub.origin.commit(
        {"a.py": "print(x)  # narness: allow F821 -- set outside\n", "A.java": "class A {}\n"}
    )
    clone = hub.checkout("waiving", shallow=False)

    def code(*labels, **inputs):
        request = {
            "base": {"sha": clone.git("rev-parse", "HEAD~")},
            "head": {"sha": head},
            "labels": [{"name": each} for each in labels],
        }
        return hub.run(clone, "pull_request", {"pull_request": request}, **inputs).code

    assert [code(), code("bug"), code("accept-waivers"), code("accept-waivers", strict="true")] == [
        1,
        1,
        0,
        1,
    ]


def test_code_scanning_gets_no_report_that_would_close_an_unfixed_alert(hub):
    main, event = hub.checkout("main"), push("main", hub.fork)
    assert hub.run(main, "push", event).outputs["code-scanning"] == ""
    whole = hub.run(main, "push", event, args="--only lint --all")
    assert (whole.outputs["code-scanning"], whole.faulty) == (
        whole.outputs["sarif"],
        ["legacy.py", "others.py"],
    )
    assert hub.run(main, "push", event, args="--only lint --all", shard="2/2").outputs["code-scanning"] == ""
    assert hub.run(main, "push", event, base="absent").outputs["code-scanning"] == ""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs the variable")
def test_only_the_actions_own_python_gets_its_library_path(repo):
    step = yaml.safe_load((CHECKOUT / "action.yml").read_text())["runs"]["steps"][1]
    script = step["run"].partition("narness-environment/bin/python")[0]
    made = repo.run(
        "bash", "-ec", script, env={"PYTHON": sys.executable, "GITHUB_ACTION_PATH": str(CHECKOUT)}
    )
    assert made.returncode == 0, made.stderr
    repo.write(
        {
            "probe.py": """
                import subprocess, sys
                if sys.argv[1:]:
                    subprocess.run([sys.executable, "-I", "probe.py"], check=True)
                started = open("/proc/self/environ").read().split("\\0")
                given = dict(each.partition("=")[::2] for each in started)
                print(sys.prefix, given["LD_LIBRARY_PATH"], flush=True)
                subprocess.run(["sh", "-c", "echo ${LD_LIBRARY_PATH-unset} ${NARNESS_LIBRARY_PATH-unset}"])
            """
        }
    )
    folder, library = repo.root / "narness-environment", f"{sys.base_prefix}/lib"
    for own, loaded in ((None, library), ("/opt/lib", f"{library}:/opt/lib")):
        done = repo.run(folder / "bin/python", "-I", "probe.py", "again", env={"LD_LIBRARY_PATH": own})
        assert done.stdout.splitlines() == [f"{folder} {loaded}", f"{own or 'unset'} unset"] * 2, done.stderr
