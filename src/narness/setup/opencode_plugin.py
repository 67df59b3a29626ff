"""The plugin that passes OpenCode's events to narness. It is a file of its own, so nothing is merged."""

import json
from collections.abc import Iterator
from importlib import resources
from pathlib import Path

from narness.agents.hosts.opencode import HOST
from narness.model.config import Config
from narness.setup import registration, stamp
from narness.setup.changes import GENERATED, Step, Write, read


def source(settings: Config, root: Path) -> str:
    lines = [
        f"  {json.dumps(event)}: {json.dumps({'seconds': seconds, **({'tools': tools} if tools else {})})},\n"
        for event, _, tools, seconds in registration.needs(HOST, settings, root)
    ]
    template = resources.files("narness.agents.hosts").joinpath("opencode.js").read_text()
    text = template.replace("const HOOKS = {};", f"const HOOKS = {{\n{''.join(lines)}}};")
    return GENERATED + stamp.stamped(f"*/\n{text}")  # the stamp stands in a comment


def is_untouched(text: str) -> bool:
    return stamp.is_untouched(text.partition("\n")[2])


def keep(root: Path, text: str | None) -> Iterator[Step]:
    """Bring the plugin to `text`, or delete it for None, unless it has become the person's."""
    before = read(root / HOST.settings)
    if before is not None and not is_untouched(before):
        yield f"{HOST.settings} is not as narness wrote it, so it stays as it is."
    elif (before and before.replace("\r\n", "\n")) != text:
        yield Write(root / HOST.settings, before, text)
