import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hook_support import Agent, answer, refusal
from rule_support import NO_PRINT, clone
from server_support import OWNER

pytestmark = pytest.mark.slow

NOISE = "".join(f"step {'ab' * (at % 50)} ready {at}\n" for at in range(400))


def link(repo, server, token, *flags):
    return answer(repo, "rules", "link", server.url, *flags, env={"NARNESS_TOKEN": token})


def send(repo, text, *flags):
    return answer(repo, "rules", "send", answer(repo, "rules", "propose", text, *flags)["id"])["id"]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_from_a_members_proposal_to_every_repository(workspace, repo):
    repo.commit({"pyproject.toml": "", "a.py": "x = 1\n"})
    owner, ci = clone(repo, "owner"), clone(repo, "ci")
    link(repo, workspace, workspace.invite("member"))
    link(owner, workspace, OWNER)
    send(repo, *NO_PRINT, "--id", "log")
    send(repo, "Write dates as ISO 8601", "--id", "dates")
    assert "only the owners of team" in refusal(repo, "rules", "approve", "log")
    assert repo.git("status", "--porcelain") == ""

    assert len(answer(owner, "rules", "review")["proposals"]) == 2
    answer(owner, "rules", "approve", "log")
    answer(owner, "rules", "reject", "dates", "--reason", "the linter does it")
    assert answer(repo, "rules", "sync")["notices"] == [
        "your proposal `log` was approved by owner",
        "your proposal `dates` was rejected by owner: the linter does it",
    ]
    assert answer(repo, "rules", "sync")["notices"] == []
    assert "stdout carries the protocol" in Agent(repo).write("a.py", "print(1)\n").agent
    for _ in "12":
        answer(repo, "rules", "sync")
    assert workspace.ask("GET", "/usage")["rules"]["log"]["caught"] == 1

    answer(owner, "rules", "retire", "log")
    assert link(ci, workspace, OWNER, "--revision", 1)["rules"] == 1
    assert ci.write({"a.py": "print(1)\n"}).check("--only", "invariants").located == [("a.py", 1, "log")]
    assert "no revision 9" in refusal(ci, "rules", "sync", "--revision", 9)
    assert "no revision 9" in refusal(ci, "rules", "link", workspace.url, "--token", OWNER, "--revision", 9)
    ci.root = ci.root.rename(ci.root.with_name("moved"))
    assert answer(ci, "rules", "sync")["workspace"]["revision"] == 1
    assert answer(ci, "rules", "sync", "--revision", "latest")["rules"] == 0


def test_offline_the_rules_hold_and_proposals_wait(start, workspace, repo):
    workspace.adopt("cents", "Keep prices in cents")
    workspace.adopt("utc", "Store times in UTC")
    link(repo, workspace, workspace.invite("member"))
    workspace.ask("POST", "/team-rules/utc/retire", {"expected_version": 1})
    workspace.kill()

    assert "Keep prices in cents" in Agent(repo).start().agent
    answer(repo, "rules", "retire", "utc")  # the server will refuse this one
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda table: send(repo, f"Keep the table {table} small"), ["t1", "t2", "t3"]))
    assert repo.narness("rules", "status").stdout.startswith("2 team rules, 0 pending review, 4 queued\n")
    assert "cannot reach" in refusal(repo, "rules", "sync")

    (outbox,) = Path.home().rglob("outbox.json")
    unsent = outbox.read_bytes()
    workspace = start(workspace.database, workspace.port).wait()
    synced = answer(repo, "rules", "sync")
    assert [synced[key] for key in ("rules", "pending", "queued", "drafts")] == [1, 3, 0, 1]
    assert "refused" in synced["notices"][0]
    outbox.write_bytes(unsent)  # as if every acknowledgement had been lost
    assert answer(repo, "rules", "sync")["pending"] == 3

    outbox.write_bytes(unsent)
    changed = link(repo, workspace, workspace.invite("somebody else"))
    assert (changed["queued"], changed["drafts"]) == (0, 4)
    assert "queue of 4 proposals was dropped" in changed["notices"][0]


def test_hooks_sync_and_refused_access_stops_delivery(workspace, repo):
    link(repo, workspace, workspace.invite("member"))
    workspace.adopt("cents", "Keep prices in cents")
    workspace.ask("PATCH", "/workspace", {"learning": True})
    eventually(lambda: "Keep prices in cents" in Agent(repo).start().agent)
    eventually(
        lambda: answer(repo, "rules", "status")["learning"] == {"on": True, "source": "the workspace, team"}
    )

    workspace.ask("DELETE", "/tokens/2")
    (attempted,) = Path.home().rglob("attempted")
    os.utime(attempted, (0, time.time() - 301))
    eventually(lambda: "refused the token" in Agent(repo).prompt("Go on").person)
    assert "cents" not in Agent(repo, "two").start().agent

    assert "rules are not checked" in refusal(repo, "check", "--only", "invariants")
    assert link(repo, workspace, OWNER)["rules"] == 1
    assert "denied" in Agent(repo).shell("narness rules unlink").agent
    answer(repo, "rules", "unlink")
    assert "cents" not in Agent(repo, "three").start().agent
    assert "use https" in refusal(repo, "rules", "link", "http://narness.invalid", "--token", OWNER)


def test_filters_apply_locally_and_misses_are_opt_in(workspace, repo):
    workspace.ask("POST", "/rules", {"id": "deploy", "command": "^deploy", "strip": ["^step"]})
    workspace.ask("POST", "/rules/deploy/approve")
    link(repo, workspace, OWNER)
    assert repo.narness("trim", "--command", "deploy", stdin=NOISE).stdout.count("ready") == 1
    repo.narness("trim", "--command", "docker logs private-name", stdin=NOISE)
    answer(repo, "rules", "sync")
    assert workspace.ask("GET", "/misses") == []
    link(repo, workspace, OWNER, "--report-misses")
    answer(repo, "rules", "sync")
    assert workspace.ask("GET", "/misses") == [
        {"command": "docker logs", "uses": 1, "characters": len(NOISE)}
    ]
