"""The answers to `links --check`. They belong to the run whose links were checked."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from typing import Any

from pagecrawl.model.records import Response, Visit, status_of
from pagecrawl.store.database import explained, open_existing, transaction
from pagecrawl.store.reader import CrawlReader

NAMES = "names "  # starts the message of a file that names other URLs, and those follow


class Checks:
    """The answers in the reader's snapshot, and those saved since. Of a response, the status."""

    def __init__(self, reader: CrawlReader) -> None:
        self._reader = reader
        self._saved: dict[str, tuple[Any, ...]] = {}
        self._db: sqlite3.Connection | None = None  # for writing

    def close(self) -> None:
        if self._db:
            self._db.close()

    def get(self, url: str) -> Visit | None:
        query = (
            "SELECT state, reason, message, status, location FROM checks WHERE run = ? AND url = ?"
        )
        row = next(self._reader.rows(query, self._reader.run.id, url), None)
        if not (row := self._saved.get(url, row)):
            return None
        state, reason, message, status, location = row
        response = None if status is None else Response(status)
        return Visit(url, state, 0, None, "check", reason, message, response, location)

    def references(self) -> Iterator[tuple[str, str]]:
        """Each URL that a checked style sheet or manifest names, with that file's URL."""
        query = "SELECT url, message FROM checks WHERE run = ? AND message GLOB ?"
        messages = dict(self._reader.rows(query, self._reader.run.id, NAMES + "*"))
        messages.update((url, answer[2]) for url, answer in self._saved.items())
        for url, message in messages.items():
            if message and message.startswith(NAMES):
                yield from ((named, url) for named in message.removeprefix(NAMES).split())

    def save(self, visits: Iterable[Visit]) -> None:
        answers = {
            visit.url: (visit.state, visit.reason, visit.message, status_of(visit), visit.location)
            for visit in visits
        }
        if not answers:
            return
        self._saved.update(answers)
        path, run = self._reader.path, self._reader.run.id
        with explained(path):
            db = self._db = self._db or open_existing(path)
        with explained(path), transaction(db):
            db.executemany(
                # Nothing is written for a run that has been dropped meanwhile.
                "REPLACE INTO checks SELECT id,?,?,?,?,?,?,? FROM runs WHERE id = ?",
                [(url, *answer, time.time(), run) for url, answer in answers.items()],
            )
