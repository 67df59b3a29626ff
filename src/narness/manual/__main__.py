import json
import re
import sys
from pathlib import Path

from narness.gate import config_schema
from narness.gate.registry import registry
from narness.manual import commands, findings, keys, tools

TOOLS = "docs/reference/tools.md"


def generated(checkout: Path) -> dict[str, str]:
    """What each file should hold, by its path."""
    schema = config_schema.of(registry())
    written = (checkout / TOOLS).read_text("utf-8")
    return {
        "narness.schema.json": json.dumps(schema, indent=2) + "\n",
        "docs/reference/commands.md": commands.page(),
        "docs/reference/findings.md": findings.page(),
        "docs/reference/keys.md": keys.page(schema),
        TOOLS: re.sub(r"(?m)^\| Tool \|.*(\n\|.*)*", lambda _: tools.table(), written, count=1),
    }


if __name__ == "__main__":
    if not Path(TOOLS).exists():
        sys.exit("run this in the root of a checkout of narness")
    for path, text in generated(Path()).items():
        Path(path).write_text(text, "utf-8")
