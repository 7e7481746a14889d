"""The answers to `links --check`. They belong to the run whose links were checked."""

import time
from collections.abc import Iterable

from pagecrawl.records import Response, Visit
from pagecrawl.store.database import explained, transaction
from pagecrawl.store.reader import CrawlReader


def save_checks(reader: CrawlReader, visits: Iterable[Visit]) -> None:
    rows = [
        (
            *(reader.run.id, visit.url, visit.state, visit.reason, visit.message),
            *(visit.response.status if visit.response else None, visit.location, time.time()),
        )
        for visit in visits
    ]
    if rows:
        with explained(reader.path), transaction(reader.db):
            reader.db.executemany("REPLACE INTO checks VALUES (?,?,?,?,?,?,?,?)", rows)


def stored_check(reader: CrawlReader, url: str) -> Visit | None:
    """Of its response, only the status is kept."""
    query = "SELECT state, reason, message, status, location FROM checks WHERE run = ? AND url = ?"
    row = next(reader.rows(query, reader.run.id, url), None)
    if row is None:
        return None
    state, reason, message, status, location = row
    response = None if status is None else Response(status)
    return Visit(url, state, 0, None, "check", reason, message, response, location)
