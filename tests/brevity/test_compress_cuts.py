import json
import os
import pty
import sys

import pytest

from narness import cli
from narness.brevity.compress import cuts, enforced
from narness.brevity.compress.document import Document
from narness.brevity.compress.enforcement import Enforcement

SHARED = "Prices are whole cents everywhere, and only the view turns them into decimals.\n"
IMPORTING = f"@AGENTS.md\n\n{SHARED}"
LINKED = "Read [the guide](guide.md) before you change how any price is rounded or shown.\n"


@pytest.fixture
def compress(repo, monkeypatch, capsys):
    monkeypatch.chdir(repo.root)

    def run(*arguments):
        assert cli.run(["compress", "--format", "json", *arguments]) == 0
        return json.loads(capsys.readouterr().out)

    return run


SCENES = {
    "an import": ({"CLAUDE.md": IMPORTING, "AGENTS.md": SHARED}, ["CLAUDE.md"]),
    "accents": (
        {"CLAUDE.md": f"@AGENTS.md\n\ne\u0301 {SHARED}", "AGENTS.md": f"\xe9\n{SHARED}"},
        ["CLAUDE.md"],
    ),
    "two agents": ({"CLAUDE.md": SHARED, "AGENTS.md": SHARED}, []),
    "an import in code": ({"CLAUDE.md": f"`see @AGENTS.md`\n\n{SHARED}", "AGENTS.md": SHARED}, []),
    "not all import": ({"CLAUDE.md": f"@a.md\n\n{SHARED}", "a.md": SHARED}, ["a.md"]),
    "either could go": ({".claude/rules/a.md": SHARED, ".claude/rules/b.md": SHARED}, [".claude/rules/a.md"]),
    "a pointer": ({"CLAUDE.md": f"@a.md\n\n{SHARED}", "a.md": SHARED, "AGENTS.md": "Read a.md."}, []),
    "personal": ({".claude/CLAUDE.md": SHARED, "CLAUDE.local.md": SHARED}, ["CLAUDE.local.md"]),
    "ignored": ({"GEMINI.md": f"@a.md\n\n{SHARED}", "a.md": SHARED, ".gitignore": "a.md"}, ["a.md"]),
    "headings": ({"CLAUDE.md": IMPORTING, "AGENTS.md": f"## Billing\n\n{SHARED}"}, []),
    "a lead-in": ({"CLAUDE.md": f"@AGENTS.md\n\nIn billing:\n\n- {SHARED}", "AGENTS.md": SHARED}, []),
    "a sequel": ({"CLAUDE.md": f"{IMPORTING}\nThis is new.\n", "AGENTS.md": SHARED}, []),
    "a relative link": ({"GEMINI.md": f"@d/a.md\n\n{LINKED}", "d/a.md": LINKED}, []),
}


@pytest.mark.slow
@pytest.mark.parametrize(("files", "expected"), SCENES.values(), ids=SCENES)
def test_a_repeat_goes_only_where_every_reader_keeps_it(repo, compress, files, expected):
    repo.write(files)
    names = [name for name in files if name.endswith(".md")]
    for mode in (["--dry-run"], []):
        assert [
            each["path"] for each in compress(*names, "--yes", *mode)["files"] if each["diff"]
        ] == expected
    assert [name for name in names if repo.read(name) != files[name]] == expected


@pytest.mark.slow
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_is_no_second_copy(repo, compress, link):
    repo.write({"AGENTS.md": IMPORTING})
    link(repo.root / "AGENTS.md", repo.root / "CLAUDE.md")
    compress("CLAUDE.md", "AGENTS.md", "--yes")
    assert repo.read("AGENTS.md") == IMPORTING


@pytest.mark.slow
def test_cuts_need_consent_and_can_be_undone(repo, compress, monkeypatch):
    text = f"# Shop\n\n@AGENTS.md\n\n## Money\n\n{SHARED}\n## Work\n\nBe kind. Run `ruff check`.\n"
    before = "\ufeff" + text.replace("\n", "\r\n")
    repo.commit(
        {"pyproject.toml": "[tool.ruff]\n", "a.py": "", "CLAUDE.md": before.encode(), "AGENTS.md": SHARED}
    )
    proposed = [(cut["kind"], cut["line"], cut["made"]) for cut in compress("CLAUDE.md")["cuts"]]
    assert proposed == [("repeated", 7, False), ("enforced", 11, False)]
    assert [cli.run(["compress", "CLAUDE.md", "--check", *more]) for more in ([], ["--yes"])] == [0, 1]
    assert repo.read("CLAUDE.md") == before

    person, terminal = pty.openpty()
    with open(person, "w") as keyboard, open(terminal) as stdin, monkeypatch.context() as patch:
        print("y\nn", file=keyboard, flush=True)
        patch.setattr(sys, "stdin", stdin)
        assert cli.run(["compress", "CLAUDE.md"]) == cli.run(["compress", "CLAUDE.md", "--dry-run"]) == 0
    kept = "\ufeff# Shop\r\n\r\n@AGENTS.md\r\n\r\n## Work\r\n\r\nBe kind."
    assert repo.read("CLAUDE.md") == f"{kept} Run `ruff check`.\r\n"
    assert cli.run(["compress", "CLAUDE.md", "--yes"]) == 0
    assert repo.read("CLAUDE.md") == f"{kept}\r\n"
    assert [cli.run(["compress", "CLAUDE.md", "--restore"]) for _ in range(3)] == [0, 0, 1]
    assert repo.read("CLAUDE.md") == before


CHECKS = Enforcement(
    running={"lint": ["ruff"], "compile": ["mypy"], "test": ["pytest"], "coverage": ["coverage"]},
    least_coverage=80,
    scripts={"lint": "ruff check .", "test": "pytest && ./deploy"},
    blocking={"no print": "no-print"},
)


def without_enforced(text):
    document = Document(text)
    return cuts.applied(document, list(enforced.cuts(CHECKS, document)))


def test_a_sentence_goes_if_all_of_it_is_enforced():
    for before, after in {
        "A.\n\nAlways run `ruff check .` and mypy before committing.\n\nB.\n": "A.\n\nB.\n",
        "- A\n- All tests must pass\n- Never use `print`.\n- B\n": "- A\n- B\n",
        "- Run the linter. Run `npm run lint`. Be kind.\n": "- Be kind.\n",
        "Be kind.\nKeep 80% coverage.\nAsk first.\n": "Be kind.\nAsk first.\n",
        "Be kind. Run mypy. Run pytest.\n": "Be kind.\n",
        "Run mypy. Be kind. Run pytest.\n": "Be kind.\n",
    }.items():
        assert without_enforced(before) == after


def test_a_sentence_that_says_anything_else_stays():
    for text in (
        "Run ruff and update the changelog.",
        "Run the tests in Docker before committing.",
        "Run `pytest -m slow`.",
        "Run pyright.",
        "Run `npm test`.",
        "Run the formatter.",
        "Never run the tests.",
        "Keep 90% coverage.",
        "Never use print in views.",
        "Use print.",
        "Run mypy. If it is slow, ask.",
        "Run mypy. Paste the output in the pull request.",
        "Is the schema new? Run the tests.",
        "Run the tests.\n\n```sh\nmake test\n```",
        "1. Build.\n2. Run the tests.",
        "Never:\n\n- Run the tests.",
        "## Don't\n\n- Run the tests.",
        "> Run the tests.",
        "**Be kind. Run mypy.**",
    ):
        assert without_enforced(text) == text
