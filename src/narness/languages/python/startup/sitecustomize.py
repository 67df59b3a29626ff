"""Runs as each Python starts in a snapshot, and sends imports of the work tree to the snapshot.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import json
import os
import sys
from importlib.util import spec_from_file_location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from typing import Any


class Relocation:
    def __init__(self, home: str, snapshot: str, metadata: list[str]) -> None:
        self.metadata = metadata
        self.home = home + "/"
        self.snapshot = snapshot + "/"
        prefixes = (os.path.realpath(prefix) + "/" for prefix in (sys.prefix, sys.base_prefix))
        self.installed = tuple(each for each in prefixes if each.startswith(self.home) and each != self.home)

    def moved(self, path: str) -> str:
        real = os.path.realpath(path) + "/" if os.path.isabs(path) else ""
        if not real.startswith(self.home) or real.startswith(self.installed) or "/site-packages/" in real:
            return path
        return (self.snapshot + real[len(self.home) :]).rstrip("/")

    def apply(self) -> None:
        sys.path[:] = [*map(self.moved, sys.path), *self.metadata]
        for name, module in list(sys.modules.items()):
            if name.startswith("__editable__"):
                self.redirect_setuptools(vars(module))
        finders: list[Any] = sys.meta_path
        for finder in finders:
            if hasattr(finder, "find_spec") and hasattr(finder, "__dict__"):
                finder.find_spec = Detour(finder.find_spec, self)

    def redirect_setuptools(self, hook: dict[str, Any]) -> None:
        """Its tables also place namespace packages, and modules that the work tree no longer has."""
        for name, path in hook.get("MAPPING", {}).items():
            hook["MAPPING"][name] = self.moved(path)
        for paths in hook.get("NAMESPACES", {}).values():
            paths[:] = map(self.moved, paths)


class Detour:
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


def run_hidden_sitecustomize() -> None:
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
if "NARNESS_RELOCATION" in os.environ:
    Relocation(*json.loads(os.environ["NARNESS_RELOCATION"])).apply()
run_hidden_sitecustomize()
