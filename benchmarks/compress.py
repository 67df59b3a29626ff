"""What `narness compress --yes` saves on the instruction files of projects. It writes nothing to them.

    python benchmarks/compress.py PROJECT...

The files are those that agents load at every start. A project's are compressed in one dry run.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def compress(project: Path, *arguments: str) -> dict:
    """With an empty home, so that the person's own instruction files do not count."""
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "narness", "compress", "--format", "json", *arguments]
        environment = {**os.environ, "HOME": home, "XDG_STATE_HOME": home}
        return json.loads(subprocess.check_output(command, cwd=project, env=environment))


def results(project: Path) -> list[dict]:
    names = [each["path"] for each in compress(project, "--list")["files"]]
    said = compress(project, "--dry-run", "--yes", "--", *names) if names else {"files": []}
    return said.get("files", [said])


def score(projects: list[Path], *, show: bool) -> None:
    files = []
    for project in projects:
        for each in results(project):
            files.append(each)
            print(
                f"{each['before']:>7} ->{each['after']:>7}",
                f"{len(each['cuts']):>3} cuts ",
                project / each["path"],
            )
            for cut in each["cuts"] if show else ():
                print(f"    line {cut['line']}, {cut['why']}: {cut['text']!r}")
    before, after = (sum(each[key] for each in files) for key in ("before", "after"))
    kinds = [cut["kind"] for each in files for cut in each["cuts"]]
    print(
        f"{len(files)} files, {sum(each['after'] < each['before'] for each in files)} of them shorter: "
        f"{before:,} to {after:,} bytes, saving {1 - after / (before or 1):.2%}, "
        f"with {kinds.count('repeated')} repeated and {kinds.count('enforced')} enforced cuts"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="print each cut, so that it can be judged")
    args = parser.parse_args()
    score(args.projects, show=args.show)
