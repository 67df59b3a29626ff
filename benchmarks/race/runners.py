"""The hook runners, each set up at its fastest: the project's own tools, in parallel where it can."""

import json
import shutil
import sys
from collections.abc import Sequence

from race.clone import Clone
from race.timing import Contender

PEERS = ("pre-commit", "prek", "lefthook")


def contender(
    clone: Clone, runner: str, tools: Sequence[str], file: str | None, marks: Sequence[str], name: str = ""
) -> Contender:
    """Runs the tools on a file, or else as they stand. It fails, since it knows no base."""
    if not shutil.which(runner, path=clone.env["PATH"]):
        sys.exit(f"{runner} is not on PATH: pip install {runner}")
    name = name or runner
    settings = clone.root / f".git/{name}-{'file' if file else 'all'}.yml"  # JSON is YAML
    if runner == "lefthook":
        jobs = [{"run": f"{tool} {{files}}" if file else tool} for tool in tools]
        settings.write_text(json.dumps({"check": {"parallel": True, "jobs": jobs}}))
        scope = ["--file", file] if file else ["--all-files"]
        command = [runner, "run", "check", "--no-auto-install", "--no-tty", *scope]
        return Contender(name, [command], 1, marks, {"LEFTHOOK_CONFIG": str(settings)})
    shared = {"language": "system", "pass_filenames": bool(file), "require_serial": True}
    parallel = {"priority": 0} if runner == "prek" else {}
    hooks = [{"id": tool, "name": tool, "entry": tool, **shared, **parallel} for tool in tools]
    settings.write_text(json.dumps({"repos": [{"repo": "local", "hooks": hooks}]}))
    scope = ["--files", file] if file else ["--all-files"]
    return Contender(name, [[runner, "run", "--config", str(settings), *scope]], 1, marks)
