"""A project in dmypy's engine, kept up to date. It runs in mypy's own interpreter.

The engine rechecks single functions, which loses unused-ignore and undefined-name errors. So here it only
tells which modules an edit reaches, and every message comes from a check of a whole module.
The `dmypy` command has no way to ask for that.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from mypy import build
from mypy.errors import CompileError
from mypy.fscache import FileSystemCache
from mypy.lookup import lookup_fully_qualified
from mypy.main import process_options
from mypy.modulefinder import SearchPaths, compute_search_paths
from mypy.nodes import Var
from mypy.server.update import FineGrainedBuildManager
from mypy.util import module_prefix

if TYPE_CHECKING:
    from . import mypy_limits as limits
else:
    import mypy_limits as limits

FILE = re.compile(r"(.+?\.pyi?):")  # with which a message starts
MOST_PENDING = 30  # modules, beyond which starting over is faster
MOST_CHECKS = 8  # of one module in one update


class Stale(Exception):
    """Only a new build gives mypy's answer."""


class Program:
    def __init__(self, arguments: list[str], shadows: dict[str, str]) -> None:
        self.arguments, self.shadows = arguments, shadows
        self.disk = FileSystemCache()
        sources, options = process_options(arguments, fscache=self.disk)
        options.incremental = options.fine_grained_incremental = options.raise_exceptions = True
        options.cache_dir = os.devnull
        options.shadow_file = [list(pair) for pair in shadows.items()]
        self.roots = {source.module: source.path for source in sources}
        lines: list[str] = []

        def keep(*given: Any) -> None:
            lines.extend(given[-2])  # later versions put the file's name first

        try:
            result = build.build(sources, options, flush_errors=keep, fscache=self.disk)
        except CompileError as error:
            raise CompileError(lines) from error
        limits.refuse_messages(lines)
        self.first_messages, self.messages = lines, _by_file(lines)
        self.may_invent_errors = False
        self.engine = FineGrainedBuildManager(result)
        self.manager, self.graph = result.manager, result.graph
        self.edited: dict[str, str] = {}  # the modules that have yet to be read again, and their paths
        self.reached: set[str] = set()  # the modules whose messages are out of date
        self.layout: dict[str, set[str]] = {}
        self._note_layout()

    def files(self) -> list[str]:
        typeshed = os.path.join(self.manager.data_dir, "typeshed")
        return [
            state.abspath for state in self.graph.values() if state.abspath and typeshed not in state.abspath
        ]

    def update(self, arguments: list[str], shadows: dict[str, str], suspects: Iterable[str]) -> None:
        self.disk.flush()
        self.manager.find_module_cache.clear()
        added = self._added(arguments)
        suspects = {*suspects, *map(os.path.abspath, (*shadows, *self.shadows))}
        self.shadows = self.manager.shadow_map = shadows
        self.manager.shadow_equivalence_map.clear()
        for module, state in self.graph.items():
            if state.abspath in suspects and not os.path.isdir(state.xpath):
                if not os.path.exists(state.xpath):
                    raise Stale
                if (
                    self.disk.hash_digest(self.manager.maybe_swap_for_shadow_path(state.xpath))
                    != state.source_hash
                ):
                    self.edited[module] = state.xpath
        self.edited.update(added)
        self._check_edited()
        # The engine leaves a submodule in its package after the last import of it has gone.
        if any("." in module for module in self.graph.keys() - self._imported(self.roots)):
            raise Stale
        self._note_layout()

    def report(self, wanted: list[str] | None) -> list[str]:
        paths = {module: self.graph[module].abspath or "" for module in sorted(self._imported(self.roots))}
        asked = set(self.files() if wanted is None else wanted)
        paths = {module: path for module, path in paths.items() if path in asked}
        for _ in range(MOST_CHECKS):
            if not (due := sorted(self.reached & paths.keys())):
                return [line for path in paths.values() for line in self.messages[path]]
            self.edited = {module: self.graph[module].xpath for module in due}
            self._check_edited()
        raise Stale

    def _check_edited(self) -> None:
        for _ in range(MOST_CHECKS * (len(self.edited) + MOST_PENDING)):
            if not self.edited:
                return
            if len(self.edited) > MOST_PENDING:
                raise Stale
            self._check(*next(iter(self.edited.items())))
        raise Stale

    def _check(self, module: str, path: str) -> None:
        engine, errors = self.engine, self.manager.errors
        engine.previous_targets_with_errors, engine.triggered = set(), []
        engine.processed_targets, engine.updated_modules = [], []
        engine.flush_cache()  # a syntax tree can be analysed only once
        is_new = module in self.roots and module not in self.graph
        remaining, (checked, _), blockers = engine.update_module(
            module, path, False, module not in self.roots
        )
        if blockers is not None:
            if checked != module or remaining:
                raise Stale
            raise CompileError(blockers)
        del self.edited[module]
        self.edited.update(remaining)
        if not engine.processed_targets or checked not in self.graph:
            return  # a part of the standard library, which is loaded with its importer
        self.edited.pop(checked, None)
        state = self.graph[checked]
        if not self.graph.keys() >= {*state.dependencies, *(state.ancestors or ())}:
            raise Stale  # the engine loads modules one by one, which fails for a new import cycle
        if any(map(self._is_inferred, engine.triggered)) and checked in self._imported(state.dependencies):
            raise Stale  # in an import cycle, mypy's order of checking decides what it can infer
        if limits.VERSION <= (1, 17):  # later engines do this themselves
            state.generate_unused_ignore_notes()
            state.generate_ignore_without_code_notes()
        self.may_invent_errors = self.may_invent_errors or limits.may_invent_errors(self._source(checked))
        file = state.abspath or ""
        self.messages[file] = _by_file(errors.new_messages())[file]
        self.reached.discard(checked)
        reached = {module_prefix(self.graph, target) or "" for target in engine.processed_targets[1:]}
        if is_new and checked == module and reached - {module}:
            raise Stale
        self.reached |= reached
        self.edited.update(
            (name, self.graph[name].xpath) for name in sorted(reached) if self._is_fragile(name)
        )
        if engine.triggered:  # the engine records no dependency on some names that it failed to find
            self.reached |= {
                name
                for name, other in self.graph.items()
                if self.messages.get(other.abspath or "") and other.dependencies_set & {checked, *reached}
            }

    def _is_fragile(self, module: str) -> bool:
        """Whether checking a part of it may have spoiled its types, which a check of the whole restores."""
        state = self.graph.get(module)
        if not state or state.options.local_partial_types:
            return False
        return limits.has_partial_types(self._source(module))

    def _source(self, module: str) -> bytes:
        path = self.manager.maybe_swap_for_shadow_path(self.graph[module].xpath)
        return b"" if os.path.isdir(path) else self.disk.read(path)

    def _is_inferred(self, trigger: str) -> bool:
        symbol = lookup_fully_qualified(trigger.strip("<>"), self.manager.modules)
        return symbol is not None and isinstance(symbol.node, Var) and symbol.node.is_inferred

    def _added(self, arguments: list[str]) -> dict[str, str]:
        """New modules that nothing was looking for. Any other change of layout may redirect imports."""
        layout = {folder: _listing(folder, self.disk) for folder in self.layout}
        if layout == self.layout and arguments == self.arguments:
            return {}
        sources, _ = process_options(arguments, fscache=self.disk)
        roots = {source.module: source.path for source in sources}
        added = {module: path for module, path in roots.items() if path and module not in self.roots}
        moved = {
            os.path.join(folder, name) for folder in layout for name in layout[folder] ^ self.layout[folder]
        }
        known = {name for state in self.graph.values() for name in (state.id, *state.suppressed)}
        search_paths = compute_search_paths(sources, self.manager.options, self.manager.data_dir)
        if (
            len(roots) != len(sources)
            or roots != {**self.roots, **added}
            or moved != set(map(os.path.abspath, added.values()))
            or not known.isdisjoint(added)
            or any("__init__." in path for path in moved)
            or _folders(search_paths) != _folders(self.manager.search_paths)
        ):
            raise Stale
        self.arguments, self.roots, self.layout = arguments, roots, layout
        self.manager.source_set = build.BuildSourceSet(sources)
        return added

    def _imported(self, starts: Iterable[str]) -> set[str]:
        found: set[str] = set()
        fresh = set(starts)
        while fresh := (fresh & self.graph.keys()) - found:
            found |= fresh
            states = [self.graph[module] for module in fresh]
            fresh = {name for state in states for name in (*state.dependencies, *(state.ancestors or ()))}
        return found

    def _note_layout(self) -> None:
        """List each folder in which mypy has looked. A change among installed packages ends this process."""
        paths = self.manager.search_paths
        tops = (".", *paths.python_path, *paths.mypy_path, *paths.package_path)
        searched = tuple(f"{os.path.abspath(top)}/" for top in tops)
        caches = ("stat_or_none_cache", "stat_cache", "stat_error_cache")  # the last two in early versions
        unlisted = {os.path.dirname(path) or "." for name in caches for path in getattr(self.disk, name, ())}
        for name in [*self.disk.listdir_cache, *unlisted]:
            folder = os.path.abspath(name)
            if (
                folder not in self.layout
                and f"{folder}/".startswith(searched)
                and "site-packages" not in folder
            ):
                self.layout[folder] = _listing(name, self.disk)


def _listing(folder: str, disk: FileSystemCache) -> set[str]:
    """The entries that can bear on an import, as mypy saw them."""
    with suppress(OSError):
        return {
            name
            for name in disk.listdir(folder)
            if name.endswith((".py", ".pyi", "py.typed"))
            or ("." not in name and name != "__pycache__" and os.path.isdir(os.path.join(folder, name)))
        }
    return set()


def _folders(paths: SearchPaths) -> list[tuple[str, ...]]:
    return [paths.python_path, paths.mypy_path, paths.package_path, paths.typeshed_path]


def _by_file(lines: Iterable[str]) -> dict[str, list[str]]:
    """Messages by the absolute path of their file."""
    found: dict[str, list[str]] = defaultdict(list)
    for line in lines:
        if file := FILE.match(line):
            found[os.path.abspath(file[1])].append(line)
    return found
