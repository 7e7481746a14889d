"""Opening a crawl file, refusing what is not one, and naming what goes wrong."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

from pagecrawl.model.errors import CrawlFileError, PagecrawlError
from pagecrawl.store import schema

OLDEST_SQLITE = (3, 34)
BUSY_SECONDS = 60
FULL_CHECK_BYTES = 2**28
LEAST_LOG_PAGES, MOST_LOG_PAGES = 200, 8000

_CAUSES = {
    sqlite3.SQLITE_NOTADB: "is not a pagecrawl crawl file",
    sqlite3.SQLITE_CORRUPT: "is damaged",
    sqlite3.SQLITE_FULL: "cannot be written: the disk is full; free some space and run again",
    sqlite3.SQLITE_IOERR: "cannot be read or written: is the disk full, or a size limit reached?",
    sqlite3.SQLITE_READONLY: "cannot be written: it or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: check its folder and its permissions",
    sqlite3.SQLITE_BUSY: "is locked by another program",
}


@contextmanager
def explained(path: str) -> Iterator[None]:
    """Turn SQLite's errors into one line about the file."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        cause = _CAUSES.get(primary_code(error), "cannot be used")
        raise CrawlFileError(f"{path} {cause} ({error})") from error


def primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def connect(path: str, query: str, timeout: float = BUSY_SECONDS) -> sqlite3.Connection:
    """A connection with no implicit transactions, usable by one thread at a time."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise PagecrawlError(
            f"crawl files need SQLite {OLDEST_SQLITE[0]}.{OLDEST_SQLITE[1]} or later, and this"
            f" Python has {sqlite3.sqlite_version}: use a newer one, or crawl with --no-store"
        )
    uri = f"{file_uri(Path(path).absolute())}?{query}"
    return sqlite3.connect(
        uri, timeout=timeout, isolation_level=None, check_same_thread=False, uri=True
    )


def file_uri(path: PurePath) -> str:
    """SQLite refuses a URI with a host, so the server of a UNC path stays in the URI's path."""
    slashed = os.fsencode(path.as_posix())
    return "file://" + quote(slashed if slashed.startswith(b"/") else b"/" + slashed, safe="/:")


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def is_writable(db: sqlite3.Connection) -> bool:
    try:
        db.execute("DELETE FROM runs WHERE 0")
    except sqlite3.OperationalError as error:
        if primary_code(error) != sqlite3.SQLITE_READONLY:
            raise
        return False
    return True


def open_existing(path: str) -> sqlite3.Connection:
    """Open a crawl file for a pass over it. It can be written, unless it is write-protected."""
    if not os.path.isfile(path):
        problem = "is a folder, not a crawl file" if os.path.isdir(path) else "does not exist"
        raise CrawlFileError(f"{path} {problem}")
    # Without a log to replay, a file in a read-only folder can only be opened as immutable.
    sealed = not os.access(Path(path).absolute().parent, os.W_OK) and not _has_log(path)
    with explained(path):
        if not _identify(path, "immutable=1" if sealed else None):
            raise CrawlFileError(f"{path} holds no crawl")
        db = connect(path, "immutable=1" if sealed else "mode=rw")
        db.execute("PRAGMA synchronous = NORMAL")
    return db


def open_for_crawl(path: str) -> sqlite3.Connection:
    """Open or create a crawl file, after making sure that writing to it can do no harm."""
    with explained(path):
        if os.path.exists(path):
            _identify(path, thoroughly=True)
        db = connect(path, "mode=rwc")
        try:
            # In WAL mode readers never block the crawl, and NORMAL loses no commit to kill -9.
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute("PRAGMA cache_size = -16384")  # KiB; URLs and hashes land all over the file
            db.execute("PRAGMA journal_size_limit = 67108864")
            db.execute("PRAGMA secure_delete = OFF")
        except BaseException:
            db.close()
            raise
    return db


def fit_log_to_file(db: sqlite3.Connection) -> None:
    """Closing waits until the log has been moved into the file, so a small file has a small log.

    A large one has a large log, in which the same page of an index is replaced many times over.
    """
    (pages,) = db.execute("PRAGMA page_count").fetchone()
    log_pages = min(max(pages // 8, LEAST_LOG_PAGES), MOST_LOG_PAGES)
    db.execute(f"PRAGMA wal_autocheckpoint = {log_pages}")


def _has_log(path: str) -> bool:
    return any(os.path.exists(os.path.realpath(path) + end) for end in ("-wal", "-journal"))


def _identify(path: str, query: str | None = None, thoroughly: bool = False) -> bool:
    """True for a crawl file that this version can read, False for an empty file; else raise."""
    # Closing a writable connection would move a log into the file; a read-only one leaves
    # an empty log behind where there was none.
    with closing(connect(path, query or ("mode=ro" if _has_log(path) else "mode=rw"))) as db:
        application, version, tables = db.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if not (application or version or tables):
            if os.path.getsize(path) == 1:  # which SQLite takes for an empty database
                raise CrawlFileError(f"{path} {_CAUSES[sqlite3.SQLITE_NOTADB]}")
            return False
        if application != schema.APPLICATION_ID:
            raise CrawlFileError(f"{path} is another program's database, not a crawl file")
        if version > schema.VERSION:
            raise CrawlFileError(
                f"{path} has format {version}, and this pagecrawl reads up to"
                f" {schema.VERSION}: upgrade pagecrawl"
            )
        if thoroughly:
            _check_integrity(db, path)
    return True


def _check_integrity(db: sqlite3.Connection, path: str) -> None:
    # Reading every body of a large file would hold up each resume for minutes.
    tables = ["urls"]
    if os.path.getsize(path) < FULL_CHECK_BYTES:
        # Not the virtual tables, which have no root page: SQLite 3.44 calls a sound FTS5 index
        # damaged. Checking sqlite_master covers the list of free pages.
        stored = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage")
        tables = ["sqlite_master", *(name for (name,) in stored)]
    for table in tables:
        quoted = table.replace('"', '""')
        (verdict,) = db.execute(f'PRAGMA quick_check("{quoted}")').fetchone()
        if verdict != "ok":
            raise CrawlFileError(f"{path} is damaged ({verdict.splitlines()[-1]})")
