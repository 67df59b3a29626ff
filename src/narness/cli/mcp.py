"""`narness mcp`: a few of the commands, as tools. None approves a rule, and none leaves the project."""

import os
from argparse import Namespace
from collections.abc import Callable
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any, Literal

from narness import __version__
from narness.brevity.evals import snapshot
from narness.cli import checking, compress, evals
from narness.cli.parser import Parser, extra
from narness.cli.rules import looking, proposing
from narness.gate import run
from narness.gate.request import Request, Scope
from narness.reports.json import to_data
from narness.system import places
from narness.system.errors import Error

Data = dict[str, Any]


class Tools:
    """An agent reads each docstring."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def check(
        self,
        paths: list[str] | None = None,
        moment: Literal["edit", "commit", "gate"] = "commit",
        only: list[str] | None = None,
        base: str | None = None,
    ) -> Data:
        """Run the gate on what differs from HEAD, or from `base`. Only the verdict `pass` is a pass."""
        scope = Scope(tuple(map(self._within, paths or ())), base=base or None)
        try:
            return to_data(run.check(Request(self._root, scope, moment, tuple(only or ()))))
        except Error as error:
            return to_data(checking.unchecked(error))

    def list_rules(self) -> Data:
        """The team's rules and proposals, and the person's memory."""
        return looking.listing(Namespace(root=self._root, status=None)).data

    def propose_rule(
        self,
        text: str,
        reason: str | None = None,
        applies_to: list[str] | None = None,
        language: str | None = None,
        pattern: str | None = None,
        regex: str | None = None,
        command: str | None = None,
        bad: str | None = None,
        good: str | None = None,
    ) -> Data:
        """Draft a team rule of at most 140 characters, for a person to confirm.

        To have it checked, give `bad` and `good` examples and one of: an ast-grep `pattern` with its
        `language`, a `regex`, or a shell `command` to deny.
        """
        check = dict(zip(proposing.CHECK_KEYS, (language, pattern, regex, command, bad, good), strict=True))
        wording = {"text": text, "reason": reason, "applies_to": applies_to, **check}
        return proposing.propose(Namespace(root=self._root, edit=None, retire=None, **wording)).data

    def compress(self, path: str, dry_run: bool = True) -> Data:
        """Shorten an instruction file's prose. Without `dry_run` it is rewritten, after a backup."""
        return compress.compress(self._root, self._within(path), write=not dry_run, confined=True).data

    def list_instruction_files(self) -> Data:
        """The project's files that agents load at every start, by size, and what could go from them."""
        return compress.listing(self._root, confined=True).data

    def measure_evals(self, path: str | None = None) -> Data:
        """Judge one snapshot of a skill's answers, or all, offline."""
        files = [path] if path else map(str, snapshot.in_project(self._root))
        return evals.measure(self._root, list(map(self._within, files))).data

    def _within(self, path: str) -> Path:
        if "\0" in path or not (file := (self._root / path).resolve()).is_relative_to(self._root):
            raise Error(f"{path} is outside the project")
        return file


def main(argv: list[str]) -> int:
    Parser(prog="narness mcp", description="Serve this project's tools over MCP, on stdio.").parse_args(argv)
    with extra("mcp"):
        from mcp.server import MCPServer
        from mcp.server.mcpserver.exceptions import ToolError

    def explained(tool: Callable[..., Data]) -> Callable[..., Data]:
        """The SDK hides the message of any other exception."""

        @wraps(tool)
        def call(**arguments: Any) -> Data:
            try:
                return tool(**arguments)
            except Error as error:
                raise ToolError(str(error)) from None

        return call

    class Server(MCPServer):
        async def call_tool(self, name: str, arguments: Data, context: Any = None) -> Any:
            """The SDK would drop an argument that it does not know, and the agent would never learn of it."""
            if name in tools and (unknown := arguments.keys() - signature(tools[name]).parameters.keys()):
                raise ToolError(f"{name} takes no `{min(unknown)}`")
            return await super().call_tool(name, arguments, context)

    project = Tools(Path(places.project_root(os.getcwd())))
    tools = {name: explained(getattr(project, name)) for name in vars(Tools) if not name.startswith("_")}
    server = Server("narness", version=__version__, log_level="WARNING")
    for tool in tools.values():
        server.tool()(tool)
    server.run("stdio")
    return 0
