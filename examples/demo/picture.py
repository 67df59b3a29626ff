"""Draws docs/demo.svg from a real run of the demo's mistake: python examples/demo/picture.py"""

import os
import pty
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from io import StringIO
from pathlib import Path

from rich.console import Console
from rich.text import Text

DEMO = Path(__file__).resolve().parent
COMMAND = ["narness", "check", "--fast"]
# rich's own template loads a font from the web.
TEMPLATE = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>.{unique_id}-matrix {{ font: {char_height}px monospace }} {styles}</style>
<defs>{lines}</defs>{chrome}
<g transform="translate({terminal_x}, {terminal_y})">
{backgrounds}<g class="{unique_id}-matrix">{matrix}</g></g>
</svg>
"""


def on_a_terminal(folder: Path) -> str:
    reader, writer = pty.openpty()
    env = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}", "HOME": str(folder.parent), "TERM": "xterm"}
    said = b""
    with subprocess.Popen(COMMAND, cwd=folder, env=env, stdin=subprocess.DEVNULL, stderr=writer):
        os.close(writer)
        with suppress(OSError):  # the end of a terminal's output
            while chunk := os.read(reader, 4096):
                said += chunk
    # The report follows the last erasure of the progress lines.
    return said.decode().rpartition("\x1b[?25h")[2].rpartition("\x1b[2K")[2].replace("\r", "").strip()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        shop = shutil.copytree(DEMO / "project", Path(scratch, "shop"))
        identity = ["-c", "user.name=demo", "-c", "user.email=demo@example.com"]
        for step in (
            ["init", "-q"],
            ["add", "-A"],
            ["commit", "-qm", "Open"],
            ["apply", DEMO / "mistake.patch"],
        ):
            subprocess.run(["git", *identity, *step], cwd=shop, check=True)
        report = on_a_terminal(shop)
    console = Console(record=True, width=92, file=StringIO())
    console.print(Text.from_ansi(f"$ {' '.join(COMMAND)}\n{report}"))
    console.save_svg(str(DEMO.parents[1] / "docs/demo.svg"), title="", code_format=TEMPLATE, unique_id="t")


if __name__ == "__main__":
    main()
