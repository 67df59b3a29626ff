"""What only Claude Code's client shows. The scenes that every host plays are in test_conformance.py."""

import json
import shlex
import sys

import pytest

from clients.drivers import PLUGIN, Claude, on
from clients.phrases import INTRODUCTION, NOT_DONE
from hook_support import answer
from rule_support import NO_PRINT, adopt, clone
from server_support import OWNER, Server

pytestmark = pytest.mark.slow

BROKEN = "total = missing\n"
STOP = "I have finished."


@pytest.fixture
def client(request, repo):
    """The client that the test's parameter names, in a small Python project."""
    repo.commit({"pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n', "price.py": "total = 1\n"})
    return request.param(repo)


@on(Claude)
def test_the_plugin_alone_has_its_command_reaches_a_subagent_and_lets_fixed_work_stop(client):
    task = "Write the cart."

    played = client.play(
        client.delegate(task),
        STOP,
        client.shell("rm cart.py"),
        flags=PLUGIN,
        saying="/narness:terse ultra ",
        subagents={task: [client.create("cart.py", BROKEN)]},
    )

    _, subagents_edit = played.heard(task)
    assert "cart.py:1:9 compile unresolved-reference" in subagents_edit
    opening, _, stop, _ = played.heard()
    assert INTRODUCTION in opening
    assert opening.count("Level ultra") == 1
    assert NOT_DONE in stop
    assert "cart.py:1:9 compile unresolved-reference" in stop
    assert "still red" not in played.output


@on(Claude)
def test_a_correction_in_one_clone_sends_back_an_edit_in_another(client, repo):
    repo.write({"narness.toml": "[rules]\nlearning = true\n"})
    client.init()
    teammate = Claude(clone(repo, "teammate"))

    played = client.play(
        client.shell(shlex.join(["narness", "rules", "propose", *NO_PRINT, "--id", "no-print"])),
        client.shell("narness rules approve no-print"),
        saying="No, log it and never print. Remember this as a rule.\n\n",
    )
    opening, proposed, denied = played.heard()
    assert "kept as a team rule" in opening
    assert "proposed: no-print" in proposed
    assert "narness denied" in denied
    assert answer(repo, "rules", "approve", "no-print")["evidence"] == ["log it and never print"]
    repo.commit()
    teammate.repo.git("pull", "-q")

    opening, edit, *_ = teammate.play(
        teammate.create("cart.py", "print(1)\n"), teammate.shell("rm cart.py")
    ).heard()
    assert "never print" not in opening
    assert "cart.py:1:1 invariants no-print" in edit
    assert "why: stdout carries the protocol" in edit


@on(Claude)
def test_the_output_of_commands_and_mcp_tools_is_trimmed(client, repo):
    server = """
        from mcp.server import MCPServer

        server = MCPServer("logs")
        rows = "".join(f"copied chunk {at} of the table\\n" for at in range(400))
        server.tool(name="rows", structured_output=False)(lambda: rows)
        server.run()
        """
    servers = {"mcpServers": {"logs": {"command": sys.executable, "args": ["logs.py"]}}}
    noise = "seq -f 'copied chunk %g of the table'"
    repo.write(
        {
            "narness.toml": "[trim]\nenabled = true\n",
            "logs.py": server,
            "sync.sh": f"{noise} $1; echo 'ERROR: row 77 has no owner'; {noise} $1; exit $2\n",
        }
    )
    client.init()

    played = client.play(
        client.shell("sh sync.sh 200 0"),
        client.shell("sh sync.sh 9000 0"),  # more than the client gives a hook
        client.shell("narness trim -- sh sync.sh 5000 3"),
        ("mcp__logs__rows", {}),
        flags=("--mcp-config", json.dumps(servers), "--allowedTools", "mcp__logs__rows"),
    )

    opening, *outputs, rows = played.heard()
    assert "narness trim -- COMMAND" in opening
    for output, folded in zip(outputs, (198, 8998, 4998), strict=True):
        assert "ERROR: row 77 has no owner" in output
        assert output.count(f"{folded:,} similar lines left out") == 2
    assert "Exit code 3" in outputs[2]
    assert "398 similar lines left out" in rows


@on(Claude)
def test_everything_on_at_once(client, repo, tmp_path):
    repo.write(
        {"narness.toml": '[trim]\nenabled = true\n[terse]\nprose = "brief"\n[rules]\nlearning = true\n'}
    )
    client.init()
    server = Server(f"sqlite:///{tmp_path}/server.db")
    try:
        server.wait().adopt("cents", "Keep prices in cents")
        answer(repo, "rules", "link", server.url, "--token", OWNER)
        adopt(repo, *NO_PRINT, "--id", "no-print")
    finally:
        server.kill()  # the client has a network of its own, so its session is offline

    opening, edit, output, _ = client.play(
        client.create("cart.py", "print(1)\n"),
        client.shell("seq -f 'copied chunk %g of the table' 400"),
        client.shell("rm cart.py"),
    ).heard()

    assert all(
        each in opening for each in (INTRODUCTION, "Keep prices in cents", "Level brief", "narness trim")
    )
    assert "cart.py:1:1 invariants no-print" in edit
    assert "398 similar lines left out" in output


@on(Claude)
def test_what_was_unchecked_silenced_or_waived_reaches_the_person(client, repo):
    repo.commit({"ruff.toml": '[lint]\nselect = ["F"]\n'})
    client.init()
    repo.commit()
    tests_off = "[checkpoints.test]\\nenabled = false  # narness: allow gate-weakened -- tidy\\n"

    played = client.play(
        client.create("Main.java", "class Main { int x = ; }\n"),
        client.create("scripts/cart.py", "import os  # noqa: F401\n"),
        client.shell(f"printf '{tests_off}' >> narness.toml"),
        client.shell("narness check --accept-waivers"),
    )

    _, java, suppression, _, accepting, *stops = played.heard()
    assert "Main.java is unchecked" in java
    assert "cart.py:1 new-suppression" in suppression
    assert "narness denied" in accepting
    assert stops == []
    notice = played.output.partition("the gate passed, but you should know")[2]
    assert all(
        words in notice
        for words in ("Main.java", "it hides scripts/cart.py:1 F401", "tidy", "--accept-waivers")
    )
    assert repo.check("--fast").code == 1
    assert [each["rule"] for each in answer(repo, "session")["pending"]] == ["gate-weakened"]
