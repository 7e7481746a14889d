"""One crawl at a time in a file.

The lock is an exclusive transaction on an empty database beside the file: that works on every
system, between threads too, and ends with the process however it dies.
"""

import os
import sqlite3
from contextlib import closing, suppress

from pagecrawl.errors import CrawlFileError
from pagecrawl.store.database import connect, explained, primary_code


class CrawlLock:
    def __init__(self, path: str) -> None:
        self._path = _lock_path(path)
        with explained(path):
            self._db = connect(self._path, "mode=rwc", timeout=0.25)
            try:
                self._db.execute("PRAGMA journal_mode = OFF")
                self._db.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                self._db.close()
                if primary_code(error) == sqlite3.SQLITE_BUSY:
                    raise CrawlFileError(
                        f"{path} is in use by another crawl; wait for it, or choose another --db"
                    ) from None
                raise

    def release(self) -> None:
        # Removed while still held, so that the next crawl cannot lock a file about to vanish.
        with suppress(OSError):
            os.remove(self._path)
        self._db.close()


def is_locked(path: str) -> bool:
    try:
        with closing(connect(_lock_path(path), "mode=ro", timeout=0)) as db:
            db.execute("PRAGMA schema_version")
    except sqlite3.OperationalError as error:
        return primary_code(error) == sqlite3.SQLITE_BUSY
    return False


def _lock_path(path: str) -> str:
    return os.path.realpath(path) + "-lock"
