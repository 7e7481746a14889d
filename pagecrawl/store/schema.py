"""The tables of a crawl file, and how rows become records. docs/library.rst describes them."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any

from pagecrawl.model.records import Rendering, Response, Visit

APPLICATION_ID = int.from_bytes(b"PgCr", "big")
VERSION = 2

_FORMAT_1 = """
CREATE TABLE runs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    state      TEXT NOT NULL,
    started_at REAL NOT NULL,
    seconds    REAL NOT NULL DEFAULT 0,
    seeds      TEXT NOT NULL,
    settings   TEXT NOT NULL
);
CREATE TABLE urls (
    run      INTEGER NOT NULL REFERENCES runs,
    url      TEXT NOT NULL,
    state    TEXT NOT NULL,
    depth    INTEGER NOT NULL,
    referrer TEXT,
    kind     TEXT NOT NULL,
    reason   TEXT,
    message  TEXT,
    response INTEGER REFERENCES responses,
    location TEXT,
    noindex  INTEGER NOT NULL,
    PRIMARY KEY (run, url)
) WITHOUT ROWID;
CREATE TABLE responses (
    id           INTEGER PRIMARY KEY,
    run          INTEGER NOT NULL REFERENCES runs,
    status       INTEGER NOT NULL,
    headers      TEXT NOT NULL,
    content_type TEXT NOT NULL,
    encoding     TEXT NOT NULL,
    sha256       BLOB REFERENCES bodies (sha256),
    size         INTEGER NOT NULL,
    fetched_at   REAL NOT NULL,
    seconds      REAL NOT NULL,
    source       TEXT NOT NULL
);
CREATE TABLE bodies (
    id     INTEGER PRIMARY KEY,
    sha256 BLOB NOT NULL UNIQUE,
    zstd   BLOB NOT NULL
);
CREATE TABLE checks (
    run        INTEGER NOT NULL REFERENCES runs,
    url        TEXT NOT NULL,
    state      TEXT NOT NULL,
    reason     TEXT,
    message    TEXT,
    status     INTEGER,
    location   TEXT,
    checked_at REAL NOT NULL,
    PRIMARY KEY (run, url)
) WITHOUT ROWID;

CREATE VIEW visits AS
    SELECT urls.run, url, state, depth, referrer, kind, reason, message, location, noindex,
           status, headers, content_type, encoding, sha256, size, fetched_at, seconds, source
    FROM urls LEFT JOIN responses ON responses.id = urls.response;
CREATE VIEW pages AS
    SELECT * FROM visits WHERE run = (SELECT max(id) FROM runs) AND state = 'page'
"""
# Format 2 only adds tables, so that a file of format 1 reads as one in which they are empty.
_ADDED_IN_FORMAT_2 = (
    """renderings (
    response INTEGER PRIMARY KEY,
    sha256   BLOB NOT NULL,
    size     INTEGER NOT NULL,
    settled  INTEGER NOT NULL
)""",
    """body_parts (
    sha256 BLOB NOT NULL,
    part   INTEGER NOT NULL,
    zstd   BLOB NOT NULL,
    PRIMARY KEY (sha256, part)
)""",
    """endings (
    run      INTEGER PRIMARY KEY,
    pages    INTEGER NOT NULL,
    complete INTEGER NOT NULL
)""",
    """warnings (
    run     INTEGER NOT NULL,
    code    TEXT NOT NULL,
    message TEXT NOT NULL
)""",
    """imports (
    run  INTEGER NOT NULL,
    file TEXT NOT NULL
)""",
    """notes (
    run   INTEGER NOT NULL,
    key   TEXT NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (run, key)
)""",
)
TABLES_WITH_RUN = ("urls", "responses", "checks", "endings", "warnings", "imports", "notes")

SELECT_VISITS = """
SELECT url, state, depth, referrer, kind, reason, message, location, noindex,
       status, headers, content_type, encoding, responses.sha256, responses.size,
       fetched_at, seconds, source, renderings.sha256, renderings.size, settled
FROM urls LEFT JOIN responses ON responses.id = urls.response
LEFT JOIN renderings ON renderings.response = urls.response
"""


def upgrade(db: sqlite3.Connection) -> None:
    """Bring an empty or older file to this format, within the caller's transaction."""
    version = _version_of(db)
    if version < 1:
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        for statement in _FORMAT_1.split(";"):
            db.execute(statement)
    if version < 2:
        for table in _ADDED_IN_FORMAT_2:
            db.execute(f"CREATE TABLE {table}")
        db.execute(f"PRAGMA user_version = {VERSION}")


def stand_in_for_newer_tables(db: sqlite3.Connection) -> None:
    """Let this connection read an older file as if it were of this format, without changing it."""
    if _version_of(db) < 2:
        for table in _ADDED_IN_FORMAT_2:
            db.execute(f"CREATE TEMP TABLE {table}")


def _version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def visit_from_row(row: Sequence[Any]) -> Visit:
    """A row of `SELECT_VISITS` as a record, without its bodies."""
    url, state, depth, referrer, kind, reason, message, location, noindex = row[:9]
    status, headers, content_type, encoding, sha256, size, fetched_at, seconds, source = row[9:18]
    response = None
    if status is not None:
        pairs = tuple((name, value) for name, value in json.loads(headers))
        rendering = row[18] and Rendering(None, row[18], row[19], bool(row[20]))
        facts = sha256, size, fetched_at, seconds, source
        response = Response(status, pairs, content_type, encoding, None, *facts, rendering)
    return Visit(
        url, state, depth, referrer, kind, reason, message, response, location, bool(noindex)
    )
