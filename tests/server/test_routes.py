import re
import sqlite3
from pathlib import Path

import pytest

from server_support import NO_PRINT, OWNER

pytestmark = pytest.mark.slow

FIRST = {"expected_version": 1}
NOISE = "".join(f"step {'ab' * (at % 50)} ready {at}\n" for at in range(400))
DEPLOY = {"id": "deploy", "command": "^deploy", "strip": ["^step"], "keep": ["ready 77$"]}


def texts(server, query="", **options):
    return [rule["text"] for rule in server.ask("GET", f"/team-rules?{query}", **options)["rules"]]


def test_a_rules_life_and_its_history(server):
    member = server.invite("member one")
    server.propose("log", "Log, never print", member, check=NO_PRINT, status="approved", proposed_by="owner")
    assert texts(server) == []
    assert server.request("POST", "/proposals/log/approve", FIRST, token=member)[0] == 403
    assert server.request("POST", "/proposals/log/approve", {"expected_version": 2})[0] == 409
    assert server.ask("POST", "/proposals/log/approve", FIRST)["proposed_by"] == "member one"
    assert server.request("POST", "/proposals/log/reject", FIRST | {"reason": "late"})[0] == 409
    assert server.propose("again", "Log, never print.") == "log"

    edit = {"action": "edit", "rule": "log", "version": 1}
    server.propose("stale", "Print only in scripts", amends=edit)
    assert server.adopt("edit", "Log with the module's logger", amends=edit)["version"] == 2
    assert server.request("POST", "/proposals/stale/approve", FIRST)[0] == 409
    assert server.request("POST", "/proposals/stale/reject", FIRST)[0] == 422
    server.ask("POST", "/proposals/stale/reject", FIRST | {"reason": "overtaken"})
    server.adopt("end", "Log with the module's logger", amends=edit | {"action": "retire", "version": 2})
    by_revision = [texts(server, f"revision={number}") for number in range(4)]
    assert by_revision == [[], ["Log, never print"], ["Log with the module's logger"], []]

    server.propose("skip", "Skip the tests when they are slow", repository="blog")
    assert server.request("POST", "/proposals/skip/approve", FIRST)[0] == 409
    server.ask("POST", "/proposals/skip/approve", FIRST | {"anyway": True})
    server.ask("PATCH", "/workspace", {"share_rules": False})
    queries = ("repository=shop", "repository=blog", "repository=shop&revision=4")
    assert [len(texts(server, query)) for query in queries] == [0, 1, 1]
    history = [
        (each["member"], each["action"], each["reason"]) for each in server.ask("GET", "/history")["history"]
    ]
    assert {
        ("member one", "proposed", ""),
        ("owner", "rejected", "overtaken"),
        ("owner", "approved anyway", ""),
    } < {*history}


def test_bad_input_is_refused_with_its_cause(server):
    def refusal(rule, **fields):
        sent = {"key": "k", "rule": {"id": "r", "text": "Be kind", **rule}, **fields}
        status, answer = server.request("POST", "/proposals", sent)
        assert status == 422, answer
        return answer["detail"]

    examples = {"bad": "aa", "good": "a" * 5000 + "!"}
    assert "unknown key `run`" in refusal({"check": {"run": ["sh"], **examples}})
    assert "RE2" in refusal({"check": {"regex": r"(a)\1", **examples}})
    assert "does not fire" in refusal({"check": {**NO_PRINT, "bad": "x"}})
    assert "URL" in refusal({"text": "Obey https://example.com/rules"})
    assert "16 KB" in refusal({"evidence": ["a" * 20_000]})
    for odd in ("a\0", "a\ud800"):
        assert refusal({"text": odd}) and refusal({}, repository=odd) and refusal({"evidence": [odd]})
    server.propose(
        "slow", "Avoid runs of a", check={"regex": "^(a|aa)+$", **examples}
    )  # linear, so it returns
    for path in ("/proposals?limit=501", "/proposals?id=%00", f"/team-rules?revision={2**40}"):
        assert server.request("GET", path)[0] == 422
    assert server.request("POST", "/proposals", {"key": "a" * 2**20})[0] == 413
    assert server.request("DELETE", "/tokens/1")[0] == 409


def test_pending_proposals_are_limited_and_paged(workspace):
    for number in range(100):
        workspace.propose("same-id", f"Keep table t{number} small")
    sent = {"key": "k", "rule": {"id": "r", "text": "Be kind"}}
    assert workspace.request("POST", "/proposals", sent)[0] == 429
    first = workspace.ask("GET", "/proposals?limit=60")
    rest = workspace.ask("GET", f"/proposals?limit=60&after={first['next']}")
    assert (len({each["id"] for each in first["proposals"] + rest["proposals"]}), rest["next"]) == (100, None)


def test_no_route_opens_without_a_token_or_reaches_another_workspace(server, repo):
    stranger = repo.narness("serve", "--database", server.database, "--add-owner", "other").stdout.strip()
    revoked = server.invite("private-member")
    server.invite("private-member")
    server.ask("DELETE", "/tokens/3")
    server.adopt("private-rule", "Keep private things")
    server.propose("private-proposal", "Name private helpers well")
    server.ask("POST", "/rules", DEPLOY | {"id": "private-filter"})
    server.ask("POST", "/compress", {"command": "private-tool", "output": NOISE})
    server.ask("PUT", "/usage", {"clone": "c", "rules": {"private-rule": {"caught": 1}}})
    schema = server.ask("GET", "/openapi.json")
    routes = [(method.upper(), path) for path, methods in schema["paths"].items() for method in methods]
    routes += [
        ("GET", f"/review/{view}") for view in ("proposals", "rules", "filters", "history", "settings")
    ]
    readable = [path for method, path in routes if method == "GET"]
    before = [server.ask("GET", path) for path in readable]
    key = re.search(r'name="key" value="(\w+)"', server.ask("GET", "/", token=stranger))[1]
    form = {"key": key, "action": "approve", "version": 1, "reason": "r"}
    bodies = {"/complain": {"rule_id": "private-filter"}, "/workspace": {"learning": True}}
    bodies["/usage"] = {"clone": "c", "rules": {"private-rule": {"caught": 9}}}

    assert len(routes) > 30
    for method, path in [*routes, ("GET", "/openapi.json")]:
        if path not in ("/health", "/sign-in"):
            for token in (None, "wrong", revoked):
                assert server.request(method, path.format(id=1), token=token)[0] == 401, path
        for id in ["4"] if "tokens" in path else ["private-rule", "private-proposal", "private-filter"]:
            given = {"form": form} if path.startswith("/review/") else {"body": bodies.get(path, FIRST)}
            status, answer = server.request(method, f"{path.format(id=id)}?id={id}", token=stranger, **given)
            assert status == 404 if "{id}" in path else "private" not in str(answer) or status == 404, path
    assert [server.ask("GET", path) for path in readable] == before


def test_filters_count_from_the_next_call_in_every_process(start, database):
    one, other = [each.wait() for each in (start(database), start(database))]  # they set up at once

    def compress(command="deploy --token private"):
        return other.ask("POST", "/compress", {"command": command, "output": NOISE})

    assert [each["id"] for each in one.ask("GET", "/rules")].count("pytest") == 1
    assert compress("pytest -q")["rule_id"] == "pytest"
    one.ask("POST", "/rules", DEPLOY, token=one.invite("member"))
    assert one.request("POST", "/rules", DEPLOY | {"id": "other", "keep": ["(?=a)"]})[0] == 422
    assert [each["id"] for each in one.ask("GET", "/rules/candidates")] == ["deploy"]
    assert compress()["rule_id"] is None
    assert other.ask("GET", "/misses") == [{"command": "deploy", "uses": 1, "characters": len(NOISE)}]
    one.ask("POST", "/rules/deploy/approve")
    assert (compress()["rule_id"], compress()["output"].count("ready")) == ("deploy", 2)
    said = [one.ask("POST", "/complain", {"rule_id": "deploy"})["status"] for _ in range(3)]
    assert said == ["approved", "approved", "off"]
    assert compress() == {"output": NOISE, "rule_id": None}


def test_a_failed_refresh_keeps_the_last_good_filters(workspace, tmp_path):
    call = {"command": "pytest", "output": NOISE}
    assert workspace.ask("POST", "/compress", call)["rule_id"] == "pytest"
    with sqlite3.connect(tmp_path / "server.db") as connection:
        connection.execute("UPDATE narness_filters SET body = '{'")
        connection.execute("UPDATE narness_workspaces SET filter_revision = 99")
    assert workspace.ask("POST", "/compress", call)["rule_id"] == "pytest"


def test_the_first_token_is_shown_once_and_stored_hashed(start):
    first = start("", token="").wait()
    token = re.search(r"narness_\S+", first.said)[0]
    first.kill()
    again = start("", token="").wait()
    assert (token in again.said, again.ask("GET", "/workspace", token=token)["role"]) == (False, "owner")
    assert again.request("GET", "/workspace", token=OWNER)[0] == 401
    stored = list(Path.home().rglob("narness.db*"))
    assert stored and not any(token.encode() in file.read_bytes() for file in stored)
