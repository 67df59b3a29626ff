"""`[[require]]`: the programs and MCP servers that a project's work depends on."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from narness.doctor import settings, versions
from narness.doctor.diagnosis import Diagnosis, time_limit
from narness.model.config import Requirement
from narness.system import process
from narness.system.errors import Error
from narness.system.process import Supervisor


def examine(requirement: Requirement, root: Path, supervisor: Supervisor) -> Iterator[Diagnosis]:
    if requirement.mcp:
        yield _server(requirement.mcp, requirement.fix, root)
    elif requirement.command:
        yield _command(requirement.command, requirement, root, supervisor)


def _command(name: str, requirement: Requirement, root: Path, supervisor: Supervisor) -> Diagnosis:
    low, high = requirement.min, requirement.max
    wanted = " and ".join(filter(None, [low and f"at least {low}", high and f"at most {high}"]))

    def problem(rule: str, why: str, fix: str = "", version: str | None = None) -> Diagnosis:
        fix = fix or requirement.fix or f"install {name}{f', at a version of {wanted}' if wanted else ''}"
        return Diagnosis("problem", f"require {name}", rule, why, fix, version)

    if not (found := shutil.which(root / name if "/" in name else name)):
        return problem("command", f"{name} is not {'an executable file' if '/' in name else 'on PATH'}")
    program = os.path.abspath(found)
    if not wanted:
        return Diagnosis("ok", f"require {name}", "command", program)
    try:
        output = process.run([program, *requirement.version_args], root, supervisor=time_limit(supervisor))
        if not (version := versions.find(output.stdout.strip() or output.stderr)):
            raise output.failure("printed no version")
    except Error as error:
        asking = f"set `version-args` to the arguments with which {name} prints its version"
        return problem(
            "version", str(error), f"{asking}; if they are right, {requirement.fix or 'reinstall it'}"
        )
    if (low and versions.compare(version, low) < 0) or (high and versions.compare(version, high) > 0):
        return problem("version", f"{program} is {version}, and must be {wanted}", version=version)
    return Diagnosis("ok", f"require {name}", "version", f"{version}, {wanted}: {program}", version=version)


def _server(name: str, fix: str | None, root: Path) -> Diagnosis:
    where, unreadable = f"require {name}", []
    for file, keys in _declarations(root):
        try:
            server = settings.at(settings.read(file), *keys, name)
        except Error:
            unreadable.append(settings.shown(file, root))
            continue
        if isinstance(server, dict) and server.get("enabled") is not False:
            return Diagnosis("ok", where, "mcp", f"declared in {settings.shown(file, root)}")
    why = f"no agent's project or user settings declare the MCP server `{name}`"
    if unreadable:
        why += f" (could not read {', '.join(dict.fromkeys(unreadable))})"
    advice = f"declare it to your agent: for Claude Code, as `{name}` under `mcpServers` in .mcp.json"
    return Diagnosis("problem", where, "mcp", why, fix or advice)


def _declarations(root: Path) -> Iterator[tuple[Path, tuple[str, ...]]]:
    """Each file that may declare servers, with the keys that lead to them."""
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    yield root / ".mcp.json", ("mcpServers",)
    yield claude, ("projects", str(root), "mcpServers")
    yield claude, ("mcpServers",)
    for host, name, key in (
        ("codex", "config.toml", "mcp_servers"),
        ("gemini", "settings.json", "mcpServers"),
        ("cursor", "mcp.json", "mcpServers"),
    ):
        yield root / f".{host}" / name, (key,)
        yield settings.user_folder(host) / name, (key,)
