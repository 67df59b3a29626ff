import json
import os
import re

import pytest

from narness import __version__, skills
from narness.agents import hosts
from narness.gate import config
from narness.gate.registry import registry
from narness.setup import launcher, registration
from support import CHECKOUT

PLUGIN = CHECKOUT / "plugins/narness"


def test_the_plugin_is_what_init_writes():
    defaults = config.load(lambda path: None, registry())
    hooks = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]
    assert hooks == registration.of_plugin(hosts.named("claude"), defaults)
    assert (PLUGIN / "scripts/narness").read_text() == launcher.script(None, "${CLAUDE_PROJECT_DIR:-.}")
    assert os.access(PLUGIN / "scripts/narness", os.X_OK)
    assert json.loads((PLUGIN / ".claude-plugin/plugin.json").read_text())["version"] == __version__


def test_the_plugins_skills_are_copies_of_their_source():
    copies = {file.parent.name: file.read_text() for file in PLUGIN.glob("skills/*/SKILL.md")}
    assert copies == {name: skills.source(name) for name in skills.names()}


@pytest.mark.slow
def test_the_skills_example_works(repo):
    (example,) = re.findall(r"```toml\n(.*?)```", (PLUGIN / "skills/narness/SKILL.md").read_text(), re.DOTALL)
    repo.write({"narness.toml": example, "src/a.py": "print(1)\n"})
    assert repo.check("--only", "invariants").located == [("src/a.py", 1, "no-print")]
