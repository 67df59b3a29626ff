"""The script through which every hook starts narness."""

from narness.setup.source import Source

PATH = ".narness/narness"

# No `exec`: a narness that cannot start would exit 126 or 127, on which some hosts block the agent.
SEARCH = """\
# Runs the project's narness, or from a linked work tree the main checkout's, or else the one on PATH.
main=
[ -f "$root/.git" ] && main=$(git -C "$root" rev-parse --path-format=absolute --git-common-dir)/..
for program in "$root/.venv/bin/narness" "$root/venv/bin/narness" \\
    ${{main:+"$main/.venv/bin/narness"}} ${{main:+"$main/venv/bin/narness"}} \\
    "${{VIRTUAL_ENV:-$root/.venv}}/bin/narness" narness; do
    command -v "$program" >/dev/null || continue
    "$program" "$@"
    code=$?
    case $code in
        0 | 1 | 2) exit $code ;;
        126 | 127) echo "$program cannot start." >&2 ;;
        *) echo "$program ended with code $code, so nothing was checked." >&2; exit 1 ;;
    esac
done
echo "narness is missing or broken, so nothing was checked. Install it: {install}" >&2
exit 1
"""


def search(source: Source | None) -> str:
    """Shell code that runs narness with the script's arguments, for the project in `$root`."""
    install = source.requirement if source else ". (in a clone of narness)"
    return SEARCH.format(install=f"pipx install --force {install}")


def script(source: Source | None, root: str = "${0%/*}/..") -> str:
    return f"#!/bin/sh\nroot={root}\n{search(source)}"
