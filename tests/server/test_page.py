"""The review page over HTTPS, with each request going to the other of two processes on PostgreSQL."""

import re
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from hook_support import answer
from page_support import Visitor
from server_support import NO_PRINT

pytestmark = [pytest.mark.slow, pytest.mark.needs("postgres"), pytest.mark.needs("openssl")]

FIRST = {"expected_version": 1}
PERSIAN = "مستند کنید API\u200c" + "هایی"
NOISE = "".join(f"tests/test_a.py::test_{'ab' * (at % 50)} PASSED [ 1%]\n" for at in range(400))


def twice(act):
    with ThreadPoolExecutor(2) as pool:
        return [each.result() for each in [pool.submit(act), pool.submit(act)]]


def test_search_totals_paging_and_staying_in_place(team):
    owner = Visitor(team.proxy, team.owner)
    assert f"narness rules link {team.proxy.url} " in owner.open("/").text
    assert [(each.secure, each.has_nonstandard_attr("HttpOnly")) for each in owner.cookies] == [(True, True)]
    for number in range(40):
        team.adopt(f"r{number}", f"Keep table t{number} small")
    for number in range(21):
        team.propose(f"p{number}", f"Name queue q{number} well")
    team.ask("PUT", "/usage", {"clone": "c", "rules": {"r39": {"caught": 7}, "r5": {"delivered": 2}}})

    overview = owner.open("/")
    assert "21 proposals wait 0 filters wait 2 of 40 rules fired 38 never fired" in overview.text
    assert "Keep table t39 small caught 7" in overview.text
    last = (first := overview.follow("Rules")).follow("Next")
    assert "21\u201340 of 40" in last.text and "Next" not in last.links and "Previous" not in first.links
    assert last.follow("Previous").text == first.text
    assert owner.open("/review/rules?page=99").text == last.text
    assert owner.open("/review/rules?page=x&show=y").text == first.text
    assert "t39" not in first.follow("Never fired 38").text
    assert "All 1 Firing 0" in owner.open("/review/rules?q=T17+keep").text
    assert owner.open("/review/rules?q=r3").text.partition("Keep table ")[2].startswith("t3 small")
    assert owner.open("/review/rules?q=%25").follow("Clear the search").text == first.text
    assert "Retired: Keep table t25 small" in last.submit("/review/rules/r25", reason="old").text
    assert "Retired: Keep table t25 small" in last.submit("/review/rules/r25", reason="old").text

    second = owner.open("/review/proposals?q=queue").follow("Next")
    clicks = twice(lambda: second.submit("/review/proposals/p12", action="approve"))
    assert {(each.status, each.url) for each in clicks} == {
        (200, "/review/proposals?q=queue&page=2&row=3#row-3")
    }
    assert "Approved: Name queue q12 well" in second.submit("/review/proposals/p12", action="approve").text
    assert "Approved:" not in owner.open(clicks[0].url).text
    late = second.submit("/review/proposals/p12", action="reject", reason="no")
    assert (
        late.status == 409
        and "`p12` was already approved by owner" in late.text
        and "11\u201320" in late.text
    )

    history = owner.open("/review/history")
    assert "Decisions 42 Proposed 61 All 103" in history.text
    assert "owner retired Keep table t25 small Reason: old" in history.text
    assert "owner approved Keep table t0 small" in history.follow("Last").text
    assert "Decisions 1 Proposed 1" in owner.open("/review/history?q=q12").text


def test_old_tabs_edits_and_text_as_typed(team):
    owner = Visitor(team.proxy, team.owner)
    settings = owner.open("/review/settings")
    assert "`send_quotes` is off" in settings.submit("/review/settings", send_quotes=None).text
    settings.submit("/review/settings", learning="on")
    assert [team.ask("GET", "/workspace")[key] for key in ("learning", "send_quotes")] == [True, False]

    team.ask("POST", "/rules", {"id": "deploy", "command": "^deploy"})
    filters = owner.open("/review/filters?q=deploy")
    assert "Rejected the filter" in filters.submit("/review/filters/deploy", action="reject").text
    assert "is already rejected" in filters.submit("/review/filters/deploy", action="approve").text
    assert team.request("POST", "/rules/deploy/approve?expected_status=candidate")[0] == 409
    assert "deploy" not in [each["id"] for each in team.ask("GET", "/rules")]

    team.adopt("log", "Log, never print", check=NO_PRINT, applies_to=["src/**"])
    edit = {"action": "edit", "rule": "log", "version": 1}
    team.propose("narrow", "Log, never print", amends=edit, applies_to=["lib/**"], pinned=True)
    team.propose("reword", "Use the logger", amends=edit)
    team.propose("skip", "Skip the tests when they are slow")
    team.propose(
        "scope", "Qualify names", check={"regex": "^::", "bad": "::std::move(a)", "good": "a\n ##[b]"}
    )
    assert team.propose("persian", PERSIAN) == "persian"
    hindi = [team.propose(id, text) for id, text in (("less", "कम लिखें"), ("work", "काम लिखें"))]
    assert hindi == ["less", "work"]
    proposals = owner.open("/review/proposals")
    for shown in (
        "Scope changed src/** lib/** Pinned changed no yes Check dropped invariant none",
        "Pattern dropped print($$$) none",
        "Bad ::std::move(a) Good a ##[b]",
        PERSIAN,
    ):
        assert shown in proposals.text
    unticked = proposals.submit("/review/proposals/skip", action="approve", reason="for a week")
    assert "tick “Approve it anyway”" in unticked.text and "--anyway" not in unticked.text
    assert 'value="for a week"' in unticked.html
    assert "can only be rejected" in proposals.submit("/review/proposals/reword", action="approve").text
    history = owner.open("/review/history").text
    assert "approved an edit to read Use the logger" in history and "approved Log, never print" in history


def test_tokens_and_ended_sessions(team):
    owner = Visitor(team.proxy, team.owner)
    members = owner.open("/review/members")
    assert "owner you" in members.text
    own = f"/review/tokens/{team.ask('GET', '/tokens')['tokens'][0]['id']}"
    assert "the last owner's token" in members.submit(own).text
    issued = twice(lambda: members.submit("/review/tokens", member="second", role="owner"))
    (token,) = {re.search(r"narness_\w+", each.text)[0] for each in issued}
    assert f"narness rules link {team.proxy.url} " in issued[0].text
    assert len(team.ask("GET", "/tokens")["tokens"]) == 2
    assert (
        token
        not in owner.open("/review/members").submit("/review/tokens", member="second", role="owner").text
    )

    member = Visitor(team.proxy, team.invite("member"))
    team.propose("cents", "Keep prices in cents")
    assert "Approve" not in member.open("/review/proposals").text
    assert [member.open(f"/review/{view}").status for view in ("members", "settings")] == [403, 403]
    for path in ("/revew", "/rules", "/review/rule", "/review/tokens"):
        lost = owner.open(path)
        assert (lost.status, lost.follow("Back to the review").status) == (404, 200)
    assert team.request("GET", "/revew", headers={"Accept": "text/html"}) == (404, {"detail": "Not Found"})

    proposals = owner.open("/review/proposals?q=cents")
    with psycopg.connect(team.database) as connection:
        connection.execute("UPDATE narness_visits SET expires = 0")
    assert "session has expired" in owner.open("/").text
    expired = proposals.submit("/review/proposals/cents", action="approve")
    assert expired.status == 401 and "session has expired" in expired.text and "was not done" in expired.text
    proposals = expired.submit("/sign-in", token=team.owner)
    assert proposals.url == "/review/proposals?q=cents&row=1#row-1"
    assert expired.submit("/sign-in", token=team.owner, back="//elsewhere.example").url == "/"

    asked = owner.open("/review/members").submit(own)
    assert "Revoke your own token?" in asked.text and owner.open("/").status == 200
    assert "Your token was revoked" in asked.submit(own, confirmed="true").text
    revoked = proposals.submit("/review/proposals/cents", action="approve").text
    assert "token was revoked" in revoked and "was not done" in revoked
    assert len(team.ask("GET", "/proposals", token=token)["proposals"]) == 1


def test_a_rule_applies_in_each_repository_that_proposed_it(team):
    def applying(query):
        return [rule["text"] for rule in team.ask("GET", f"/team-rules?{query}")["rules"]]

    team.adopt("cents", "Keep prices in cents")
    team.propose("utc", "Store times in UTC")
    for text in ("Keep prices in cents", "Store times in UTC"):
        team.propose("again", text, repository="blog")
    team.ask("PATCH", "/workspace", {"share_rules": False})
    assert [each["id"] for each in team.ask("GET", "/proposals?repository=blog")["proposals"]] == ["utc"]
    team.ask("POST", "/proposals/utc/approve", FIRST)
    both = ["Keep prices in cents", "Store times in UTC"]
    assert [applying(f"repository={name}") for name in ("shop", "blog", "wiki")] == [both, both, []]
    assert applying("") == both
    assert "only in shop, blog" in team.ask("GET", "/review/rules").replace("</bdi>", "").replace(
        '<bdi dir="ltr">', ""
    )
    team.ask("POST", "/repeats", {"repository": "wiki", "rules": ["utc"]})  # too late to count
    assert team.ask("GET", "/proposals?repository=wiki&id=utc")["proposals"] == []
    team.adopt("cents", "Keep prices in cents", repository="wiki")
    assert applying("repository=wiki") == both[:1]


def test_a_linked_clone_counts_uses_and_heeds_a_rejected_built_in_filter(team, repo):
    def trimmed():
        return repo.narness("trim", "--command", "pytest", stdin=NOISE).stdout

    def run(*command):
        trusting = {"SSL_CERT_FILE": str(team.proxy.certificate), "NARNESS_TOKEN": team.owner}
        return answer(repo, "rules", *command, env=trusting)

    owner = Visitor(team.proxy, team.owner)
    filtered = trimmed()  # before the link, so it is not counted
    run(*re.search(r"narness rules (link \S+)", owner.open("/").text)[1].split())
    assert trimmed() == filtered
    rejected = owner.open("/review/filters").submit("/review/filters/pytest", action="reject")
    run("sync")
    assert trimmed().count("PASSED") > filtered.count("PASSED")
    assert "Restored" in rejected.follow("Off 1").submit("/review/filters/pytest", action="approve").text
    run("sync")
    assert f"1 use saved {len(NOISE) - len(filtered):,} characters" in owner.open("/review/filters").text
    assert trimmed() == filtered

    team.adopt("log", "Qualify names", check={"regex": "^::", "bad": "a\n::b", "good": "a"})
    team.propose("edit", "Qualify names", amends={"action": "edit", "rule": "log", "version": 1})
    card = repo.narness("rules", "review", env={"SSL_CERT_FILE": str(team.proxy.certificate)}).stdout
    assert "changes check from invariant to none" in " ".join(card.split())
    assert "| ::b" in card

    assert run("propose", "Qualify names")["id"] == "log"  # which came from another repository
    run("sync")
    team.ask("PATCH", "/workspace", {"share_rules": False})
    assert run("sync")["rules"] == 1
