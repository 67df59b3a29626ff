"""The project's own pre-commit hooks, through the real pre-commit and prek."""

import json
import os
import shlex
import shutil
import sys

import pytest

from hook_support import Agent
from support import BIN, Repo

pytestmark = [pytest.mark.slow, pytest.mark.needs("pre-commit", "prek")]

CONFIG = ".pre-commit-config.yaml"
TRIM = "perl -pi -e 's/ +$//'"


def hook(id, entry, **settings):
    return {"id": id, "name": id, "language": "system", "entry": entry, **settings}


def config(*hooks, others=(), **top):
    return json.dumps({**top, "repos": [*others, {"repo": "local", "hooks": hooks}]}, indent=1)


TODO = hook("no-todo", "TODO", language="pygrep", types=["text"], files=r"\.txt$")


@pytest.fixture
def only(tmp_path, monkeypatch):
    """Leaves just these runners on PATH."""

    def only(*names):
        folder = tmp_path / "-".join(["bin", *names])
        folder.mkdir()
        for name in names:
            (folder / name).symlink_to(BIN / name)
        (folder / "python3").symlink_to(sys.executable)
        others = [
            each
            for each in os.get_exec_path()
            if not (shutil.which("pre-commit", path=each) or shutil.which("prek", path=each))
        ]
        monkeypatch.setenv("PATH", os.pathsep.join([str(folder), *others]))

    return only


@pytest.fixture(params=["pre-commit", "prek"])
def runner(request, only):
    only(request.param)
    return request.param


def found(checked):
    own = [each for each in checked.results("lint") if each["tool"] == "pre-commit"]
    assert [each["status"] for each in own if each["status"] == "error"] == [], own
    return [finding for each in own for finding in each["findings"]]


def located(checked):
    return sorted((each["path"], each["line"], each["rule"]) for each in found(checked))


def unchecked(repo, **options):
    report = json.loads(repo.narness("check", "--only", "lint", "--format", "json", **options).stdout)
    return " ".join(each["reason"] for each in report["unchecked"] if each["path"] == CONFIG)


def test_only_new_failures_count_and_nothing_is_written(repo, runner, tmp_path):
    ran = tmp_path / "ran"
    never = f"sh -c 'touch {ran}; exit 1'"
    hooks = [
        hook("trim", TRIM, files=r"\.txt$"),
        TODO,
        hook("silent", """sh -c '! grep -q secret "$@"' --""", files=r"\.txt$"),
        hook("stager", "sh -c 'echo more >> kept.md; git add kept.md'", pass_filenames=False),
        hook("old", "sh -c 'echo the licence is missing; exit 1'", pass_filenames=False, files="new"),
        hook("wrapped", f"sh check.sh {BIN}", pass_filenames=False),
        hook("no-commit-to-branch", never, always_run=True),
        hook("at-push", never, stages=["pre-push"]),
        hook("skipped", never),
        hook("python-only", never, types=["python"]),
        hook("gate", f"{never} python -m narness check"),
    ]
    files = {"a.txt": "old \nTODO old\nsecret\n", "kept.md": "", "check.sh": '"$1/narness" check --all\n'}
    repo.commit({CONFIG: config(*hooks, fail_fast=True, exclude="^vendor/"), **files, "bad.py": "(\n"})
    change = {"a.txt": "old \nnew \nTODO old\nsecret\nTODO new\n", "new one.txt": "secret\n"}
    repo.write({**change, "vendor/c.txt": "TODO \n"})
    status, index = repo.git("status", "--porcelain"), (repo.root / ".git/index").read_bytes()

    checked = repo.check("--only", "lint", env={"SKIP": "skipped"})

    assert located(checked) == [("a.txt", 2, "trim"), ("a.txt", 5, "no-todo"), ("new one.txt", 1, "silent")]
    assert f"`{runner} run no-todo --files a.txt`" in found(checked)[1]["fix"]
    assert (repo.root / ".git/index").read_bytes() == index
    assert (repo.git("status", "--porcelain"), repo.read("a.txt")) == (status, change["a.txt"])
    assert not ran.exists()


def test_a_hook_that_is_not_installed_is_unchecked_until_it_is(repo, runner, tmp_path):
    source = Repo.create(tmp_path / "published")
    rev = source.commit({".pre-commit-hooks.yaml": json.dumps([TODO])})
    published = {"repo": source.root.as_uri(), "rev": rev, "hooks": [{"id": "no-todo"}]}
    node = hook("needs-node", "x", language="node", additional_dependencies=["x"], files="js$")
    repo.commit({CONFIG: config(hook("absent", "no-such-program"), node, others=[published])})
    repo.write({"a.txt": "TODO\n", "b.ejs": ""})

    reason = unchecked(repo)
    assert "no-todo" in reason and "needs-node" in reason and f"`{runner} install-hooks`" in reason
    assert "absent could not start" in reason
    assert not list((tmp_path / "home").rglob(".pre-commit-hooks.yaml"))

    (tmp_path / "some.yaml").write_text(json.dumps({"repos": [published]}))
    assert repo.run(runner, "install-hooks", "-c", tmp_path / "some.yaml").returncode == 0
    assert located(repo.check("--only", "lint")) == [("a.txt", 1, "no-todo")]


def test_without_a_runner_the_hooks_are_unchecked_unless_turned_off(repo, only):
    only()
    repo.commit({CONFIG: config(TODO)})
    repo.write({"a.txt": "TODO\n"})
    assert "neither pre-commit nor prek" in unchecked(repo)
    repo.write({"narness.toml": "pre-commit-hooks = false\n"})
    assert "pre-commit-hooks = false" in repo.narness("check", "--only", "test-discipline").stderr
    repo.git("add", "narness.toml")
    repo.git("commit", "-qm", "off")
    assert unchecked(repo) == ""


def test_an_agent_is_held_and_fixers_reach_its_edits(repo, only):
    only("prek")
    tabs = hook("tabs", r"perl -pi -e 's/\t/  /g'", files=r"\.md$")
    repo.commit({CONFIG: config(hook("trailing-whitespace", TRIM), tabs), "old.txt": "old \n\nx\n"})
    (agent := Agent(repo)).start()
    agent.write("a.txt", "new  \n")
    agent.write("old.txt", "old \n\nx\nnew \n")
    agent.write("a.md", "a\tb\n")
    assert [repo.read(each) for each in ("a.txt", "old.txt", "a.md")] == [
        "new\n",
        "old \n\nx\nnew \n",
        "a\tb\n",
    ]

    heard = agent.send("Stop")
    assert heard.code == 2
    assert "a.md:1" in heard.agent and "old.txt:4" in heard.agent and "old.txt:1" not in heard.agent

    agent.write("b.md", "c\td\n")
    assert repo.read("b.md") == "c  d\n"
    assert repo.check("--fix", "--only", "lint").code == 0
    assert (repo.read("a.md"), repo.read("old.txt")) == ("a  b\n", "old\n\nx\nnew\n")
    assert agent.send("Stop").code == 0


def test_a_fix_keeps_what_was_written_meanwhile(repo, only):
    only("prek")
    script = f'grep -q " $" a.txt && echo theirs >> {repo.root}/a.txt\n{TRIM} a.txt\n'
    repo.commit({CONFIG: config(hook("trim", "sh trim.sh")), "trim.sh": script})
    repo.write({"a.txt": "new \n1\n2\n3\n"})
    assert repo.check("--fix", "--only", "lint").code == 0
    assert repo.read("a.txt") == "new\n1\n2\n3\ntheirs\n"


def test_no_hook_runs_twice(repo, only, tmp_path):
    only("pre-commit")
    log = tmp_path / "log"
    noting = f"""sh -c 'echo "$0" "$@" >> {log}'"""
    hooks = [
        hook("ruff", "sh note.sh ruff", files=r"\.py[ix]?$"),
        hook("other", f"{noting} other", files=r"\.py$"),
        hook("gate", f"{BIN}/narness check --moment commit --only lint", pass_filenames=False),
    ]
    project = {"pyproject.toml": "[project]\nname = 'a'\n[tool.ruff]\n", "note.sh": f'echo "$@" >> {log}\n'}
    repo.commit({CONFIG: config(*hooks), **project})
    repo.write({"a.py": "A = 1\n", "b.pyx": "B = 1\n"})
    assert repo.check("--only", "lint").code == 0
    assert log.read_text() == "ruff b.pyx\nother a.py\n"

    log.unlink()
    assert repo.run("pre-commit", "install").returncode == 0
    repo.git("add", "a.py")
    repo.git("commit", "-qm", "add")
    assert log.read_text() == "ruff a.py\nother a.py\n"


def test_loosening_a_hook_does_not_escape_it(repo, only):
    only("prek")
    other = hook("other", "true")
    repo.commit({CONFIG: config(TODO, other), "old.txt": "TODO\n"})
    for loosened in (config({**TODO, "exclude": "^a"}, other), config(other), None):
        repo.write({CONFIG: loosened, "a.txt": "TODO\n"})
        [finding] = found(repo.check("--only", "lint"))
        assert (finding["rule"], finding["severity"]) == ("gate-weakened", "error")
        assert "a.txt:1" in finding["why"]

    repo.write({CONFIG: config({**TODO, "exclude": "^old"}, other), "a.txt": None, "old.txt": "TODO\nx\n"})
    assert [(each["rule"], each["severity"]) for each in found(repo.check("--only", "lint"))] == [
        ("gate-weakened", "warning")
    ]
    repo.write({CONFIG: "repos: 3\n"})
    assert located(repo.check("--only", "lint")) == [(CONFIG, 1, "pre-commit")]


def test_a_forbidden_file_has_its_reason_and_a_command_that_fails_too(repo, only):
    only("prek")
    repo.commit({CONFIG: config(hook("no-rej", "no leftovers of patch", language="fail", files="rej$"))})
    repo.write({"-é.rej": ""})
    [finding] = found(repo.check("--only", "lint"))
    assert (finding["path"], finding["why"]) == ("-é.rej", "no leftovers of patch")
    assert "no leftovers of patch" in repo.run(*shlex.split(finding["fix"].split("`")[1])).stdout


def test_failures_are_located_in_the_usual_layouts(repo, only):
    only("prek")
    said = """
        a.txt:1:2: plain

        E1 above
          --> a.txt:2:1

        ./a.txt
          3:1  error  under its name

        In a.txt line 4:
        ^-- SC1: below

        a.txt: no line
        Found 5 errors.
        """
    repo.commit({CONFIG: config(hook("say", "sh -c 'cat said; exit 1'", files="txt$")), "said": said})
    repo.write({"a.txt": "1\n2\n3\n4\n"})
    assert sorted((each["line"], each["why"]) for each in found(repo.check("--only", "lint"))) == [
        (1, "no line"),
        (1, "plain"),
        (2, "E1 above"),
        (3, "error under its name"),
        (4, "^-- SC1: below"),
    ]
