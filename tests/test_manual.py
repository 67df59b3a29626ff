"""The manual agrees with the code. An example of any other TOML file starts with `# NAME.toml`."""

import json
import re
import tomllib
from textwrap import dedent

import jsonschema
import pytest

from narness import cli
from narness.brevity.evals import snapshot
from narness.gate import config, config_schema
from narness.gate.registry import registry
from narness.manual.__main__ import generated
from narness.rules.model import Rule
from narness.system import configuration
from support import CHECKOUT

PAGES = {
    page: page.read_text("utf-8")
    for pattern in ("*.md", "docs/**/*.md", "benchmarks/*.md")
    for page in sorted(CHECKOUT.glob(pattern))
}
SCHEMA = json.loads((CHECKOUT / "narness.schema.json").read_bytes())
EXAMPLES = [
    pytest.param(dedent(text), id=f"{page.name}-{number}")
    for page, content in PAGES.items()
    for number, text in enumerate(re.findall(r"^ *```toml\n(.*?)^ *```", content, re.M | re.S), 1)
]


@pytest.mark.parametrize("text", EXAMPLES)
def test_the_example_loads(text, tmp_path):
    table = tomllib.loads(text)
    assert table
    if text.startswith("# .narness/rules/"):
        assert Rule.from_table(table).in_force
    elif text.startswith("# prompts.toml"):
        (tmp_path / "prompts.toml").write_text(text)
        assert snapshot.read_prompts(tmp_path / "prompts.toml")
    elif not re.match(r"# (?!narness|pyproject)\S+\.toml\b", text):
        is_shared = bool(table.keys() & {"tool", "project"})
        name = configuration.SHARED_FILE if is_shared else configuration.OWN_FILE
        assert config.load({name: text.encode()}.get, registry()).version == config.VERSION
        jsonschema.validate(table.get("tool", {}).get("narness", {}) if is_shared else table, SCHEMA)


@pytest.mark.slow
def test_what_is_made_from_the_code_is_current(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")  # which must make no difference
    for path, text in generated(CHECKOUT).items():
        assert (CHECKOUT / path).read_text("utf-8") == text, "run `python -m narness.manual`"


@pytest.mark.parametrize(
    "text",
    [
        "exclud = []",
        "version = 2",
        "[moments.edit]\ntest = 'slow'",
        "[checkpoints.coverage]\nchanged = '9'",
        "[[guards]]",
    ],
)
def test_the_schema_refuses_a_mistake(text):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(tomllib.loads(text), SCHEMA)


def test_every_key_has_a_meaning_and_every_meaning_a_key():
    tables = {name: table["properties"] for name, table in config_schema.tables(config_schema.of(registry()))}
    for name, keys in tables.items():
        for key, described in keys.items():
            assert config_schema.is_table(described) or "description" in described, (name, key)
    for name, told in config_schema.meanings().items():
        assert told.keys() - tables[name.replace("NAME", "format")].keys() == {"see"}, name


def test_every_link_leads_somewhere():
    def anchors(file):
        return {
            re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"(?m)^#+ (.*)", PAGES[file])
        }

    for page, content in PAGES.items():
        prose = re.sub(r"(?s)```.*?```", "", content)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = (page.parent / path).resolve() if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors(target), (page.name, path, anchor)


@pytest.mark.slow
def test_the_help_fits_one_screen_and_every_command_has_its_own(repo):
    lines = repo.narness("--help").stdout.splitlines()
    assert (len(lines) <= 24, max(map(len, lines)) <= 80, lines[3].split()[0]) == (True, True, "check")
    for name in cli.COMMANDS:
        assert repo.narness(name, "--help").stdout.startswith("usage: "), name
