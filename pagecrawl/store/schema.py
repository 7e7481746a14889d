"""The tables of a crawl file, and how rows become records. docs/crawl-file.rst describes them."""

import json
from collections.abc import Sequence
from typing import Any

from pagecrawl.records import Response, Visit

APPLICATION_ID = int.from_bytes(b"PgCr", "big")
VERSION = 1

CREATE = f"""
BEGIN IMMEDIATE;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};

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
    SELECT * FROM visits WHERE run = (SELECT max(id) FROM runs) AND state = 'page';
COMMIT;
"""


def visit_from_row(row: Sequence[Any]) -> Visit:
    """A row of the `visits` view as a record, without its body."""
    _, url, state, depth, referrer, kind, reason, message, location, noindex, *answer = row
    status, headers, content_type, encoding, *facts = answer
    response = None
    if status is not None:
        pairs = tuple((name, value) for name, value in json.loads(headers))
        response = Response(status, pairs, content_type, encoding, None, *facts)
    return Visit(
        url, state, depth, referrer, kind, reason, message, response, location, bool(noindex)
    )
