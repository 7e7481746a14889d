"""What stands of a site after the earlier runs, for a refresh to start from.

That is each URL as the latest run has it that got the site's word on it. Runs before the last whole
one play no part.
"""

from collections.abc import Callable
from functools import cached_property

from pagecrawl.model.reasons import DENIALS, is_transient
from pagecrawl.model.recorder import EarlierUrl, Past
from pagecrawl.model.records import TYPES_WITH_ASSETS, Response, Visit
from pagecrawl.store.database import explained
from pagecrawl.store.reader import CrawlReader
from pagecrawl.store.runs import StoredRun, differences

_IS_CONCLUSIVE = f"(state IN ('page', 'file') OR status IN {DENIALS})"
_NOTES_OF_ONE_RUN = "('options', 'asker', 'unseen', 'spent', 'carried')"


class StoredPast(Past):
    """`wait` returns once the connection of the reader, whose run is the new one, is free."""

    def __init__(self, reader: CrawlReader, wait: Callable[[], None]) -> None:
        *earlier, run = reader.runs()
        self.exists = bool(earlier)
        self.differences = differences(earlier[-1], run.seeds, run.settings) if earlier else []
        self.run_ids = [each.id for each in reversed(earlier)]
        self._reader = reader
        self._wait = wait
        self._db = reader.db
        self._run = run.id
        self._is_gathered = False

    def response(self, url: str, with_body: bool = True) -> Response | None:
        _, visit = self._last_loaded(url)
        if not (visit and visit.response):
            return None
        # A worker reads these again for their links, also after a 304.
        is_read = visit.state != "file" or visit.response.content_type in TYPES_WITH_ASSETS
        return (self._reader.with_body(visit) if is_read and with_body else visit).response

    def note(self, url: str, key: str) -> bytes | None:
        run, _ = self._last_loaded(url)
        rows = self._reader.rows("SELECT value FROM notes WHERE run = ? AND key = ?", run, key)
        return next((note for (note,) in rows), None)

    def urls(self) -> list[EarlierUrl]:
        self._wait()
        with explained(self._reader.path):
            self._gather()
            return self._db.execute(
                "SELECT url, state, depth, referrer, kind, sha256,"
                " urls.run IN (SELECT run FROM urls WHERE reason = 'trap') AND EXISTS"
                " (SELECT 1 FROM notes WHERE notes.run = urls.run AND key = 'dull ' || url)"
                " FROM standing JOIN urls USING (run, url) JOIN responses ON id = urls.response"
            ).fetchall()

    def copy_notes(self, pattern: str) -> None:
        for run in self._runs:
            self._db.execute(
                "INSERT OR IGNORE INTO notes SELECT ?, key, value FROM notes"
                f" WHERE run = ? AND key GLOB ? AND key NOT IN {_NOTES_OF_ONE_RUN}"
                " AND key NOT GLOB 'seen *'",  # or no page that is asked for again would have news
                (self._run, run.id, pattern),
            )

    def was_asked_as(self, asker: bytes) -> bool:
        """With the same headers and credentials; see coordinator/validators.py."""
        query = "SELECT 1 FROM notes WHERE run = ? AND key = 'asker' AND value = ?"
        return all(self._db.execute(query, (run.id, asker)).fetchone() for run in self._runs)

    def carry_over(self) -> bool:
        """Make all of it the run's, if that is still empty. What is yet to be loaded is pending."""
        has_begun = self._db.execute("SELECT 1 FROM urls WHERE run = ?", (self._run,)).fetchone()
        if has_begun or not self._runs:
            return False
        self._gather()
        self.copy_notes("*")
        self._db.create_function("is_transient", 2, is_transient)
        [(last,)] = self._db.execute("SELECT coalesce(max(id), 0) FROM responses")
        for statement in (
            # A page that is gone, and that nothing links to, has been reported once.
            "DELETE FROM standing WHERE (SELECT state = 'failed' AND referrer IS NULL AND depth"
            " FROM urls WHERE run = standing.run AND url = standing.url) AND is_conclusive",
            "INSERT INTO urls SELECT :run, url, 'pending', depth, referrer, kind, NULL, NULL, NULL,"
            " NULL, 0 FROM standing JOIN urls USING (run, url) WHERE NOT is_conclusive AND (state ="
            " 'pending' OR reason = 'budget' OR is_transient(reason, status)"
            " OR (state = 'failed' AND status IS NULL))",
            "DELETE FROM standing WHERE url IN (SELECT url FROM urls WHERE run = :run)",
            "INSERT INTO urls SELECT :run, url, state, depth, referrer, kind, reason, message,"
            " iif(urls.response, :last + number, NULL), location, noindex"
            " FROM standing JOIN urls USING (run, url)",
            "INSERT INTO responses SELECT :last + number, :run, responses.status, headers,"
            " content_type, encoding, sha256, size, fetched_at, seconds, 'carried'"
            " FROM standing JOIN responses ON id = response",
            "INSERT INTO renderings SELECT :last + number, sha256, size, settled"
            " FROM standing JOIN renderings USING (response)",
        ):
            self._db.execute(statement, {"run": self._run, "last": last})
        return True

    @cached_property
    def _runs(self) -> list[StoredRun]:
        return self._reader.history.since_last_whole(self._reader.run)

    def _last_loaded(self, url: str) -> tuple[int | None, Visit | None]:
        self._wait()
        for run in self.run_ids:
            visit = self._reader.visit(url, run)
            if visit and (visit.state in ("page", "file") or visit.reason == "sitemap"):
                return run, visit
        return None, None

    def _gather(self) -> None:
        if self._is_gathered:
            return
        self._is_gathered = True
        self._db.execute(
            "CREATE TEMP TABLE standing"
            " (number INTEGER PRIMARY KEY, url UNIQUE, run, response, status, is_conclusive)"
        )
        for is_conclusive in (True, False):
            for run in self._runs:
                self._db.execute(
                    "INSERT OR IGNORE INTO standing SELECT NULL, url, urls.run, response, status,"
                    " ?1 FROM urls LEFT JOIN responses ON id = response"
                    f" WHERE urls.run = ?2 AND ({_IS_CONCLUSIVE} IS TRUE) = ?1",
                    (is_conclusive, run.id),
                )
