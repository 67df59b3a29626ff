"""How much trimming keeps, of what matters and of all.

    python benchmarks/trimming.py FOLDER...

Each JSON file in a folder has `command`, `exit_code`, `output` and `must_keep`, a list of substrings.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def trimmed(case: dict) -> str:
    """With a state folder of its own, so that no case counts as a complaint about another."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["trim", "--command", case["command"], "--exit-code", str(case["exit_code"])]
        return subprocess.check_output(
            [sys.executable, "-m", "narness", *command],
            input=case["output"].encode(),
            cwd=folder,
            env={**os.environ, "XDG_STATE_HOME": folder},
        ).decode()


def score(folder: Path, *, unnamed: bool) -> None:
    totals = dict.fromkeys(("before", "after", "wanted", "kept", "lost when failing"), 0)
    for file in sorted(folder.glob("*.json")):
        case = json.loads(file.read_bytes())
        text = trimmed(case | {"command": ""} if unnamed else case)
        lost = [each for each in case["must_keep"] if each not in text]
        wanted = len(case["must_keep"])
        print(
            f"{file.stem:<28}{len(case['output']):>8} ->{len(text):>6}  {wanted - len(lost)}/{wanted}",
            *lost[:3],
        )
        figures = (
            len(case["output"]),
            len(text),
            wanted,
            wanted - len(lost),
            len(lost) * bool(case["exit_code"]),
        )
        for name, figure in zip(totals, figures, strict=True):
            totals[name] += figure
    print(
        f"{folder}: {totals['kept']} of {totals['wanted']} kept, {totals['lost when failing']} lost from "
        "failing "
        f"commands, in {totals['after'] / totals['before']:.1%} of the characters\n"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--unnamed", action="store_true", help="withhold the command, and so most filters")
    args = parser.parse_args()
    for each in args.folders:
        score(each, unnamed=args.unnamed)
