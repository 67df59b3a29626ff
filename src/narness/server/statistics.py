"""Counts of filters' use and of misses, gathered in memory and written off the request's path."""

import logging
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from narness.server import filter_store
from narness.server.database import Database
from narness.server.tables import Miss, StoredFilter

INTERVAL_SECONDS = 2
MOST_MISSES = 1000

log = logging.getLogger(__name__)


class Batch:
    def __init__(self) -> None:
        self.filters: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.misses: defaultdict[str, Counter[str]] = defaultdict(Counter)


class Statistics:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._writing = threading.Lock()
        self._batches: defaultdict[str, Batch] = defaultdict(Batch)  # by workspace

    def count_use(self, workspace: str, id: str, saved: int) -> None:
        with self._lock:
            self._batches[workspace].filters[id].update(uses=1, saved=saved)

    def count_miss(self, workspace: str, command: str, uses: int, characters: int) -> None:
        with self._lock:
            self._batches[workspace].misses[command].update(uses=uses, characters=characters)

    @contextmanager
    def writing_in_background(self) -> Iterator[None]:
        stopping = threading.Event()

        def keep_writing() -> None:
            while not stopping.wait(INTERVAL_SECONDS):
                self.flush()

        threading.Thread(target=keep_writing, daemon=True).start()
        try:
            yield
        finally:
            stopping.set()
            self.flush()

    def flush(self) -> None:
        with self._writing:
            with self._lock:
                batches, self._batches = self._batches, defaultdict(Batch)
            for workspace, batch in batches.items():
                try:
                    self._write(workspace, batch)
                except SQLAlchemyError as error:
                    log.warning("some statistics are lost: %s", error)

    def _write(self, workspace: str, batch: Batch) -> None:
        with self._database.writing(workspace) as (session, _):
            for row in session.scalars(select(StoredFilter).filter_by(workspace=workspace)):
                if counts := batch.filters.get(row.id):
                    filter_store.count_use(row, counts["uses"], counts["saved"])
            known = {row.command: row for row in session.scalars(select(Miss).filter_by(workspace=workspace))}
            for command, counts in batch.misses.items():
                if command not in known and len(known) < MOST_MISSES:
                    known[command] = Miss(workspace=workspace, command=command, uses=0, characters=0)
                    session.add(known[command])
                if miss := known.get(command):
                    miss.uses += counts["uses"]
                    miss.characters += counts["characters"]
