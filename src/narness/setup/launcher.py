"""The script through which every hook starts narness."""

from narness.setup import source
from narness.setup.source import Source

PATH = source.RECORD
HEADING = "# The narness that this team uses. `narness init` changes it as [install] in narness.toml says.\n"

# husky runs this under `sh -e`. Before narness starts, nothing may read stdin or write to stdout.
# No `exec`: a narness that cannot start would exit 126 or 127, on which some hosts block the agent.
SEARCH = r"""source='' auto='' main='' broken=''
if [ -f "$root/.narness/narness" ]; then
    while read -r mark key value; do
        case "$mark $key" in
            "# source:") source=$value ;;
            "# auto:") auto=$value ;;
            "# required:") required=$value ;;
            root=*) break ;;
        esac
    done <"$root/.narness/narness"
fi
case $source in -* | *[!A-Za-z0-9_@%+=:,./~#\&-]*) source='' ;; esac

# Only a commit or a push goes ahead unchecked. git sets GIT_EXEC_PATH for its hooks.
unchecked=1
case "$required:${GIT_EXEC_PATH:+git}:$*" in
    :git:pre-commit\ * | :git:pre-push\ * | :git:commit-msg\ * | :git:lefthook) unchecked=0 ;;
    ":git:check --moment commit --staged") unchecked=0 ;;
esac

case $(uname -s 2>/dev/null) in MINGW* | MSYS* | CYGWIN* | Windows*)
    echo "narness needs WSL on Windows, so nothing was checked." >&2
    exit $unchecked ;;
esac

have() { command -v "$1" >/dev/null; }

# Ends this script if the program starts.
try() {
    have "$1" || return 0
    code=0
    "$@" || code=$?
    case $code in
        0 | 1 | 2) exit $code ;;
        126 | 127) echo "$1 cannot start." >&2; broken=true ;;
        *) echo "$1 ended with code $code, so nothing was checked." >&2; exit 1 ;;
    esac
}

# Installs the team's version in a folder of its own. An agent's hooks come often, so they try less often.
fetch() (
    case $NARNESS_AUTO_INSTALL in 0 | off | false | no) exit 0 ;; esac
    have uv || have pipx || exit 0
    case $source in ./*) from=$(cd "$root" && pwd)/${source#./} ;; *) from=$source ;; esac
    mkdir -p "$copy" && cd "$copy" || exit 0
    if [ "$1" = hook ] && [ -n "$(find log -mmin -10 2>/dev/null)" ]; then
        echo "The team's narness is not installed yet: see $copy/log" >&2
        exit 0
    fi
    echo "Installing the team's narness from $source" >&2
    # These would turn the installer's git on the project's own repository.
    unset GIT_DIR GIT_COMMON_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY
    export GIT_TERMINAL_PROMPT=0
    if have uv; then
        UV_TOOL_DIR=$copy/uv UV_TOOL_BIN_DIR=$copy/bin uv tool install --force --python '>=3.11' "$from"
    else
        PIPX_HOME=$copy/pipx PIPX_BIN_DIR=$copy/bin pipx install --force "$from"
    fi </dev/null >log 2>&1 || echo "The team's narness could not be installed: see $copy/log" >&2
)

# The project's own comes first, and in a linked work tree then the main checkout's.
if [ -f "$root/.git" ]; then
    main=$(git -C "$root" rev-parse --path-format=absolute --git-common-dir)/.. || main=''
fi
for folder in "$root" ${main:+"$main"}; do
    try "$folder/.venv/bin/narness" "$@"
    try "$folder/venv/bin/narness" "$@"
done
if [ "$auto" = true ] && [ -n "$source" ]; then
    name=$({ echo "$source"; case $source in ./*) cat "$root/$source" ;; esac; } | git hash-object --stdin)
    copy=${XDG_DATA_HOME:-$HOME/.local/share}/narness/versions/$name
    try "$copy/bin/narness" "$@"
    fetch "$1"
    try "$copy/bin/narness" "$@"
fi
[ -z "$VIRTUAL_ENV" ] || try "$VIRTUAL_ENV/bin/narness" "$@"
try narness "$@"
# Where uv and pipx put programs, which may not be on PATH yet.
for folder in "$UV_TOOL_BIN_DIR" "$PIPX_BIN_DIR" "$XDG_BIN_HOME" \
    "${XDG_DATA_HOME:+$XDG_DATA_HOME/../bin}" "$HOME/.local/bin"; do
    [ -z "$folder" ] || try "$folder/narness" "$@"
done

case $source in ./*) place=" in the project's top folder" ;; *) place='' ;; esac
if [ -z "$source" ]; then
    advice="The project does not say where to get it: ask whoever set it up."
elif have uv; then
    advice="To get the team's version, run$place: uv tool install --force --python '>=3.11' '$source'"
elif have pipx; then
    advice="To get the team's version, run$place: pipx install --force '$source'"
else
    advice="To get the team's version, install pipx, and run$place: pipx install --force '$source'"
fi
if [ -n "$broken" ]; then
    echo "narness is broken, so nothing was checked. $advice" >&2
    exit 1
fi
echo "narness is not installed, so nothing was checked. $advice" >&2
exit $unchecked
"""


def search(*, required: bool = False) -> str:
    """Shell code that runs narness with the script's arguments, for the project in `$root`.

    With `required`, a commit or a push fails without narness, whatever the project's record says.
    """
    return f"required={'true' if required else repr('')}\n{SEARCH}"


def script(team: Source | None, root: str = "${0%/*}/..") -> str:
    record = "" if team is None else HEADING + team.as_record()
    return f"#!/bin/sh\n{record}root={root}\n{search()}"
