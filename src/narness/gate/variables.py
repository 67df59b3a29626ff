"""Which environment variables can change a result."""

import os
import re
from collections.abc import Iterable

from narness.model.project import Project
from narness.system import process

OF_THE_SHELL = ("_", "PWD", "OLDPWD", "SHLVL")
# What an agent's host, git, a hook runner or a terminal sets for itself. These differ between a stop and the
# commit after it.
OF_THE_CALLER = re.compile(
    r"CLAUDE|CODEX_|GEMINI_|CURSOR_|HERMES_|COPILOT_|OPENCODE|AGENT$|AI_AGENT$"
    r"|GIT_|GITHEAD_|PRE_COMMIT|PREK_|HUSKY|LEFTHOOK|NARNESS_"
    r"|SSH_|TERM_|TMUX|ITERM_|VSCODE_|WINDOWID$|COREPACK_ENABLE_AUTO_PIN$|NoDefaultCurrentDirectoryInExePath$"
)


def relevant(project: Project, *, for_tests: bool = False) -> list[tuple[str, str]]:
    """All but the caller's own. For tests, also those of the caller's that the project's code names."""
    variables = process.environment(project.environment())
    # git puts its own programs first on the PATH of a hook.
    folders = (each for each in os.get_exec_path(variables) if each != variables.get("GIT_EXEC_PATH"))
    variables["PATH"] = os.pathsep.join(dict.fromkeys(folders))
    ignored = set(filter(OF_THE_CALLER.match, variables))
    if for_tests and ignored:
        prefixes = {name: f"{name.partition('_')[0]}_" for name in ignored}  # code may build a name from one
        named = _named_in(project, {*prefixes, *prefixes.values()})
        ignored = {name for name, prefix in prefixes.items() if named.isdisjoint((name, prefix))}
    return sorted(pair for pair in variables.items() if pair[0] not in (*ignored, *OF_THE_SHELL))


def _named_in(project: Project, names: Iterable[str]) -> set[str]:
    command = [
        "git",
        "grep",
        "--no-index",
        "--exclude-standard",
        "--no-color",
        "--no-line-number",
        "--no-column",
    ]
    sources = [f"*{suffix}" for suffix in project.suffixes]
    patterns, env = "".join(f"{name}\n" for name in names).encode(), {"GIT_LITERAL_PATHSPECS": None}
    args = [*command, "-ohwF", "-f", "-", "--", *sources]
    return set(process.run(args, project.folder, stdin=patterns, env=env, ok=(0, 1)).stdout.split())
