"""A stop answers for what the session wrote, wherever it wrote it, and for nothing else."""

import pytest

from hook_support import Agent
from support import Repo
from worktree_support import PLACES, add_worktree

pytestmark = pytest.mark.slow
GOOD, BAD = "x = 1\n", "x = missing\n"


@pytest.fixture
def project(repo):
    repo.commit({"ruff.toml": "[lint]\nselect = ['F']\n", "a.py": GOOD, "b.py": GOOD})
    return repo


def started(repo, name="one"):
    agent = Agent(repo, name)
    agent.start()
    return agent


def blamed(agent, **fields):
    """The files that a stop is held back for."""
    heard = agent.send("Stop", **fields)
    assert (heard.code in (0, 2), heard.person) == (True, "")
    return {line.partition(":")[0] for line in heard.agent.splitlines() if ".py:" in line}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("commits", [False, True])
def test_a_work_tree_that_is_entered_midway_is_judged(project, place, commits):
    agent = started(project)
    linked = add_worktree(project, place).write({"a.py": BAD})
    if commits:
        linked.commit()
    assert blamed(agent, cwd=str(linked.root)) == {"a.py"}


def test_what_a_work_tree_held_before_the_session_is_not_the_agents(project):
    linked = add_worktree(project)
    linked.commit({"committed.py": BAD})
    linked.write({"unfinished.py": BAD})
    agent = started(project)
    assert blamed(agent, cwd=str(linked.root)) == set()
    linked.commit({"a.py": BAD})
    assert blamed(agent, cwd=str(linked.root)) == {"a.py"}


@pytest.mark.parametrize("how", ["from inside", "by its path", "after an edit"])
def test_a_work_tree_that_was_left_again_is_judged(project, how):
    agent, untouched = started(project), add_worktree(project, PLACES[1]).write({"theirs.py": BAD})
    linked = add_worktree(project)
    if how == "by its path":
        agent.shell(f"sed -i s/1/missing/ {PLACES[0]}/a.py")
    elif how == "from inside":
        Agent(linked).shell("sed -i s/1/missing/ a.py")
    else:
        Agent(linked).write("b.py", "x = 2\n")
    Agent(untouched).shell("git status | head")
    linked.write({"a.py": BAD})
    assert blamed(agent) == {"a.py"}


@pytest.fixture
def teammate(project, tmp_path):
    project.git("clone", "-q", "--bare", project.root, tmp_path / "origin")
    project.git("remote", "add", "origin", tmp_path / "origin")
    project.git("push", "-qu", "origin", "main")
    project.git("clone", "-q", tmp_path / "origin", tmp_path / "theirs")

    def push(files):
        theirs = Repo(tmp_path / "theirs")
        theirs.git("pull", "-q")
        theirs.commit(files)
        theirs.git("push", "-q")

    return push


@pytest.mark.parametrize("pull", ["--rebase", "--no-rebase"])
@pytest.mark.parametrize("is_built_on", [False, True])
def test_a_fault_stays_the_agents_through_pulls_and_pushes(project, teammate, pull, is_built_on):
    agent = started(project)
    project.commit({"a.py": BAD})
    teammate({"theirs.py": BAD})
    project.git("pull", "-q", pull, "--no-edit")
    project.git("push", "-q")
    if is_built_on:
        teammate({"later.py": BAD})
        project.git("pull", "-q", pull)
    assert blamed(agent) == {"a.py"}


def test_a_commit_from_another_sessions_work_tree_is_not_the_agents(project):
    agent = started(project)
    add_worktree(project).commit({"theirs.py": BAD})
    project.git("merge", "-q", "x")
    assert blamed(agent) == set()


@pytest.mark.parametrize("by_shell", [False, True])
def test_of_two_sessions_in_one_checkout_only_the_writer_is_told(project, by_shell):
    reader, writer = started(project, "reader"), started(project, "writer")
    reader.read("a.py")
    reader.shell("git log --oneline | head -3; grep -rn 'x > 1' . 2>/dev/null")
    if by_shell:
        writer.shell("sed -i s/1/missing/ a.py")
        project.write({"a.py": BAD})
    else:
        writer.write("a.py", BAD)
    assert (blamed(reader), blamed(writer)) == (set(), {"a.py"})


def test_two_writers_each_answer_for_their_own(project):
    one, two = started(project), started(project, "two")
    one.write("a.py", BAD)
    two.shell("cat a.py > b.py")
    project.write({"b.py": BAD})
    assert (blamed(one), blamed(two)) == ({"a.py"}, {"b.py"})
    two.write("b.py", GOOD)
    two.shell("echo 'y = gone' >> a.py")
    project.write({"a.py": f"{BAD}y = gone\n"})
    assert blamed(two) == {"a.py"}


def test_an_unwritable_state_folder_is_named_and_the_gate_holds(project, tmp_path):
    (tmp_path / "a-file").touch()
    agent = Agent(
        project.write({"persons.py": BAD}),
        env={"XDG_STATE_HOME": str(tmp_path / "a-file"), "TMPDIR": str(tmp_path)},
    )
    assert str(tmp_path / "a-file") in agent.start().person
    project.write({"a.py": BAD})
    stops = [agent.send("Stop") for _ in range(4)]
    assert [heard.code for heard in stops] == [2, 2, 2, 0]
    assert ("a.py:1" in stops[0].agent, "persons.py" in stops[0].agent) == (True, False)
    assert "cannot write to its state folder" in stops[-1].person


def test_a_fault_that_was_pushed_from_a_removed_work_tree_is_the_agents(project, teammate):
    agent = started(project)
    add_worktree(project).commit({"a.py": BAD})
    project.git("merge", "-q", "x")
    project.git("worktree", "remove", PLACES[0])
    project.git("push", "-q")
    assert blamed(agent) == {"a.py"}


def test_a_fault_that_comes_back_squashed_is_the_agents(project, teammate):
    agent = started(project)
    project.git("switch", "-qc", "topic")
    project.commit({"a.py": BAD})
    teammate({"a.py": BAD, "theirs.py": BAD})
    project.git("switch", "-q", "main")
    project.git("pull", "-q")
    assert blamed(agent) == {"a.py"}


def test_a_work_tree_that_one_command_adds_and_edits_is_judged(project):
    agent = started(project)
    agent.shell(f"git worktree add -b x {PLACES[1]} && cd {PLACES[1]} && sed -i s/1/missing/ a.py")
    add_worktree(project, PLACES[1]).write({"a.py": BAD})
    assert blamed(agent) == {"a.py"}


def test_a_teammates_line_in_a_file_that_the_agent_pushed_is_theirs(project, teammate):
    lines = "".join(f"v{number} = 1\n" for number in range(9))
    project.commit({"a.py": lines})
    agent = started(project)
    project.commit({"a.py": f"{lines}mine = 1\n"})
    project.git("push", "-q")
    teammate({"a.py": f"{BAD}{lines}mine = 1\n"})
    project.git("pull", "-q")
    assert blamed(agent) == set()


@pytest.mark.parametrize("how", ["merge", "cherry-pick"])
def test_the_commits_of_several_branches_stay_their_authors(project, how):
    for name in ("one", "two"):
        project.git("switch", "-qc", name, "main")
        project.write({f"{name}.py": BAD}).git("add", "-A")
        old = {f"GIT_{role}_DATE": "2020-01-01T00:00:00" for role in ("AUTHOR", "COMMITTER")}
        project.run("git", "commit", "-m", name, env=old)
    project.git("switch", "-q", "main")
    agent = started(project)
    project.commit({"a.py": BAD})
    for name in ("one", "two"):
        project.git(how, "--no-edit", name)
    assert blamed(agent) == {"a.py"}
