"""The manual's list of the catalogue. `python -m` on this module prints it."""

from narness.api import Tool
from narness.catalogue import declarations, load

MOST_NAMES = 4


def table() -> str:
    head = [("Tool", "Checkpoint", "Files", "Asked for by a call, or by"), ("---",) * 4]
    rows = [*head, *(_row(load(file)) for file in declarations())]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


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
        f"[{tool.tool}](../src/narness/catalogue/{tool.language or 'any'}/{tool.tool}.toml)",
        tool.checkpoint + ("" if command.fast else ", in the full form"),
        ", ".join([_listed(globs), *scripts]) if globs else "all text",
        "; ".join(filter(None, signs)) or "nothing else",
    )


def _listed(names: list[str]) -> str:
    shown = ", ".join(f"`{name}`" for name in names[:MOST_NAMES])
    return f"{shown} and the like" if len(names) > MOST_NAMES else shown


if __name__ == "__main__":
    print(table(), end="")
