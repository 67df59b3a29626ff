"""Making code import the tree that is judged, though its environment points at another checkout."""

import json
import os
from pathlib import Path

from narness.api import Tree
from narness.languages.python.installation import Installation

STARTUP = Path(__file__).with_name("startup")


class Relocation:
    def __init__(self, tree: Tree, python: Installation) -> None:
        self._tree = tree
        self._python = python
        self._given = [Path(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]

    def variables(self) -> dict[str, str]:
        """PYTHONPATH serves tools that only read it; `startup/narness_relocation.py` does the rest."""
        tree = self._tree
        if not (tree.is_snapshot or tree.main or (tree.checkouts[1:] and self._leads_to_another_checkout())):
            return {}
        # `setup.py develop` keeps a package's metadata beside its source, in a folder that git ignores.
        links = (
            file for folder in self._python.package_folders for file in sorted(folder.glob("*.egg-link"))
        )
        metadata = [os.fsdecode(link.read_bytes()).partition("\n")[0] for link in links]
        request = [str(tree.root), list(map(str, tree.checkouts)), tree.main and str(tree.main), metadata]
        return {
            "PYTHONPATH": os.pathsep.join(map(str, [STARTUP, *self._search_path(tree.root)])),
            "NARNESS_RELOCATION": json.dumps(request),
        }

    def by_hand(self) -> str | None:
        """The PYTHONPATH with which a person's own command imports their work tree, if it needs one."""
        if not self._leads_to_another_checkout():
            return None
        home = self._tree.home
        # Some editable installs add no folder, or one of links that only the main checkout has.
        projects = [
            self._moved(each, home) for each in self._python.editable_projects if self._checkout_of(each)
        ]
        folders = [each for each in self._search_path(home) if each.exists()]
        for project in (each for each in projects if not any(f.is_relative_to(each) for f in folders)):
            folders.append(project / "src" if (project / "src").is_dir() else project)
        return os.pathsep.join(map(str, folders)) or None

    def outside_sources(self) -> list[Path]:
        """What can be imported from beyond both the repository and the installed packages."""
        folders = [*filter(Path.is_absolute, self._given), *self._python.added_folders]
        projects = (each for each in self._python.editable_projects if each not in folders)
        found = [*folders, *(each for each in projects if not any(each in f.parents for f in folders))]
        return [each for each in found if not (self._checkout_of(each) or self._is_installed(each))]

    def _search_path(self, root: Path) -> list[Path]:
        entries = [*self._given, *filter(self._checkout_of, self._python.added_folders)]
        return [self._moved(entry, root) for entry in entries]

    def _moved(self, entry: Path, root: Path) -> Path:
        checkout = self._checkout_of(entry)
        return root / entry.resolve().relative_to(checkout) if checkout else entry

    def _leads_to_another_checkout(self) -> bool:
        entries = [*self._given, *self._python.added_folders, *self._python.editable_projects]
        return any(self._checkout_of(entry) not in (None, self._tree.home) for entry in entries)

    def _checkout_of(self, entry: Path) -> Path | None:
        if not entry.is_absolute() or self._is_installed(entry):
            return None
        return next(filter(entry.resolve().is_relative_to, self._tree.checkouts), None)

    def _is_installed(self, entry: Path) -> bool:
        return any(map(entry.is_relative_to, self._python.package_folders))
