"""Which level applies, and who decided that. Every prompt's hook asks, so this imports little."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from narness.system import configuration, places
from narness.system.errors import Error

LEVELS = ("off", "brief", "terse", "ultra")
PROSE_VARIABLE, CODE_VARIABLE = "NARNESS_TERSE", "NARNESS_MINIMAL_CODE"


class Mode(NamedTuple):
    prose: str
    code: bool
    prose_source: str
    code_source: str

    @property
    def is_on(self) -> bool:
        return self.prose != "off" or self.code


def used_marker() -> str:
    """A folder that exists once any session has had terse mode."""
    return os.path.join(places.state_home(), "terse")


def decide(root: str, chosen: Mapping[str, Any], model: str) -> Mode:
    """`chosen` is the session's own choice. Each switch is decided by itself."""
    sources = [(chosen, "this session"), *_sources(root, model.lower())]
    (prose, prose_source), (code, code_source) = (
        next((given[key], source) for given, source in sources if given.get(key) is not None)
        for key in ("prose", "code")
    )
    return Mode(prose, code, prose_source, code_source)


def _sources(root: str, model: str) -> Iterator[tuple[Mapping[str, Any], str]]:
    level = os.environ.get(PROSE_VARIABLE, "").strip().lower() or None
    if level not in (None, *LEVELS):
        raise Error(f"{PROSE_VARIABLE} must be one of {', '.join(LEVELS)}, not `{level}`")
    yield {"prose": level, "code": configuration.switch(CODE_VARIABLE)}, "the environment"
    own = configuration.user_file()
    tables = [configuration.section(root, "terse"), (own, configuration.section_of(own, "terse"))]
    for file, table in tables:
        if table:
            from narness.model.brevity import Terse

            configuration.checked(Terse, table, "terse", file)
        yield table, file
    for file, table in tables:
        for tier in sorted(table.get("models", ()), key=len, reverse=True):
            if tier.lower() in model:
                yield {"prose": table["models"][tier]}, f"{file}, for {tier}"
    yield {"prose": "off", "code": False}, "the default"
