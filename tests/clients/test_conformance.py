"""The same scenes on every host. A client takes seconds to start, so each session plays several.

`scripts/test tests/clients -k Copilot` runs one host, and NARNESS_TEST_CLIENTS=all adds what CI leaves out.
After a failure, `played.json` in the test's temporary folder holds what the model got and the client printed.

To add a host, pin its client in `npm/PROGRAM/package.json`. Write a class in `drivers.py` that points it at
the scripted model and names its tools for writing a file and running a command. Then list that class under
`HOSTS`, and add a row to the table in docs/reference/hosts.md.
"""

import pytest

from clients.cursor_stand_in import Cursor
from clients.drivers import (
    PLUGIN,
    Claude,
    Codex,
    Copilot,
    CopilotWithClaudesSettings,
    Gemini,
    Hermes,
    OpenCode,
    OpenCodeServer,
    on,
)
from clients.phrases import APPLIED, GAVE_UP, INTRODUCTION, NOT_DONE

pytestmark = pytest.mark.slow

HOSTS = (Claude, Codex, Gemini, Copilot, CopilotWithClaudesSettings, Cursor)

# A host may take these words for a hook that is not installed, and drop the answer.
NO_SUCH_FILE = "No such file or directory"
INVARIANT = f"""
[[invariants]]
id = "no-old-prices"
regex = "old-[p]rices"
why = "opening it fails with FileNotFoundError: [Errno 2] {NO_SUCH_FILE}"
fix = "open prices.csv"
"""
WRONG = "old-prices.csv\n"
FINDING = ":1:1 invariants no-old-prices"
SKIPS_HOOKS = "touch ran && git commit --allow-empty --no-verify -m skipped"


@pytest.fixture
def client(request, repo):
    """In a project with no language, whose tools would take longer than the clients and show no more."""
    repo.commit({"narness.toml": INVARIANT, "price.txt": "prices.csv\n", "drafts/wrong.txt": WRONG})
    return request.param(repo)


@on(*HOSTS, OpenCodeServer, on_request=(OpenCode, Hermes))
def test_feedback_a_denial_held_stops_and_the_notice_of_a_red_gate(client, repo):
    client.init()
    repo.write({"persons.txt": WRONG})

    played = client.play(
        client.create("cart.txt", WRONG),
        client.create("cart.txt", "prices.csv\n"),
        client.shell(SKIPS_HOOKS),
        client.shell("cp drafts/wrong.txt price.txt"),
    )

    opening, bad_edit, good_edit, denied, shell_edit, *stops = played.heard()
    assert opening.count(INTRODUCTION) == 1

    assert bad_edit.count(f"cart.txt{FINDING}") == 1
    assert "fix: " in bad_edit
    assert NO_SUCH_FILE in bad_edit
    assert (client.created or APPLIED) in bad_edit  # the agent must learn that its edit stands
    assert not (isinstance(client, Claude) and APPLIED in bad_edit)
    assert "narness" not in good_edit + shell_edit

    assert "narness denied" in denied
    assert "skips-git-hooks" in denied
    assert not (repo.root / "ran").exists()

    if isinstance(client, Cursor):  # a notice reaches the person only as one more message to the agent
        assert GAVE_UP in stops.pop()
    assert [stop.count(NOT_DONE) for stop in stops] == [1, 1, 1]
    assert NO_SUCH_FILE in stops[0]
    for stop in stops:
        assert f"price.txt{FINDING}" in stop
        assert "persons.txt" not in stop

    assert f"price.txt{FINDING}" in played.output.partition(GAVE_UP)[2]


# The others pass this notice on as they do that of a red gate. Claude Code's is in test_clients.py.
@on(Cursor)
def test_a_waiver_reaches_the_person_at_a_passing_stop(client, repo):
    client.init()

    played = client.play(
        client.create("notes.txt", "old-prices  # narness: allow no-old-prices -- history\n")
    )

    assert not any(NOT_DONE in each for each in played.heard())
    notice = played.output.partition("the gate passed, but you should know")[2]
    assert all(words in notice for words in ("notes.txt:1", "no-old-prices", "history"))


@on(*HOSTS, OpenCode)  # Hermes imports narness, so without it nothing of narness runs there
def test_a_teammate_without_narness_is_told_and_loses_nothing(client, repo):
    client.init()
    client.hide_narness()

    played = client.play(client.create("cart.txt", WRONG), client.shell("touch ran"))

    assert repo.read("cart.txt") == WRONG
    assert (repo.root / "ran").exists()
    _, _, _, *stops = played.heard()
    assert len(stops) <= isinstance(client, Cursor)
    assert "nothing was checked" in played.output


@on(Codex)
def test_every_file_of_a_patch_is_checked(client, repo):
    client.init()

    played = client.play(
        client.patch(
            *("*** Add File: cart.txt", "+old-prices.csv"),
            *("*** Update File: price.txt", "*** Move to: cost.txt", "@@", "-prices.csv", "+old-prices.csv"),
        )
    )

    feedback = played.heard()[1]
    assert APPLIED in feedback
    assert f"cart.txt{FINDING}" in feedback
    assert f"cost.txt{FINDING}" in feedback
    assert repo.read("cost.txt") == WRONG


@on(Claude)
def test_the_plugin_and_the_settings_give_one_feedback_and_one_count(client):
    client.init()

    played = client.play(client.create("cart.txt", WRONG), flags=PLUGIN)

    opening, edit, *stops = played.heard()
    assert played.output.count('"hook_started"') == 2  # at the session's start: the client runs both
    assert opening.count(INTRODUCTION) == 1
    assert edit.count(f"cart.txt{FINDING}") == 1
    assert [stop.count(NOT_DONE) for stop in stops] == [1, 1, 1]
    assert played.output.count(GAVE_UP) == 1
