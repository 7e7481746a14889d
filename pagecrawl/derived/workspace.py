"""Writing rebuildable tables into a crawl file, beside other readers and a running crawl."""

import logging
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from pagecrawl.derived.schema import Stage
from pagecrawl.pools.passes import batches, map_on_pool, with_progress
from pagecrawl.store.database import explained, is_writable, transaction
from pagecrawl.store.lock import builder_lock, is_locked
from pagecrawl.store.reader import CrawlReader

Row = TypeVar("Row")
Value = TypeVar("Value")

ROWS_A_TRANSACTION = 500
BYTES_A_TRANSACTION = 2**20
SECONDS_BETWEEN_FOLDS = 2.0

log = logging.getLogger(__name__)


class Workspace:
    """`processes` is as in `map_on_pool`. `progress` shows bars, on a terminal."""

    def __init__(
        self,
        reader: CrawlReader,
        processes: int | None = None,
        progress: bool = False,
        stage: Stage = "text",
    ) -> None:
        self.reader = reader
        self.processes = processes
        self.progress = progress
        self.stage = stage  # the last that is wanted
        with explained(reader.path):
            self.db = reader.snapshot.live
        self.schema = "main"  # or "temp", for a write-protected file
        self._folded_at = time.monotonic()

    @contextmanager
    def holding(
        self, is_ready: Callable[[], bool], update: Callable[[], None]
    ) -> Iterator[sqlite3.Connection]:
        """The connection, on which the tables are ready and hold still for the whole block."""
        with explained(self.reader.path):
            try:
                self.db.execute("BEGIN")
                if not is_ready():
                    self.db.rollback()
                    self._update_and_begin(is_ready, update)
                yield self.db
            finally:
                self.db.rollback()

    def map(
        self, label: str, function: Callable[[Row], Value], rows: Iterable[Row], total: int
    ) -> Iterator[Value]:
        progress = label if self.progress else None
        return map_on_pool(function, rows, processes=self.processes, progress=progress, total=total)

    def with_progress(self, label: str, rows: Collection[Row]) -> Iterator[Row]:
        return with_progress(rows, label if self.progress else None, len(rows))

    def must_create(self, table: str, is_this_version: bool) -> bool:
        """Whether the tables that `table` describes must be made anew before an update."""
        query = f"SELECT 1 FROM {self.schema}.sqlite_master WHERE name = ?"
        return not (is_this_version and self.db.execute(query, (table,)).fetchall())

    def write(
        self,
        write_batch: Callable[[list[Row]], object],
        rows: Iterable[Row],
        size: Callable[[Row], int] = lambda row: 0,
        most: int = 0,
    ) -> None:
        """Write in short transactions, and leave a running crawl its turn between them."""
        for batch in batches(rows, most or ROWS_A_TRANSACTION, size, BYTES_A_TRANSACTION):
            with transaction(self.db):
                start = time.monotonic()
                write_batch(batch)
            seconds = time.monotonic() - start
            if self.schema == "temp":
                continue
            if is_locked(self.reader.path):
                time.sleep(seconds)
            elif time.monotonic() > self._folded_at + SECONDS_BETWEEN_FOLDS:
                self.reader.snapshot.fold_log()
                self._folded_at = time.monotonic()

    def execute_for_each(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        self.write(lambda batch: self.db.executemany(statement, batch), rows)

    def _update_and_begin(self, is_ready: Callable[[], bool], update: Callable[[], None]) -> None:
        if not is_writable(self.db):
            log.info("%s is write-protected, so what is read of it is not kept", self.reader.path)
            self.schema = "temp"
            update()
            self.db.execute("BEGIN")
            return
        with builder_lock(self.reader.path):
            if not is_ready():  # unless the builder that was waited for has done it
                update()
            # The first read fixes what this transaction sees, before the next builder comes.
            self.db.execute("BEGIN")
            self.db.execute("SELECT count(*) FROM sqlite_master").fetchall()
