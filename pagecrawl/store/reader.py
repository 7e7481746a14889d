"""Reading a crawl file, also while a crawl writes it."""

import copy
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self

from pagecrawl.model.bodies import pack, unpack
from pagecrawl.model.errors import CrawlFileError
from pagecrawl.model.records import State, Visit
from pagecrawl.model.summary import RunWarning, Summary, Tally
from pagecrawl.store.database import explained
from pagecrawl.store.history import History
from pagecrawl.store.lock import is_locked
from pagecrawl.store.runs import StoredRun, list_runs
from pagecrawl.store.schema import SELECT_VISITS, visit_from_row
from pagecrawl.store.snapshot import Snapshot

if TYPE_CHECKING:  # a crawl has no use for content/, which takes 1% of a short one to import
    from pagecrawl.content.page import Page

ROWS_AT_ONCE = 500


class CrawlReader:
    """One run of a crawl file: by default the last that has pages.

    It sees the file as it was when it was opened, whatever crawls do to the file afterwards.
    A method that takes `run`, a run's id, reads that one instead.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        run: int | Literal["last"] | None = None,
        db: sqlite3.Connection | None = None,
    ) -> None:
        self.path = os.fspath(path)
        with explained(self.path), ExitStack() as on_error:
            # Asked first: a crawl that ends just after the snapshot is taken was not killed.
            was_crawling = db is not None or is_locked(self.path)
            self.snapshot = on_error.enter_context(closing(Snapshot(self.path, db)))
            self.db = self.snapshot.db
            self.history = History(self.db)
            self.run = self._choose(run)
            self._is_crawling = was_crawling or is_locked(self.path)
            on_error.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.snapshot.close()

    def catch_up(self) -> None:
        """See the run as it is by now. If it has been dropped, keep seeing it as it was."""
        with explained(self.path):
            crawl_has_stopped = self._is_crawling and not is_locked(self.path)
            if not (crawl_has_stopped or self.snapshot.is_behind()):
                return
        try:
            newer = CrawlReader(self.path, self.run.id)
        except CrawlFileError:
            return
        self.close()
        vars(self).update(vars(newer))

    def at(self, run: int) -> Self:
        """Another run in the same view of the file. It is closed with this reader."""
        other = copy.copy(self)
        other.run = self._stored_run(run)
        return other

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

    def summary(self) -> Summary:
        return self.summary_of(self.run)

    def summary_of(self, run: StoredRun) -> Summary:
        """Always as the snapshot has it, where the library's `summary` may first take a new one."""
        noted = self.noted_warnings(run.id)
        return self.tally(run.id).summary(self.state_of(run), run.seconds, noted)

    def state_of(self, run: StoredRun) -> str:
        """As stored, except that a run whose crawl was killed is interrupted."""
        return "interrupted" if run.state == "running" and not self._is_crawling else run.state

    def noted_warnings(self, run: int | None = None) -> list[RunWarning]:
        """The warnings that the run's counts alone do not show."""
        query = "SELECT code, message FROM warnings WHERE run = ? ORDER BY rowid"
        rows = self.rows(query, run or self.run.id)
        return [RunWarning(code=code, message=message) for code, message in rows]

    def imported_from(self, run: int | None = None) -> list[str]:
        """The archives that an imported run was read from; none for a crawled one."""
        query = "SELECT file FROM imports WHERE run = ? ORDER BY rowid"
        return [file for (file,) in self.rows(query, run or self.run.id)]

    def tally(self, run: int | None = None) -> Tally:
        tally = Tally()
        for row in self.rows(
            "SELECT state, reason, source, coalesce(sum(size), 0), count(*), status,"
            " response IN (SELECT response FROM renderings) IS 1,"
            " iif(source = 'carried', fetched_at, NULL)"
            " FROM urls LEFT JOIN responses ON responses.id = response"
            " WHERE urls.run = ? GROUP BY 1, 2, 3, 6, 7, 8",
            run or self.run.id,
        ):
            tally.add(*row)
        return tally

    def count(self, state: State, run: int | None = None) -> int:
        query = "SELECT count(*) FROM urls WHERE run = ? AND state = ?"
        return int(next(self.rows(query, run or self.run.id, state))[0])

    def visits(self, state: State | None = None, run: int | None = None) -> Iterator[Visit]:
        """What became of each URL, in URL order, without bodies."""
        # A few rows at a time: an open cursor would keep `Snapshot.fold_log` from working.
        query = (
            f"{SELECT_VISITS} WHERE urls.run = ? AND url > ? AND state = coalesce(?, state)"
            f" ORDER BY url LIMIT {ROWS_AT_ONCE}"
        )
        after = ""
        while rows := list(self.rows(query, run or self.run.id, after, state)):
            yield from map(visit_from_row, rows)
            after = rows[-1][0]

    def visit(self, url: str, run: int | None = None) -> Visit | None:
        query = f"{SELECT_VISITS} WHERE urls.run = ? AND url = ?"
        row = next(self.rows(query, run or self.run.id, url), None)
        return visit_from_row(row) if row else None

    def pages(self) -> Iterator["Page"]:
        """The loaded pages, in URL order, one in memory at a time."""
        return map(self._page_of, self.visits("page"))

    def files(self) -> Iterator["Page"]:
        """The stored files and assets, in URL order, one in memory at a time."""
        return map(self._page_of, self.visits("file"))

    def page(self, url: str) -> "Page | None":
        """The page or stored file at a URL."""
        visit = self.visit(url)
        return self._page_of(visit) if visit and visit.state in ("page", "file") else None

    def with_body(self, visit: Visit) -> Visit:
        """The visit with its body and its rendering in memory, unless it is a large file."""
        from pagecrawl.content.page import is_too_large_to_read

        response = visit.response
        if response is None or response.sha256 is None or is_too_large_to_read(visit):
            return visit
        if rendering := response.rendering:
            rendering = rendering._replace(packed=self._packed(rendering.sha256, visit))
        packed = self._packed(response.sha256, visit)
        return visit._replace(response=response._replace(packed=packed, rendering=rendering))

    def body_pieces(self, visit: Visit) -> Iterator[bytes]:
        """The body as it was received, unpacked, in pieces that fit in memory."""
        sha256 = visit.response and visit.response.sha256
        return map(unpack, self._frames(sha256, visit) if sha256 else ())

    def has_body(self, sha256: bytes) -> bool:
        queries = (f"SELECT 1 FROM {table} WHERE sha256 = ?" for table in ("bodies", "body_parts"))
        return any(any(self.rows(query, sha256)) for query in queries)

    def path_to(self, url: str) -> list[Visit]:
        """The links by which the crawl came to a URL, from its seed; empty if it is unknown."""
        path: dict[str, Visit] = {}
        step: str | None = url
        while step and step not in path and (visit := self.visit(step)):
            path[step] = visit
            step = visit.referrer
        return list(reversed(path.values()))

    def _page_of(self, visit: Visit) -> "Page":
        from pagecrawl.content.page import LargeFile, Page, is_too_large_to_read

        if is_too_large_to_read(visit):
            return LargeFile(visit, partial(self.body_pieces, visit))
        return Page(self.with_body(visit))

    def _packed(self, sha256: bytes, visit: Visit) -> bytes:
        """As one frame, however large it is."""
        frames = list(self._frames(sha256, visit))
        return frames[0] if len(frames) == 1 else pack(b"".join(map(unpack, frames)))

    def _frames(self, sha256: bytes, visit: Visit) -> Iterator[bytes]:
        """Most bodies are one row. A very large one has a row for each part."""
        rows = list(self.rows("SELECT zstd FROM bodies WHERE sha256 = ?", sha256))
        if not (rows or self.has_body(sha256)):
            raise CrawlFileError(f"{self.path} lacks the body of {visit.url}")
        parts = "SELECT zstd FROM body_parts WHERE sha256 = ? ORDER BY part"
        return (frame for (frame,) in rows or self.rows(parts, sha256))

    def _choose(self, run: int | Literal["last"] | None) -> StoredRun:
        last = self.runs()[-1]
        if run is None:
            return self.history.last_with_pages() or last
        return last if run == "last" else self._stored_run(run)

    def _stored_run(self, run: int) -> StoredRun:
        runs = self.runs()
        for stored in runs:
            if stored.id == run:
                return stored
        kept = ", ".join(str(each.id) for each in runs)
        raise CrawlFileError(f"{self.path} has no run {run}; it holds {kept}")
