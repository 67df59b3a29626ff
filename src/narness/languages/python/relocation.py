"""Making code that runs in a snapshot import the snapshot, though its environment points at the work tree."""

import json
import os
from pathlib import Path

from narness.languages.python.installation import Installation
from narness.model.tree import Tree

STARTUP = Path(__file__).with_name("startup")


def relocation(tree: Tree, python: Installation) -> dict[str, str]:
    """PYTHONPATH serves tools that only read the environment; `startup/sitecustomize.py` does the rest."""

    def is_checked_out(entry: Path) -> bool:
        return entry.is_relative_to(tree.home) and not any(map(entry.is_relative_to, python.package_folders))

    def moved(entry: Path) -> Path:
        return tree.root / entry.relative_to(tree.home) if is_checked_out(entry) else entry

    given = [Path(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    editable = [
        (folder / line).resolve()
        for folder in python.package_folders
        for file in sorted(folder.glob("*.pth"))
        for line in os.fsdecode(file.read_bytes()).splitlines()
        if line.startswith(("/", "."))
    ]
    # `setup.py develop` keeps a package's metadata beside its source, in a folder that no snapshot has.
    links = (file for folder in python.package_folders for file in sorted(folder.glob("*.egg-link")))
    metadata = [os.fsdecode(link.read_bytes()).partition("\n")[0] for link in links]
    entries = [STARTUP, *map(moved, [*given, *filter(is_checked_out, editable)])]
    return {
        "PYTHONPATH": os.pathsep.join(map(str, entries)),
        "NARNESS_RELOCATION": json.dumps([str(tree.home), str(tree.root), metadata]),
    }
