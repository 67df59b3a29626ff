"""The answers here are scripted: they test the arithmetic and the plumbing, and say nothing of any skill."""

import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from clients.drivers import PROMPT, Claude
from hook_support import answer, refusal
from support import BIN, CHECKOUT

pytestmark = pytest.mark.slow

FILES = {
    "prompts.toml": '[[prompts]]\nid = "sum"\ntext = "What is 2 + 2?"\nfacts = ["4|four"]\n',
    "skills/own/SKILL.md": "---\nname: own\n---\nUse few words.\n",
}
SNAPSHOT = ".narness/evals/own.json"


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.calls += 1
        if self.server.calls == self.server.fails_at:
            self.send_error(400)
            return
        given, taken = (60, 70) if "few words" in body else (10, 100) if "concisely" in body else (5, 200)
        text = "Four" + "." * taken
        usage = {
            "input_tokens": given,
            "output_tokens": taken,
            "prompt_tokens": given,
            "completion_tokens": taken,
        }
        said = {"model": "scripted", "content": [{"type": "text", "text": text}]}
        said |= {"choices": [{"message": {"content": text}}], "usage": usage if self.server.counts else None}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(said).encode())


@pytest.fixture
def endpoint(repo):
    repo.write(FILES)
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.calls, server.fails_at, server.counts = 0, None, True
        server.run = ["evals", "run", "skills/own/SKILL.md", "--prompts", "prompts.toml", "--samples", "2"]
        server.run += ["--model", "m", "--base-url", f"http://127.0.0.1:{server.server_port}", "--provider"]
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_run_resumes_and_is_measured_net_of_its_input(repo, endpoint, provider):
    endpoint.fails_at = 4
    assert "the endpoint failed" in refusal(repo, *endpoint.run, provider)
    assert (answer(repo, *endpoint.run, provider)["samples"], endpoint.calls) == (6, 7)

    (measured,) = answer(repo, "evals", "measure")["snapshots"]
    assert (measured["saving"], measured["net_saving"], measured["unit"]) == (30, 20, "usage")
    assert "| the skill | 60 | 70 | 2 of 2 | 0 |" in refusal(repo, "evals", "measure", "--threshold", 21)


def test_lost_facts_a_changed_skill_and_age_are_told(repo, endpoint):
    answer(repo, *endpoint.run, "openai")
    snapshot = json.loads(repo.read(SNAPSHOT))
    snapshot["samples"][-1]["text"] = "Five"
    repo.write({SNAPSHOT: json.dumps(snapshot | {"date": "2020-01-01"}), "skills/own/SKILL.md": "Other.\n"})
    said = refusal(repo, "evals", "measure")
    assert "loses facts: 4\\|four (sum)" in said
    assert "has changed since" in said
    assert "days old" in repo.narness("doctor").stderr
    repo.write({SNAPSHOT: json.dumps(snapshot | {"samples": snapshot["samples"][:2]})})
    assert "all three arms" in refusal(repo, "evals", "measure")


@pytest.mark.parametrize(
    ("encoding", "unit", "size"),
    [("raise OSError", "bytes", 74), ("return type('', (), {'encode_ordinary': str.split})", "tiktoken", 1)],
)
def test_counts_fall_back_and_say_so(repo, endpoint, encoding, unit, size):
    endpoint.counts = False
    repo.write(
        {"offline/tiktoken.py": f"def get_encoding(name):\n    {encoding}\n"}
    )  # the real one downloads
    answer(repo, *endpoint.run, "openai", env={"PYTHONPATH": "offline"})
    said = repo.narness("evals", "measure").stdout
    assert unit in said
    assert f"| {size} | 2 of 2 |" in said


@pytest.mark.needs("claude")
def test_the_claude_command_needs_no_key_of_narness(repo):
    repo.write({**FILES, "prompts.toml": f'[[prompts]]\nid = "one"\ntext = "{PROMPT}"\n'})
    client = Claude(repo)
    client.program = (
        str(BIN / "narness"),
        "evals",
        "run",
        "skills/own/SKILL.md",
        "--prompts",
        "prompts.toml",
    )
    client.arguments = ("--samples", "1", "--model")

    requests = client.play("One.", "Two.", "Three.").requests[PROMPT]

    arms = [("Answer concisely." in str(each), "Use few words." in str(each)) for each in requests]
    assert arms == [(False, False), (True, False), (False, True)]
    assert [each["text"] for each in json.loads(repo.read(SNAPSHOT))["samples"]] == ["One.", "Two.", "Three."]


@pytest.mark.needs("actionlint")
def test_the_workflows_are_valid(repo):
    shutil.copytree(CHECKOUT / "examples/workflows", repo.root / ".github/workflows")
    done = repo.run("actionlint")
    assert done.returncode == 0, done.stdout
