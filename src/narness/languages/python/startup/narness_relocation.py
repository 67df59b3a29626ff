"""Sends imports of any other checkout to the tree that is judged.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import json
import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, FileFinder, SourceFileLoader
from importlib.util import spec_from_file_location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from importlib.machinery import ModuleSpec
    from typing import Any

LOADERS: list[Any] = [(ExtensionFileLoader, EXTENSION_SUFFIXES), (SourceFileLoader, [".py"])]


class Relocation:
    def __init__(self, root: str, checkouts: list[str], main: str | None, metadata: list[str]) -> None:
        self.root = root + "/"
        self.checkouts = [each + "/" for each in checkouts]  # the innermost first
        self.main = main
        self.metadata = metadata
        prefixes = (os.path.realpath(prefix) + "/" for prefix in (sys.prefix, sys.base_prefix))
        self.installed = tuple(each for each in prefixes if self.checkout_of(each) not in (None, each))

    def checkout_of(self, real: str) -> str | None:
        return next(filter(real.startswith, self.checkouts), None)

    def moved(self, path: str) -> str:
        real = os.path.realpath(path) + "/" if os.path.isabs(path) else ""
        checkout = self.checkout_of(real)
        if (
            not checkout
            or checkout == self.root
            or real.startswith(self.installed)
            or "/site-packages/" in real
        ):
            return path
        return (self.root + real[len(checkout) :]).rstrip("/")

    def apply(self) -> None:
        sys.path[:] = [*map(self.moved, sys.path), *self.metadata]
        for name, module in list(sys.modules.items()):
            if name.startswith("__editable__"):
                self.redirect_setuptools(vars(module))
        finders: list[Any] = sys.meta_path
        for finder in finders:
            if hasattr(finder, "find_spec") and hasattr(finder, "__dict__"):
                finder.find_spec = RelocatedFindSpec(finder.find_spec, self)
        if self.main:
            finders.append(BuiltModules(self.root, self.main))

    def redirect_setuptools(self, hook: dict[str, Any]) -> None:
        """Its tables also place namespace packages, and modules that the work tree no longer has."""
        for name, path in hook.get("MAPPING", {}).items():
            hook["MAPPING"][name] = self.moved(path)
        for paths in hook.get("NAMESPACES", {}).values():
            paths[:] = map(self.moved, paths)


class RelocatedFindSpec:
    """A finder's `find_spec`, relocated. An object, not a function, which pytest would bind as its method."""

    def __init__(self, find: Callable[..., ModuleSpec | None], relocation: Relocation) -> None:
        self.find = find
        self.relocation = relocation

    def __call__(self, *args: Any, **options: Any) -> ModuleSpec | None:
        spec = self.find(*args, **options)
        if not (spec and spec.has_location and spec.origin):
            return spec
        origin = self.relocation.moved(spec.origin)
        if origin == spec.origin:
            return spec
        return spec_from_file_location(spec.name, origin) if os.path.exists(origin) else None


class BuiltModules:
    """Finds what was built in the main checkout and not in a linked work tree, such as `_version.py`."""

    def __init__(self, root: str, main: str) -> None:
        self.root = root
        self.main = main

    def find_spec(
        self, name: str, path: Iterable[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        for folder in (each + "/" for each in path or sys.path if isinstance(each, str)):
            if folder.startswith(self.root):
                finder = FileFinder(os.path.join(self.main, folder[len(self.root) :]), *LOADERS)
                spec = finder.find_spec(name)
                if spec and self.is_ignored(
                    spec.origin or os.path.join(finder.path, name.rpartition(".")[2])
                ):
                    if not spec.origin:  # a namespace package, whose modules are then looked for here too
                        spec.submodule_search_locations = [folder + name.rpartition(".")[2]]
                    return spec
        return None

    def is_ignored(self, file: str) -> bool:
        """Of a folder: whether it holds such a file."""
        import subprocess

        listing = ["git", "ls-files", "--others", "--ignored", "--exclude-standard", "--", file]
        return any(
            "__pycache__" not in os.fsdecode(line)
            for line in subprocess.run(listing, cwd=self.main, capture_output=True).stdout.splitlines()
        )


def relocate() -> None:
    Relocation(*json.loads(os.environ["NARNESS_RELOCATION"])).apply()
