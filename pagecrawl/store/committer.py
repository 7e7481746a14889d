"""Transactions whose COMMIT waits for the disk on another thread, while the crawl goes on."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Committer:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._lock = threading.Lock()
        self._due = False
        self._error: sqlite3.Error | None = None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.wait()
        self._db.execute("BEGIN IMMEDIATE")
        try:
            yield
            self._due = True
        except BaseException:
            self._db.rollback()
            raise

    def commit_meanwhile(self) -> None:
        """Without this, the last transaction commits at the next `wait`."""
        try:
            threading.Thread(target=self._commit, name="pagecrawl-commit").start()
        except RuntimeError:  # no thread is to be had
            self.wait()

    def wait(self) -> None:
        """Call this before any other use of the connection.

        A failure is final: a later batch would mark pages as done whose links were in the lost one.
        """
        self._commit()
        if self._error:
            raise self._error

    def _commit(self) -> None:
        with self._lock:
            if self._due:
                try:
                    self._db.commit()
                except sqlite3.Error as error:
                    self._error = error
                self._due = False
