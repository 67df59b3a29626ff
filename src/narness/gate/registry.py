"""The installed plugins. The built-in ones load exactly as anyone else's do."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import pluggy

from narness.gate import entry_points
from narness.model import hookspec
from narness.model.check import AnyCheck, Checkpoint, Wanted
from narness.model.config import Config, Invariant
from narness.model.project import Project
from narness.system import debug
from narness.system.by_products import ByProducts
from narness.system.errors import Error

_failures: ContextVar[dict[str, str]] = ContextVar("failures")  # of the hook that is being called


class Registry:
    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("narness")
        self._manager.add_hookspecs(hookspec)
        self.broken: dict[str, str] = {}  # by the name of the entry point
        # pluggy calls the last first. Other people's come first, so a project that names their tool gets it.
        for entry in sorted(entry_points.installed(), key=_precedence, reverse=True):
            with _recording_failure(entry.name, self.broken):
                self._register(entry.load(), entry.name)
        found: list[Checkpoint] = self._call("narness_checkpoints", self.broken)
        self.checkpoints = {each.name: each for each in sorted(found, key=lambda each: each.order)}
        languages: list[type[Project]] = self._call("narness_languages", self.broken)
        self.languages = {str(each.language): each for each in languages}
        self.by_products = ByProducts(
            frozenset(name for each in languages for name in (*each.by_products, *each.litter)),
            frozenset(name for each in languages for name in each.environment_marks),
        )

    def checks(self, config: Config, wanted: Wanted, broken: dict[str, str]) -> list[AnyCheck]:
        """Why any plugin could not give its own is added to `broken`."""
        return self._call("narness_checks", broken, config=config, wanted=wanted)

    def invariants(self, broken: dict[str, str], **arguments: object) -> list[Invariant]:
        return self._call("narness_invariants", broken, **arguments)

    def dialects(self, languages: Sequence[str]) -> list[Any]:
        found = self._call("narness_dialects", _failures.get(), languages=languages)
        return [each for each in found if each.reader.language in languages]

    def _register(self, plugin: object, name: str) -> None:
        self._manager.register(plugin, name)
        for hook in self._manager.get_hookcallers(plugin) or ():
            for each in hook.get_hookimpls():
                if each.plugin is plugin and not _wraps(each):
                    each.function = _contained(each.function, name)  # type: ignore[misc]

    def _call(self, name: str, broken: dict[str, str], **arguments: object) -> list[Any]:
        """All that a hook's implementations return. If a wrapper raises, it is called again without them."""
        hook = getattr(self._manager.hook, name)
        wrappers = list(filter(_wraps, hook.get_hookimpls()))
        _failures.set(broken)
        with _recording_failure(", ".join(each.plugin_name for each in wrappers) or name, broken):
            return [item for given in hook(**arguments) for item in given]
        unwrapped = self._manager.subset_hook_caller(name, [each.plugin for each in wrappers])
        return [item for given in unwrapped(**arguments) for item in given]


def _precedence(entry: entry_points.EntryPoint) -> tuple[bool, str]:
    return entry.package == "narness", entry.name


def _wraps(implementation: pluggy.HookImpl) -> bool:
    return implementation.wrapper or implementation.hookwrapper


def _contained(function: Callable[..., Any], plugin: str) -> Callable[..., list[Any]]:
    """A function that returns a list, and whose failure does not take the other plugins' results with it."""

    def call(*args: object) -> list[Any]:
        with _recording_failure(plugin, _failures.get()):
            return list(function(*args) or ())
        return []

    return call


@contextmanager
def _recording_failure(plugin: str, broken: dict[str, str]) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # it may even call sys.exit(0), which would read as a pass
        broken[plugin] = describe(error)


@cache
def registry() -> Registry:
    return Registry()


def installed_languages() -> Mapping[str, type[Project]]:
    """Every plugin's languages, by name. Not for use while plugins load."""
    return registry().languages


def installed_dialects(languages: Sequence[str]) -> list[Any]:
    """Every plugin's Dialect for these languages."""
    return registry().dialects(languages)


def describe(error: BaseException) -> str:
    """An error in words. Anything but an Error is a defect in a plugin, so say where it arose."""
    if isinstance(error, Error):
        return str(error)
    import traceback

    debug.say("".join(traceback.format_exception(error)))
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"the plugin raised {type(error).__name__}: {error} ({frame.filename}:{frame.lineno})"
