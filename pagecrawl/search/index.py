"""Keeping the index in step with its crawl file."""

import logging
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from pagecrawl.search import tables
from pagecrawl.search.entries import update_entries
from pagecrawl.search.graph import forget_unused_urls, update_graph
from pagecrawl.search.sources import crawl_stamp, take_snapshot
from pagecrawl.store.database import connect, explained, primary_code, transaction
from pagecrawl.store.reader import CrawlReader

SECONDS_BETWEEN_TRIES = 0.05

log = logging.getLogger(__name__)


@contextmanager
def current_index(reader: CrawlReader, progress: bool = False) -> Iterator[sqlite3.Connection]:
    """The reader's connection, with an index that is up to date and holds still meanwhile."""
    with explained(reader.path), ExitStack() as stack:
        with _reading(reader.db):
            if _is_current(reader):
                yield reader.db
                return
        if _is_writable(reader.db):
            stack.enter_context(_sole_builder(reader.path))
            _update(reader, "main", progress)
        else:
            log.info("%s is write-protected, so its index is a temporary one", reader.path)
            _update(reader, "temp", progress)
        yield reader.db


def _is_current(reader: CrawlReader) -> bool:
    if not tables.has_this_version(reader.db):
        return False
    return list(reader.rows("SELECT stamp FROM search_state")) == [(crawl_stamp(reader),)]


def _update(reader: CrawlReader, schema: str, progress: bool) -> None:
    """Each step does only what is left to do, so the next update carries on a broken one."""
    from pagecrawl.search.pages import PageUpdate  # lxml and the Pool: a search needs neither

    if _is_current(reader):  # another search has just done it
        return
    db = reader.db
    if not tables.has_this_version(db, schema):
        tables.create(db, schema)
    with transaction(db):
        db.execute("UPDATE search_state SET stamp = NULL")
    with _reading(db):
        stamp, snapshot = crawl_stamp(reader), take_snapshot(reader)
    PageUpdate(reader, snapshot).run(progress)
    update_entries(reader, update_graph(reader, snapshot), progress)
    forget_unused_urls(reader)
    [totals] = db.execute(
        "SELECT count(*), coalesce(avg(length), 0)"
        " FROM search_entries JOIN search_pages ON id = page"
    )
    with transaction(db):
        db.execute(
            "UPDATE search_state SET stamp = ?, entries = ?, mean_length = ?", (stamp, *totals)
        )


@contextmanager
def _reading(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN")
    with db:
        yield


def _is_writable(db: sqlite3.Connection) -> bool:
    try:
        db.execute("DELETE FROM runs WHERE 0")
    except sqlite3.OperationalError as error:
        if primary_code(error) != sqlite3.SQLITE_READONLY:
            raise
        return False
    return True


@contextmanager
def _sole_builder(path: str) -> Iterator[None]:
    """Wait for any other update to end. The lock works like a crawl's: see store/lock.py."""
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
