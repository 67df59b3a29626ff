"""The manual's list of the catalogue."""

from narness.api import Tool
from narness.catalogue import declarations, load
from narness.manual import markdown

MOST_NAMES = 4


def table() -> str:
    return markdown.table(("Tool", "Checkpoint", "Files"), (_row(load(file)) for file in declarations()))


def _row(tool: Tool) -> tuple[str, ...]:
    command = tool.command
    globs = [each for each in command.paths if not each.startswith("!")]
    scripts = ["a shell's shebang"] if command.shebangs else []
    return (
        f"[{tool.tool}](../../src/narness/catalogue/{tool.language or 'any'}/{tool.tool}.toml)",
        tool.checkpoint + ("" if command.fast else ", in the full form"),
        ", ".join([_listed(globs), *scripts]) if globs else "all text",
    )


def _listed(names: list[str]) -> str:
    shown = ", ".join(f"`{name}`" for name in names[:MOST_NAMES])
    return f"{shown} and the like" if len(names) > MOST_NAMES else shown
