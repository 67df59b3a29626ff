"""Every example of narness's configuration loads. An example of another file starts with `# NAME.toml`."""

import re
import tomllib
from textwrap import dedent

import pytest

from narness.gate import config
from narness.gate.registry import registry
from narness.system import configuration
from support import CHECKOUT

EXAMPLES = [
    pytest.param(dedent(text), id=f"{page.name}-{number}")
    for page in [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]
    for number, text in enumerate(
        re.findall(r"^ *```toml\n(.*?)^ *```", page.read_text("utf-8"), re.M | re.S), 1
    )
]


@pytest.mark.parametrize("text", EXAMPLES)
def test_the_example_loads(text):
    table = tomllib.loads(text)
    assert table
    named = re.match(r"# (\S+\.toml)\b", text)
    name = (
        named[1]
        if named
        else configuration.SHARED_FILE
        if table.keys() & {"tool", "project"}
        else configuration.OWN_FILE
    )
    assert config.load({name: text.encode()}.get, registry()).version == config.VERSION
