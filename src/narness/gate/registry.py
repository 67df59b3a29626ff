"""The installed plugins. The built-in ones load exactly as anyone else's do."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import entry_points
from typing import Any

import pluggy

from narness.model import hookspec
from narness.model.check import AnyCheck, Checkpoint, Wanted
from narness.model.config import Config, Invariant
from narness.model.project import Project
from narness.system.errors import Error


class Registry:
    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("narness")
        self._manager.add_hookspecs(hookspec)
        self.broken: dict[str, str] = {}  # by the name of the entry point
        # Other people's plugins come first, so that a project that names their tool gets it.
        for entry in sorted(
            entry_points(group="narness"), key=lambda e: (e.module.startswith("narness"), e.name)
        ):
            with _blaming(entry.name, self.broken):
                self._manager.register(entry.load(), entry.name)
        found: list[Checkpoint] = self._gather("narness_checkpoints", self.broken)
        self.checkpoints = {each.name: each for each in sorted(found, key=lambda each: each.order)}
        languages: list[type[Project]] = self._gather("narness_languages", self.broken)
        self.languages = {str(each.language): each for each in languages}
        self.litter = frozenset(name for each in languages for name in each.litter)

    def checks(self, config: Config, wanted: Wanted, broken: dict[str, str]) -> list[AnyCheck]:
        """Why any plugin could not give its own is added to `broken`."""
        return self._gather("narness_checks", broken, config=config, wanted=wanted)

    def invariants(self, broken: dict[str, str], **arguments: object) -> list[Invariant]:
        return self._gather("narness_invariants", broken, **arguments)

    def _gather(self, hook: str, broken: dict[str, str], **arguments: object) -> list[Any]:
        """Call each plugin on its own, so that one that raises does not take the others with it."""
        found: list[Any] = []
        for implementation in getattr(self._manager.hook, hook).get_hookimpls():
            with _blaming(implementation.plugin_name, broken):
                given: Iterable[Any] = implementation.function(
                    *(arguments[n] for n in implementation.argnames)
                )
                found += given
        return found


@contextmanager
def _blaming(plugin: str, broken: dict[str, str]) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # it may even call sys.exit(0), which would read as a pass
        broken[plugin] = describe(error)


@cache
def registry() -> Registry:
    return Registry()


def describe(error: BaseException) -> str:
    """An Error speaks for itself. Anything else is a defect in a plugin, so say where it arose."""
    if isinstance(error, Error):
        return str(error)
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"the plugin raised {type(error).__name__}: {error} ({frame.filename}:{frame.lineno})"
