"""Runs as each Python starts, so it imports next to nothing: a test may look at what is loaded.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def use_installed_bytecode() -> None:
    """narness's own folder for bytecode would have Python compile the standard library and pytest afresh."""
    machinery: Any = sys.modules["_frozen_importlib_external"]
    private, standard = machinery.cache_from_source, os.path.dirname(os.__file__) + "/"
    exists, suffix = os.path.exists, f".{sys.implementation.cache_tag}.pyc"

    def cache_from_source(path: Any, *args: Any, **options: Any) -> Any:
        if (
            isinstance(path, str)
            and not (args or options)
            and ("-packages/" in path or path.startswith(standard))
        ):
            folder, _, name = path.rpartition("/")
            if exists(installed := f"{folder}/__pycache__/{name[:-3]}{suffix}"):
                return installed
        return private(path, *args, **options)

    machinery.cache_from_source = cache_from_source


def run_hidden_sitecustomize() -> None:
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


relocation = __import__("narness_relocation") if "NARNESS_RELOCATION" in os.environ else None
sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
if relocation:
    relocation.relocate()
if os.environ.get("NARNESS_BYTECODE", "") == sys.pycache_prefix and not sys.flags.optimize:
    use_installed_bytecode()
run_hidden_sitecustomize()
