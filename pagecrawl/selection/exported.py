"""What exports of rows have given out, kept in the crawl file so that it outlasts their runs."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from pagecrawl.store.database import open_existing, transaction

MOST_KEYS = 20

_TABLES = (
    "exports (key TEXT, run INTEGER, is_sync INTEGER, PRIMARY KEY (key, run, is_sync))",
    # The digest is null once the page's deletion is given out, and empty if an export lacked it.
    "exported_pages (key TEXT, url TEXT, digest BLOB, run INTEGER, PRIMARY KEY (key, url))"
    " WITHOUT ROWID",
)


class Given(NamedTuple):
    digest: bytes | None
    run: int  # in which it came to have this digest


class ExportLog:
    """The log of the exports whose options have the digest `key`, and one more that is under way.

    A sync is an export with --changed and no --since. Other exports between two syncs can only
    add to what the second gives out, so a look at the crawl never costs its consumer a change.
    """

    def __init__(self, path: str, key: str) -> None:
        self._key = key
        self._db = open_existing(path)
        self._db.execute("CREATE TEMP TABLE now (url TEXT PRIMARY KEY, digest BLOB) WITHOUT ROWID")
        exists = self._rows("SELECT 1 FROM sqlite_master WHERE name = 'exports'")
        query = "SELECT run, is_sync FROM exports WHERE key = ?"
        exports = self._rows(query, key) if exists else []
        self.runs: set[int] = {run for run, _ in exports}
        self._syncs: set[int] = {run for run, is_sync in exports if is_sync}

    def close(self) -> None:
        self._db.close()

    def run_before(self, run: int) -> int | None:
        """What a sync of `run` goes on from. Being earlier, it is the same if that is repeated."""
        run = max(self.runs | {run})
        synced, others = ([n for n in each if n < run] for each in (self._syncs, self.runs))
        return max(synced or others, default=None)

    def given(self, url: str) -> Given | None:
        query = "SELECT digest, run FROM exported_pages WHERE key = ? AND url = ?"
        rows = self._rows(query, self._key, url) if self.runs else []
        return Given(*rows[0]) if rows else None

    def add(self, url: str, digest: bytes) -> None:
        self._db.execute("INSERT INTO now VALUES (?,?)", (url, digest))

    def __contains__(self, url: object) -> bool:
        """Whether the export under way has the page."""
        return bool(self._rows("SELECT 1 FROM now WHERE url = ?", url))

    def held(self) -> set[str]:
        """The pages that were given out, and not deleted since."""
        return self._urls("digest NOT NULL")

    def deleted_after(self, run: int) -> set[str]:
        return self._urls("digest IS NULL AND run > ?", run)

    def record(self, run: int, is_sync: bool, deleted: Iterable[str]) -> None:
        """To be called once the output is whole."""
        latest = max(self.runs | {run})
        if run < latest and not is_sync:
            return
        # A run may have been resumed since its sync, and what came of that is due in the next.
        due = latest + (latest in self._syncs and not is_sync)
        db, key = self._db, self._key
        with transaction(db):
            for table in _TABLES:
                db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
            db.executemany("INSERT INTO now VALUES (?, NULL)", ((url,) for url in deleted))
            db.execute(
                "INSERT INTO exported_pages SELECT ?, url, digest, ? FROM now WHERE true"
                " ON CONFLICT (key, url) DO UPDATE SET digest = excluded.digest, run = excluded.run"
                " WHERE digest IS NOT excluded.digest",
                (key, due),
            )
            # What it lacks stays due if a sync owed it; the reader of any other starts afresh.
            db.execute(
                "UPDATE exported_pages SET digest = x'' WHERE key = ? AND length(digest)"
                " AND run > ? AND url NOT IN (SELECT url FROM now)",
                (key, (is_sync and self.run_before(run)) or 0),
            )
            db.execute("INSERT OR REPLACE INTO exports VALUES (?,?,?)", (key, latest, is_sync))
            for (stale,) in self._rows(
                "SELECT key FROM exports WHERE key != ? GROUP BY key"
                " ORDER BY max(is_sync) DESC, max(rowid) DESC LIMIT -1 OFFSET ?",
                key,
                MOST_KEYS - 1,
            ):
                db.execute("DELETE FROM exports WHERE key = ?", (stale,))
                db.execute("DELETE FROM exported_pages WHERE key = ?", (stale,))

    def _urls(self, condition: str, *parameters: object) -> set[str]:
        query = f"SELECT url FROM exported_pages WHERE key = ? AND {condition}"
        return {url for (url,) in self._rows(query, self._key, *parameters)} if self.runs else set()

    def _rows(self, sql: str, *parameters: object) -> list[Any]:
        return self._db.execute(sql, parameters).fetchall()
