"""Records which functions and files each test, fixture and import uses. `toolkit.records` says what a use is.

It runs in the project's interpreter, which may be as old as 3.8 and has no narness.
"""

from __future__ import annotations

import builtins
import json
import marshal
import os
import sys
import weakref
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import source_hash
from os import getcwd, waitid
from os.path import normpath
from types import CodeType, ModuleType
from typing import Any, Sequence  # noqa: UP035

from narness_cases import REQUEST
from narness_probes import USES, probed

ASKED = REQUEST["record"]
ANYTHING = "?"
STARTS = frozenset(
    {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "os.forkpty"}
)
EVENTS = frozenset({"open", "exec", "socket.connect", *STARTS})
OF_A_CONTEXT = ("ContextVar", "LocalProxy")  # what these hold ends with a request or a task
ANY_CHILD = (os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)

Names = Sequence[str]


class Scope:
    """What is used while it lives is added to a set."""

    def __init__(self, uses: Uses, among: dict[int, set[str]], into: set[str]) -> None:
        self.uses, self.among, self.key = uses, among, id(self)
        uses.flush()
        among[self.key] = into

    def end(self) -> None:
        self.uses.flush()
        self.among.pop(self.key, None)

    __del__ = end


class Uses:
    def __init__(self) -> None:
        self.seen: set[str] = set()  # the probes add to it
        self.followed: set[str] = set()
        self.tests: dict[str, set[str]] = {}
        self.imports: dict[str, set[str]] = defaultdict(set)
        self.fixtures: dict[str, set[str]] = defaultdict(set)
        self.stores: dict[str, set[str]] = defaultdict(set)
        self.names: dict[str, set[str]] = defaultdict(set)
        self.lasting: set[str] = set()  # the stores that can outlive a test
        self.owners: dict[int, set[str]] = {}
        self.storers: dict[int, set[str]] = {}
        self.holders: weakref.WeakValueDictionary[tuple[str, int], Any] = weakref.WeakValueDictionary()
        self.earlier_holders = self.holders.copy()
        self.running: CodeType | None = None  # the module that was last started with probes
        self.if_unprobed: dict[str, Callable[[], object]] = {}  # what to call before such a file runs
        self.is_loading = self.is_testing = False

    def flush(self) -> None:
        if self.seen:
            seen, self.seen = self.seen, set()
            for uses in [*self.owners.values()] or [self.imports[""]]:
                uses |= seen
            for uses in [*self.storers.values()]:
                uses |= seen

    def owning(self, into: set[str]) -> Scope:
        return Scope(self, self.owners, into)

    def storing(self, use: str, holder: Any, names: Names, attributes: Names, roots: Names) -> Scope | None:
        """What an object stores matters to other tests only if they meet the same object."""
        if use not in self.lasting:
            variables = sys._getframe(1).f_globals
            if roots and all(type(variables.get(root)).__name__ in OF_A_CONTEXT for root in roots):
                return None
            key = (use, id(holder))
            shared = (vars(kind).get(name) for kind in type(holder).__mro__ for name in attributes)
            try:
                self.holders[key] = holder
            except TypeError:  # no holder, or one that cannot be watched
                self.lasting.add(use)
            if key in self.earlier_holders or any(isinstance(each, (dict, list, set)) for each in shared):
                self.lasting.add(use)
        if names:
            self.names[use].update(names)
        return Scope(self, self.storers, self.stores[use])

    def end_test(self, scope: Scope) -> None:
        with suppress(OSError):
            waitid(*ANY_CHILD)  # raises unless there is one, which may be working for the test
            self.seen.add(ANYTHING)
        scope.end()
        self.earlier_holders.update(self.holders)
        self.holders.clear()

    def note(self, event: str, args: tuple[Any, ...]) -> None:
        if event not in EVENTS or self.is_loading:
            return
        with suppress(Exception):  # it would be raised in the test
            if event == "exec":
                path = path_of(args[0].co_filename)
                if path and args[0] is not self.running:
                    self.seen.add(path)
                    self.if_unprobed.get(ASKED["root"] + path, bool)()
            elif event == "open":
                path = None if args[2] & os.O_WRONLY else path_of(os.fsdecode(args[0]))
                if path and (self.owners or not path.endswith(".py")):  # a runner reads source for its report
                    self.seen.add(path)
            elif (
                self.is_testing or "fork" in event or (event in STARTS and "python" in repr(args[:2]).lower())
            ):
                self.seen.add(ANYTHING)

    def compiled(self, file: str, path: str) -> CodeType | None:
        changed = ASKED["changed"].get(path)
        self.is_loading = True
        try:
            with open(file, "rb") as stream:
                source = stream.read()
            key = source_hash(source + repr((changed, ASKED["version"], sys.flags.optimize)).encode())
            kept = f"{ASKED['cache']}/{source_hash(os.fsencode(file)).hex()}"
            with suppress(OSError, EOFError, ValueError), open(kept, "rb") as stream:
                if stream.read(len(key)) == key:
                    code: CodeType = marshal.load(stream)
                    return code
            code = probed(source, file, path, changed)
            with suppress(OSError), open(kept, "wb") as out:
                out.write(key + marshal.dumps(code))
            return code
        except Exception:  # the plain import will say what is wrong, if anything is
            return None
        finally:
            self.is_loading = False

    def finish(self) -> None:
        self.flush()
        numbers: dict[str, int] = {}
        stores = {use: self.stores[use] for use in list(self.lasting)}
        tables = {"tests": self.tests, "imports": self.imports, "stores": stores, "names": self.names}
        report: dict[str, Any] = {
            name: {
                key: [numbers.setdefault(use, len(numbers)) for use in list(uses)]
                for key, uses in list(table.items())
            }
            for name, table in tables.items()
        }
        with open(f"{ASKED['folder']}/uses-{os.getpid()}.json", "w") as stream:
            stream.write(json.dumps({**report, "uses": list(numbers), "followed": list(self.followed)}))


def path_of(file: str) -> str | None:
    """From the repository's root, for one of its own files."""
    full = normpath(file if file.startswith("/") else f"{getcwd()}/{file}")
    is_own = full.startswith(ASKED["root"]) and "-packages/" not in full and not file.startswith("<")
    return full[len(ASKED["root"]) :] if is_own else None


def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
    path = path_of(loader.path) if type(loader) is SourceFileLoader else None
    code = uses.compiled(loader.path, path) if path else None
    if not (path and code):
        return plain_exec_module(loader, module)
    uses.followed.add(path)
    uses.running, scope = code, uses.owning(uses.imports[path])
    try:
        return exec(code, module.__dict__)
    finally:
        scope.end()


def start() -> None:
    vars(builtins)[USES] = uses
    # Warnings and tracebacks pass over the frames of the import system, which they know by this name.
    exec_module.__code__ = exec_module.__code__.replace(co_filename="<frozen importlib._bootstrap_external>")
    loaders: Any = SourceFileLoader
    loaders.exec_module = exec_module
    sys.addaudithook(uses.note)


uses, plain_exec_module = Uses(), SourceFileLoader.exec_module
