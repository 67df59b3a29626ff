"""`POST /compress`, served from memory."""

import logging
from typing import NamedTuple

from sqlalchemy.exc import SQLAlchemyError

from narness.brevity.trim import feedback, filters
from narness.brevity.trim.filters import FilterSet
from narness.brevity.trim.shortening import Output
from narness.model.trim import Filter, Trim
from narness.server import filter_store, safe_regex
from narness.server.member_view import Caller
from narness.server.statistics import Statistics
from narness.server.tables import StoredFilter
from narness.system.errors import Error

SIZES = Trim()

log = logging.getLogger(__name__)


class Loaded(NamedTuple):
    revision: int
    filter_sets: list[FilterSet]
    off: FilterSet


class Compressor:
    def __init__(self, statistics: Statistics) -> None:
        self._statistics = statistics
        self._loaded: dict[str, Loaded] = {}  # by workspace

    def compress(self, caller: Caller, command: str, text: str, *, failed: bool) -> tuple[str, str | None]:
        """The output, and the filter that matched it."""
        loaded, output, workspace = self._current(caller), Output.of(text), caller.member.workspace
        reader = filters.choose(loaded.filter_sets, command, output.first_line)
        id = None if reader.filter is filters.GENERAL else reader.filter.id
        # The general rules would hide even more than the filter that drew complaints.
        is_off = not id and loaded.off.matching(command, output.first_line)
        if is_off or not output.is_long_text(SIZES.threshold):
            return text, id
        shorter = output.shortened(reader, SIZES, failed=failed)[0] or text
        if id:
            self._statistics.count_use(workspace, id, len(text) - len(shorter))
        else:
            self._statistics.count_miss(workspace, feedback.name_of(command), 1, len(text))
        return shorter, id

    def _current(self, caller: Caller) -> Loaded:
        last = self._loaded.get(caller.member.workspace)
        if last and last.revision >= caller.member.filter_revision:
            return last
        try:
            self._loaded[caller.member.workspace] = fresh = _load(caller)
        except (SQLAlchemyError, Error, ValueError) as error:
            if not last:
                raise
            log.warning("the filters could not be refreshed, so the last good ones stay: %s", error)
            return last
        return fresh


def _load(caller: Caller) -> Loaded:
    with caller.reading() as view:
        rows = view.rows(StoredFilter)

        def having(status: str, is_own: bool | None = None) -> list[Filter]:
            chosen = (row for row in rows if row.status == status and is_own in (None, bool(row.proposed_by)))
            return list(map(filter_store.filter_of, chosen))

        filter_sets = [
            FilterSet(having("approved", True), safe_regex.engine),
            FilterSet(having("approved", False), filters.trusted_engine),
        ]
        return Loaded(
            view.workspace.filter_revision, filter_sets, FilterSet(having("off"), safe_regex.engine)
        )
