"""Keeping the index in step with its crawl file."""

import json
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pagecrawl.search import tables
from pagecrawl.search.entries import add_unranked_entries, update_entries
from pagecrawl.search.graph import forget_unused_urls, update_graph
from pagecrawl.search.sources import Snapshot, crawl_stamp, take_snapshot
from pagecrawl.store.database import explained, primary_code
from pagecrawl.store.lock import builder_lock
from pagecrawl.store.reader import CrawlReader

# Ranking reads every link. While a crawl of this size runs, it waits for this much growth.
LARGE_CRAWL = 2000
GROWTH_TO_RANK_AGAIN = 1.5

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
            stack.enter_context(builder_lock(reader.path))
            _update(reader, "main", progress)
        else:
            log.info("%s is write-protected, so its index is a temporary one", reader.path)
            _update(reader, "temp", progress)
        yield reader.db


def _is_current(reader: CrawlReader) -> bool:
    if not tables.has_this_version(reader.db):
        return False
    stamp = json.dumps(crawl_stamp(reader))
    return list(reader.rows("SELECT stamp FROM search_state")) == [(stamp,)]


def _update(reader: CrawlReader, schema: str, progress: bool) -> None:
    """Each step does only what is left to do, so the next update carries on a broken one."""
    from pagecrawl.search.pages import PageUpdate  # lxml and the Pool: a search needs neither

    if _is_current(reader):  # another search has just done it
        return
    db = reader.db
    if not tables.has_this_version(db, schema):
        tables.create(db, schema)
    db.execute("UPDATE search_state SET stamp = NULL")
    with _reading(db):
        stamp, snapshot = crawl_stamp(reader), take_snapshot(reader)
    PageUpdate(reader, snapshot).run(progress)
    _rank_and_enter(reader, snapshot, stamp.is_crawling, progress)
    [totals] = db.execute(
        "SELECT count(*), coalesce(avg(length), 0)"
        " FROM search_entries JOIN search_pages ON id = page"
    )
    db.execute(
        "UPDATE search_state SET stamp = ?, entries = ?, mean_length = ?",
        (json.dumps(stamp), *totals),
    )


def _rank_and_enter(
    reader: CrawlReader, snapshot: Snapshot, is_crawling: bool, progress: bool
) -> None:
    [(ranked_among,)] = reader.rows("SELECT ranked_among FROM search_state")
    pages = len(snapshot.pages)
    if is_crawling and LARGE_CRAWL <= pages < GROWTH_TO_RANK_AGAIN * ranked_among:
        add_unranked_entries(reader, progress)
        return
    update_entries(reader, update_graph(reader, snapshot), progress)
    forget_unused_urls(reader)
    reader.db.execute("UPDATE search_state SET ranked_among = ?", (pages,))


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
