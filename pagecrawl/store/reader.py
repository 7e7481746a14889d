"""Reading a crawl file, also while a crawl writes it."""

import os
import sqlite3
from collections.abc import Iterator
from typing import Any, Self

from pagecrawl.content.page import Page
from pagecrawl.errors import CrawlFileError
from pagecrawl.records import State, Visit
from pagecrawl.store.database import explained, open_existing
from pagecrawl.store.lock import is_locked
from pagecrawl.store.runs import StoredRun, list_runs
from pagecrawl.store.schema import visit_from_row
from pagecrawl.summary import Summary, Tally

ROWS_AT_ONCE = 500


class CrawlReader:
    """A method that takes `run`, a run's id, reads the file's last run without it."""

    def __init__(self, path: str | os.PathLike[str], db: sqlite3.Connection | None = None) -> None:
        self.path = os.fspath(path)
        self.db = db or open_existing(self.path)
        try:
            self.run = self.runs()[-1]
        except BaseException:
            self.db.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    def rows(self, sql: str, *parameters: object) -> Iterator[Any]:
        with explained(self.path):
            yield from self.db.execute(sql, parameters)

    def runs(self) -> list[StoredRun]:
        """Oldest first."""
        with explained(self.path):
            runs = list_runs(self.db)
        if not runs:
            raise CrawlFileError(f"{self.path} holds no crawl")
        return runs

    def summary(self, run: int | None = None) -> Summary:
        stored = self._stored_run(run or self.run.id)
        state = stored.state
        if state == "running" and not is_locked(self.path):
            state = "interrupted"
        return self.tally(stored.id).summary(state, stored.seconds)

    def tally(self, run: int | None = None) -> Tally:
        tally = Tally()
        for row in self.rows(
            "SELECT state, reason, source, coalesce(sum(size), 0), count(*), status"
            " FROM visits WHERE run = ? GROUP BY 1, 2, 3, status",
            run or self.run.id,
        ):
            tally.add(*row)
        return tally

    def count(self, state: State, run: int | None = None) -> int:
        query = "SELECT count(*) FROM urls WHERE run = ? AND state = ?"
        return int(next(self.rows(query, run or self.run.id, state))[0])

    def visits(self, state: State | None = None, run: int | None = None) -> Iterator[Visit]:
        """What became of each URL, in URL order, without bodies."""
        # A few rows at a time: one long read would keep a running crawl's log from being reused.
        query = (
            "SELECT * FROM visits WHERE run = ? AND url > ? AND state = coalesce(?, state)"
            f" ORDER BY url LIMIT {ROWS_AT_ONCE}"
        )
        after = ""
        while rows := list(self.rows(query, run or self.run.id, after, state)):
            yield from map(visit_from_row, rows)
            after = rows[-1][1]

    def visit(self, url: str, run: int | None = None) -> Visit | None:
        query = "SELECT * FROM visits WHERE run = ? AND url = ?"
        row = next(self.rows(query, run or self.run.id, url), None)
        return visit_from_row(row) if row else None

    def pages(self, run: int | None = None) -> Iterator[Page]:
        """The loaded pages, in URL order, one in memory at a time."""
        return (Page(self.with_body(visit)) for visit in self.visits("page", run))

    def page(self, url: str, run: int | None = None) -> Page | None:
        visit = self.visit(url, run)
        return Page(self.with_body(visit)) if visit and visit.state == "page" else None

    def with_body(self, visit: Visit) -> Visit:
        if visit.response is None or visit.response.sha256 is None:
            return visit
        query = "SELECT zstd FROM bodies WHERE sha256 = ?"
        row = next(self.rows(query, visit.response.sha256), None)
        if row is None:
            raise CrawlFileError(f"{self.path} no longer holds the body of {visit.url}")
        return visit._replace(response=visit.response._replace(packed=row[0]))

    def path_to(self, url: str) -> list[Visit]:
        """The links by which the crawl came to a URL, from its seed; empty if it is unknown."""
        path: dict[str, Visit] = {}
        step: str | None = url
        while step and step not in path and (visit := self.visit(step)):
            path[step] = visit
            step = visit.referrer
        return list(reversed(path.values()))

    def _stored_run(self, run: int) -> StoredRun:
        for stored in self.runs():
            if stored.id == run:
                return stored
        raise CrawlFileError(f"{self.path} has no run {run}")
