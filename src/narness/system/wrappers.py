"""Programs that run another command."""

import re
from collections.abc import Container, Sequence

SHELLS = ("sh", "bash", "dash", "ksh", "zsh")
# Each with those of its options that take the next word as their value.
WRAPPERS = {
    "command": "",
    "cross-env": "",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "nice": "-n --adjustment",
    "nohup": "",
    "npx": "-p --package",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir",
    "time": "-f -o --format --output",
    "timeout": "-k -s --kill-after --signal",
    "xvfb-run": "-e -f -n -p -s -w --server-args",
    "xargs": "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs",
}
# These run a command in a project's environment, as in `uv run pytest`.
RUNNERS = ("conda", "hatch", "micromamba", "pdm", "pipenv", "pipx", "pixi", "poetry", "uv")
RUNNER_VALUED = (
    "-e -n -p --directory --environment --extra --from --group --name --only-group --package --prefix "
    "--project --python --spec --with"
)
WRAPPERS["uvx"] = RUNNER_VALUED


def split_options(words: Sequence[str], valued: Container[str]) -> tuple[Sequence[str], Sequence[str]]:
    """The leading options with their values, and the rest."""
    index = 0
    while index < len(words) and words[index].startswith("-"):
        index += 2 if words[index] in valued else 1
    return words[:index], words[index:]


def command(program: str, arguments: Sequence[str]) -> Sequence[str]:
    """The words of the command that the program runs, if it runs one."""
    if program in RUNNERS:
        _, rest = split_options(arguments, RUNNER_VALUED.split())
        return split_options(rest[1:], RUNNER_VALUED.split())[1] if "run" in rest[:1] else ()
    if program == "narness" and "trim" in arguments[:1] and "--" in arguments:
        return arguments[arguments.index("--") + 1 :]
    if program not in WRAPPERS:
        return ()
    options, rest = split_options(arguments, WRAPPERS[program].split())
    if program == "command" and {"-v", "-V"} & {*options}:  # it only looks the name up
        return ()
    return rest[1:] if program == "timeout" else rest


def script(program: str, arguments: Sequence[str], stdin: str) -> str:
    """The shell code that the program runs, if it runs any."""
    if program == "eval":
        return " ".join(arguments)
    if program not in SHELLS:
        return ""
    valued = [word for word in arguments if re.fullmatch(r"-[a-z]*[oO]", word)]  # as in `-euo pipefail`
    options, rest = split_options(arguments, valued)
    if not rest:
        return stdin
    return rest[0] if any(re.match(r"-[a-z]*c", option) for option in options) else ""
