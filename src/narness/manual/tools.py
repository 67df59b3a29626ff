"""The manual's list of the catalogue."""

from narness.api import Tool
from narness.catalogue import declarations, load
from narness.manual import markdown

MOST_NAMES = 4


def table() -> str:
    head = ("Tool", "Checkpoint", "Files", "Signs that the project uses it, besides a call")
    return markdown.table(head, (_row(load(file)) for file in declarations()))


def _row(tool: Tool) -> tuple[str, ...]:
    command = tool.command
    globs = [each for each in command.paths if not each.startswith("!")]
    scripts = ["a shell's shebang"] if command.shebangs else []
    signs = [
        _listed([*command.settings]),
        f"a table in {_listed([*command.tables])}" if command.tables else "",
        f"the package {_listed([*command.packages])}" if command.packages else "",
        f"the hook {_listed([*command.hooks])}" if command.hooks else "",
    ]
    return (
        f"[{tool.tool}](../../src/narness/catalogue/{tool.language or 'any'}/{tool.tool}.toml)",
        tool.checkpoint + ("" if command.fast else ", in the full form"),
        ", ".join([_listed(globs), *scripts]) if globs else "all text",
        "; ".join(filter(None, signs)) or "none",
    )


def _listed(names: list[str]) -> str:
    shown = ", ".join(f"`{name}`" for name in names[:MOST_NAMES])
    return f"{shown} and the like" if len(names) > MOST_NAMES else shown
