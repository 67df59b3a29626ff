import random
import re

import pytest

from hook_support import answer, refusal
from narness.brevity.compress import rewrites, shortening
from narness.brevity.compress.document import Document
from support import mangled_text

KEPT = """\
---
description: Please utilize this
---
# Please utilize headings

Test not just the happy path. Run the steps in order to be safe, and set the prior to 1.
Call `a utilize b`, see docs/utilize/a.md, [utilize this](https://example.com/utilize) and "to utilize it".
Note that npm is slow. Ask the Utilize team.

    Please utilize indented code

```
Please utilize fenced code
```

| Please utilize | tables |
| --- | --- |

> Please utilize quotations

Never use the word utilize here.

"""
LONG = "- In order to ship v1.2 on 2026-01-02, utilize `make`.  \n  Please note that it is able to fail.\n"
SHORT = "- To ship v1.2 on 2026-01-02, use `make`.  \n  It can fail.\n"


@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.slow
def test_only_safe_prose_changes_and_a_restore_undoes_it(repo, mark, end):
    before, after = (mark + (KEPT + each).replace("\n", end) for each in (LONG, SHORT))
    repo.write({"CLAUDE.md": before.encode()})
    assert "+- To ship" in repo.narness("compress", "CLAUDE.md", "--dry-run").stdout
    refusal(repo, "compress", "CLAUDE.md", "--check")
    assert repo.read("CLAUDE.md") == before
    answer(repo, "compress", "CLAUDE.md")
    assert repo.read("CLAUDE.md") == after
    answer(repo, "compress", "CLAUDE.md", "--check")
    assert "compressing saved" in repo.narness("doctor").stderr

    repo.write({"CLAUDE.md": f"{after}Mine.\n".encode()})
    assert "was edited" in refusal(repo, "compress", "CLAUDE.md", "--restore")
    assert repo.read("CLAUDE.md").endswith("Mine.\n")
    answer(repo.write({"CLAUDE.md": after.encode()}), "compress", "CLAUDE.md", "--restore")
    assert repo.read("CLAUDE.md") == before


def test_the_validator_drops_just_the_rewrite_that_does_damage(monkeypatch):
    monkeypatch.setitem(rewrites.ANYWHERE, "utilize", "`use`")
    assert shortening.shortened(Document(KEPT + LONG)) == KEPT + SHORT.replace("use", "utilize")


def test_literals_and_qualifiers_survive_any_layout():
    chance = random.Random(0)
    for _ in range(150):
        before = mangled_text(LONG + "\n" + KEPT + LONG, chance)
        after = shortening.shortened(Document(before))
        fixed = r"(?m)^[ \t]+|^#+ .*|\d+|https?://\S+|`|\b(?:not|just|[Nn]ever)\b"
        assert re.findall(fixed, after) == re.findall(fixed, before)


@pytest.mark.slow
def test_the_list_and_the_larger_savings(repo):
    shared = "Prices are whole cents everywhere, and only the view turns them into decimals.\n"
    repo.commit(
        {
            "pyproject.toml": "[tool.ruff]\n",
            "a.py": "x = 1\n",
            "CLAUDE.md": f"See @docs/style.md\n\n{shared}\nBe kind. Run ruff check. Keep 90% coverage.\n",
            "docs/style.md": f"{shared}\nNever run ruff there. Run pyright. Run ruff, and ask.\n",
            ".claude/rules/scoped.md": "---\npaths: [a]\n---\nSome rule\n",
            "README.md": shared,
        }
    )
    listed = answer(repo, "compress", "--list")
    assert [each["path"] for each in listed["files"]] == ["CLAUDE.md", "docs/style.md"]
    assert [(each["path"], each["line"], each["why"]) for each in listed["advice"]] == [
        ("CLAUDE.md", 3, "docs/style.md:1 says the same"),
        ("docs/style.md", 1, "CLAUDE.md:3 says the same"),
        ("CLAUDE.md", 5, 'lint (ruff) checks "Run ruff check."'),
    ]
    assert "not a Markdown file" in refusal(repo, "compress", "a.py")
    assert "not UTF-8" in refusal(repo.write({"b.md": "é".encode("utf-16")}), "compress", "b.md")
