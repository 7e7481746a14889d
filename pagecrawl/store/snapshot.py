"""A view of a crawl file that holds still while crawls write to it and drop its runs."""

import sqlite3
from contextlib import suppress
from functools import cached_property
from typing import Any

from pagecrawl.store.database import open_existing, transaction
from pagecrawl.store.schema import stand_in_for_newer_tables


class Snapshot:
    """`db` stays in one read transaction. Whatever a reader has to write goes through `live`."""

    def __init__(self, path: str, db: sqlite3.Connection | None = None) -> None:
        """The owner of a given `db` sees its own writes in it, and manages its transactions."""
        self._path = path
        self.db = db or open_existing(path)
        try:
            if db is None:
                # Without a log, as in a copy by VACUUM INTO, a reader would block every writer.
                with suppress(sqlite3.OperationalError):
                    self.db.execute("PRAGMA journal_mode = WAL")
                self.db.execute("BEGIN")
            stand_in_for_newer_tables(self.db)
        except BaseException:
            self.db.close()
            raise

    @cached_property
    def live(self) -> sqlite3.Connection:
        db = open_existing(self._path)
        db.execute("PRAGMA wal_autocheckpoint = 0")  # see `fold_log`
        db.execute("PRAGMA cache_size = -16384")  # KiB
        db.execute("PRAGMA secure_delete = OFF")
        return db

    def is_behind(self) -> bool:
        """Whether a crawl has written since the snapshot was taken."""
        return _progress(self.live) != _progress(self.db)

    def fold_log(self) -> None:
        """Move what `live` has written from the log into the file, so that the log stays small.

        An open snapshot prevents that. If no crawl has written since, a new snapshot shows the
        same crawl and can take its place.
        """
        # The first round lets the log be copied, and the second lets it be used from its start.
        for _ in range(2):
            with transaction(self.live):
                if self.is_behind():
                    return
                self.db.execute("COMMIT")
                self.db.execute("BEGIN")
                _progress(self.db)
            self.live.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def close(self) -> None:
        self.db.close()
        if "live" in vars(self):
            self.live.close()


def _progress(db: sqlite3.Connection) -> list[Any]:
    """Differs after any commit of a crawl."""
    query = "SELECT id, state, seconds, (SELECT max(id) FROM responses) FROM runs"
    return db.execute(query).fetchall()
