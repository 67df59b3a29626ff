"""Makes the action's environment. It runs as a script, before narness is installed.

setup-python's interpreter finds its own library only at the path where GitHub's machines keep it. In a
container or on a self-hosted runner it needs LD_LIBRARY_PATH, which would also make the project's Python and
tools load from there. So the environment's `python` sets the variable, and puts it back once it has started.
"""

import shlex
import sys
import venv
from pathlib import Path

# With `-a`, `sys.executable` is this script, so the Pythons that narness starts get the library too.
LAUNCHER = """\
#!/usr/bin/env bash
export NARNESS_LIBRARY_PATH="${{LD_LIBRARY_PATH-}}"
export LD_LIBRARY_PATH={library}"${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}"
exec -a "$0" {python} "$@"
"""
RESTORER = """\
import os

if (before := os.environ.pop("NARNESS_LIBRARY_PATH", None)) is not None:
    os.environ["LD_LIBRARY_PATH"] = before
    if not before:
        del os.environ["LD_LIBRARY_PATH"]
"""


def create(folder: Path) -> None:
    venv.create(folder, clear=True, symlinks=True)
    if sys.platform != "linux":
        return
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "narness_library_path.py").write_text(RESTORER)
    (packages / "narness_library_path.pth").write_text("import narness_library_path\n")
    python = Path(sys.executable).resolve()
    launcher = folder / "bin/python"
    launcher.unlink()
    launcher.write_text(
        LAUNCHER.format(library=shlex.quote(f"{sys.base_prefix}/lib"), python=shlex.quote(str(python)))
    )
    launcher.chmod(0o755)


if __name__ == "__main__":
    create(Path(sys.argv[1]).absolute())
