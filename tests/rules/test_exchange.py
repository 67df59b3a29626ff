"""Rules that come from past sessions and reviews, and that go out to other agents' files."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml

from hook_support import answer, refusal
from rule_support import rule_file

pytestmark = pytest.mark.slow

RULES = rule_file("utc", "Dates are in UTC") | rule_file(
    "sql", "Bind parameters", applies_to=["*.sql", "db/"]
)
SCOPES = ["**/*.sql", "**/db/**"]


def front_matter(repo, pattern):
    (file,) = repo.root.glob(pattern)
    assert "Bind parameters" in file.read_text()
    return file.read_text().split("---\n")[1]


def test_export_writes_each_format_and_keeps_peoples_text(repo):
    own = b"\xef\xbb\xbf# Ours\r\ncaf\xe9"
    repo.write({**RULES, "AGENTS.md": own, ".cursor/rules/narness-mine.mdc": "mine\n"})
    assert "AGENTS.md is out of date" in refusal(repo, "rules", "export", "--check")
    answer(repo, "rules", "export")

    for pattern in (".claude/rules/narness-*", ".clinerules/narness-*"):
        assert yaml.safe_load(front_matter(repo, pattern)) == {"paths": SCOPES}
    assert yaml.safe_load(front_matter(repo, ".github/instructions/narness-*")) == {
        "applyTo": ",".join(SCOPES)
    }
    assert yaml.safe_load(front_matter(repo, ".windsurf/rules/narness-*"))["trigger"] == "glob"
    assert "globs: **/*.sql,**/db/**\nalwaysApply: false" in front_matter(
        repo, ".cursor/rules/narness-??????.mdc"
    )
    assert "- Bind parameters (in *.sql, db/)" in repo.read("GEMINI.md")
    assert repo.read(".agents/skills/narness/SKILL.md").startswith("---\nname: narness\n")
    assert not (repo.root / "CLAUDE.md").exists()

    agents = repo.root / "AGENTS.md"
    agents.write_bytes(agents.read_bytes() + b"More of ours\r\n")
    assert answer(repo, "rules", "export", "--check")["changed"] == []
    answer(repo.write({".narness/rules/sql.toml": None}), "rules", "export")
    after = agents.read_bytes()
    assert after.startswith(own) and after.endswith(b"More of ours\r\n") and b"Bind" not in after
    assert [file.name for file in repo.root.glob(".*/*/narness-*.md*")] == ["narness-mine.mdc"]


def test_export_hides_and_overwrites_nothing(repo):
    repo.write(
        {**RULES, "CLAUDE.md": "ours\n", ".clinerules": "ours\n", ".claude/rules/narness.md": "ours\n"}
    )
    assert "is not narness's" in refusal(repo, "rules", "export")
    assert not (repo.root / "AGENTS.md").exists()
    answer(repo, "rules", "export", "--to", "codex,cline")
    assert "Read CLAUDE.md too" in repo.read("AGENTS.md")
    assert repo.read(".clinerules").startswith("ours\n\n<!-- narness:begin")
    assert answer(repo, "rules", "export", "--check")["changed"] == []
    repo.write({"AGENTS.md": repo.read("AGENTS.md").replace("<!-- narness:end -->", "ours")})
    assert "nothing was written" in refusal(repo, "rules", "export")


def test_bootstrap_previews_what_was_said_twice_in_this_project(repo):
    def transcript(path, *records):
        (Path.home() / path).parent.mkdir(parents=True, exist_ok=True)
        (Path.home() / path).write_text("\n".join(map(json.dumps, records)) + '\n{"cut')

    def typed(text, folder=repo.root):
        return {"type": "user", "cwd": str(folder), "message": {"role": "user", "content": text}}

    transcript(
        ".claude/projects/a/1.jsonl", typed("No, use pnpm instead of npm"), typed("Never edit the lock")
    )
    transcript(".claude/projects/b/2.jsonl", typed("Never edit the lock", "/elsewhere"))
    transcript(
        ".codex/sessions/2026/3.jsonl",
        {"type": "session_meta", "payload": {"cwd": str(repo.root)}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": "Don't use npm, use pnpm"}},
    )
    (found,) = answer(repo, "rules", "bootstrap")["candidates"]
    assert (found["text"], repo.git("status", "--porcelain")) == ("Use pnpm instead of npm", "")
    assert answer(repo, "rules", "bootstrap", "--send")["sent"] == [found["id"]]
    assert (answer(repo, "rules", "status")["pending"], answer(repo, "rules", "bootstrap")["candidates"]) == (
        1,
        [],
    )


@pytest.mark.needs("gh")
def test_import_reviews_heeds_the_teams_reviewers_of_merged_work(repo):
    def comment(body, login="reviewer", association="MEMBER"):
        return {"body": body, "user": {"login": login, "type": "User"}, "author_association": association}

    routes = {
        "pulls": [
            {"number": n, "merged_at": "2026-01-01" * (n < 3), "user": {"login": "author"}} for n in (1, 2, 3)
        ],
        "pulls/1/comments": [
            comment("nit: always close the cursor"),
            comment("Never lint", association="NONE"),
        ],
        "pulls/2/comments": [comment("Don't rename this"), comment("Never squash", login="author")],
        "pulls/3/comments": [comment("Never use threads")],
    }

    class GitHub(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                json.dumps(routes[urlsplit(self.path).path.removeprefix("/repos/a/b/")]).encode()
            )

    with HTTPServer(("127.0.0.1", 0), GitHub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # gh speaks plain HTTP to this host, and every request goes to the mock as to a proxy.
        env = {
            "GH_HOST": "github.localhost",
            "GH_REPO": "a/b",
            "GH_TOKEN": "dummy",
            "GH_NO_UPDATE_NOTIFIER": "1",
        }
        env |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{server.server_port}")
        found = answer(repo, "rules", "import-reviews", env=env | {"NO_PROXY": None, "no_proxy": None})
        server.shutdown()
    assert ([each["text"] for each in found["candidates"]], found["sent"]) == (
        ["Always close the cursor"],
        [],
    )
