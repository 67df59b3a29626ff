import pytest

from narness import cli
from narness.brevity.compress import facts
from narness.brevity.compress.document import Document

LONG = """\
---
owner: shop
---
# How we work on this project

Before you start on anything at all, it is a good idea to read @docs/style.md and [the guide](https://example.com/a).
The settings can all be found in config/app.toml, and you can build the whole thing with `make build`.
You should run npm test often. A request is allowed to take 30 seconds, and it reads API_KEY.
It is a read/write guide, not a law, so say "no, not that" freely.

```sh
make db
make seed
```

You must never push to main; commit to a branch. Do not edit migrations unless asked.

## Don't

- Mock the database
"""
SHORT = """\
---
owner: shop
---
Read @docs/style.md and <https://example.com/a>. Settings: `config/app.toml`. Build: `make build`.
Run `npm test` often. A request may take 30\xa0seconds, and reads `API_KEY`.

```
make db
make seed
```

Never push to main; commit to a branch. Do\xa0not edit migrations unless asked. Never mock the database.
"""


def test_each_loss_is_named(tmp_path):
    assert facts.missing(Document(LONG), Document(SHORT), tmp_path) == []
    for old, new, kind in (
        ("owner: shop", "owner: me", "front matter"),
        ("@docs/style.md", "`@docs/style.md`", "import"),
        ("example.com/a", "example.com/ab", "link"),
        ("config/app.toml", "app.toml", "path"),
        ("`make build`", "<!-- `make build` -->", "code"),
        ("npm test", "npm testing", "command"),
        ("30\xa0seconds", "300 seconds", "number"),
        ("30\xa0seconds", "30 minutes", "number"),
        ("API_KEY", "KEY", "name"),
        ("make db\nmake seed", "make seed\nmake db", "code block"),
        ("Never push", "Push", "prohibition"),
        ("Never push to main", "Avoid pushing to main", "prohibition"),
        ("Never push to main", "Push to main, not to a fork", "prohibition"),
        ("Never push to main", "Never push tags to main", "prohibition"),
        ("Never push to main", "On Fridays, never push to main", "prohibition"),
        ("to main;", "to main unless late;", "prohibition"),
        ("push to main; commit to a branch", "commit to a branch; push to main", "prohibition"),
        (" unless asked", "", "prohibition"),
        ("Never mock", "Mock", "prohibition"),
    ):
        assert [
            each.kind for each in facts.missing(Document(LONG), Document(SHORT.replace(old, new)), tmp_path)
        ] == [kind], new


@pytest.mark.slow
def test_a_draft_is_written_only_if_it_lacks_nothing(repo, monkeypatch, capsys):
    before, after = ("\ufeff" + each.replace("\n", "\r\n") for each in (LONG, SHORT))
    repo.write({"CLAUDE.md": before.encode(), "good": SHORT, "bad": SHORT.replace("30", "3"), "long": LONG})
    monkeypatch.chdir(repo.root)
    tries = (["bad"], ["long"], ["absent"], ["good", "--dry-run"])
    assert [cli.run(["compress", "CLAUDE.md", "--from", *each]) for each in tries] == [1, 1, 1, 0]
    said = capsys.readouterr()
    assert "CLAUDE.md:8 number: 30 second" in said.out and "no shorter" in said.err
    assert repo.read("CLAUDE.md") == before
    assert cli.run(["compress", "CLAUDE.md", "--from", "good"]) == 0
    assert repo.read("CLAUDE.md") == after
    assert cli.run(["compress", "CLAUDE.md", "--restore"]) == 0
    assert repo.read("CLAUDE.md") == before
