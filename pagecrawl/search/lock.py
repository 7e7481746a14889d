"""One update of an index at a time: a lock like a crawl's (store/lock.py), but waited for."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from pagecrawl.store.database import connect, primary_code

SECONDS_BETWEEN_TRIES = 0.05


@contextmanager
def sole_builder(path: str) -> Iterator[None]:
    """Wait for any other update to end."""
    lock_path = os.path.realpath(path) + "-search-lock"
    while True:
        before = _inode(lock_path)
        with closing(connect(lock_path, "mode=rwc", timeout=0)) as lock:
            # A file that its holder removed just as it was opened here locks nobody out.
            if _try_lock(lock) and before and before == _inode(lock_path):
                try:
                    yield
                finally:
                    with suppress(OSError):
                        os.remove(lock_path)
                return
        if before:
            time.sleep(SECONDS_BETWEEN_TRIES)


def _try_lock(lock: sqlite3.Connection) -> bool:
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if primary_code(error) != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except FileNotFoundError:
        return None
