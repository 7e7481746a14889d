"""The index's tables, and how they are written. docs/search.rst describes them."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from pagecrawl.store.database import transaction
from pagecrawl.store.lock import is_locked
from pagecrawl.store.reader import CrawlReader

Row = TypeVar("Row")

# Raise it with any change to the tables, to what a word is, or to how a page's text is cleaned.
VERSION = 2
ROWS_A_TRANSACTION = 500
BYTES_A_TRANSACTION = 2**20
BYTES_A_WORD = 8  # roughly

# The words arrive folded and spaced, so FTS5 has only to split them.
_FTS5 = """content = '', tokenize = "ascii tokenchars '+#$_'" """
_TABLES = (
    """TABLE {}.search_state (
        version      INTEGER NOT NULL,
        stamp        TEXT,
        ranked_among INTEGER NOT NULL DEFAULT 0,
        entries      INTEGER NOT NULL DEFAULT 0,
        mean_length  REAL NOT NULL DEFAULT 0
    )""",
    """TABLE {}.search_urls (
        id       INTEGER PRIMARY KEY,
        url      TEXT NOT NULL,
        leads_to INTEGER
    )""",
    """TABLE {}.search_pages (
        id          INTEGER PRIMARY KEY,
        source      TEXT NOT NULL,
        read_among  INTEGER NOT NULL,
        digest      BLOB,
        length      INTEGER NOT NULL,
        rank        REAL NOT NULL DEFAULT 0,
        linked_from INTEGER NOT NULL DEFAULT 0
    )""",
    """TABLE {}.search_texts (
        id        INTEGER PRIMARY KEY,
        title     TEXT NOT NULL,
        landmarks TEXT NOT NULL,
        text      BLOB NOT NULL
    )""",
    """TABLE {}.search_fields (
        id            INTEGER PRIMARY KEY,
        title_words   BLOB NOT NULL,
        heading_words BLOB NOT NULL,
        text_words    BLOB NOT NULL
    )""",
    """TABLE {}.search_links (
        source INTEGER NOT NULL,
        target INTEGER NOT NULL,
        text   TEXT NOT NULL,
        PRIMARY KEY (source, target, text)
    ) WITHOUT ROWID""",
    """TABLE {}.search_entries (
        page       INTEGER PRIMARY KEY,
        tier       INTEGER NOT NULL,
        rank       REAL NOT NULL,
        link_words BLOB NOT NULL
    )""",
    f"VIRTUAL TABLE {{}}.search_words USING fts5 (title, links, headings, text, {_FTS5})",
    f"VIRTUAL TABLE {{}}.search_names USING fts5 (title, links, {_FTS5})",
    "VIRTUAL TABLE {}.search_vocabulary USING fts5vocab (search_words, col)",
)


def has_this_version(db: sqlite3.Connection, schema: str | None = None) -> bool:
    columns = db.execute(f"PRAGMA {schema + '.' if schema else ''}table_info (search_state)")
    if "version" not in [name for _, name, *_ in columns]:
        return False
    return db.execute("SELECT version FROM search_state").fetchall() == [(VERSION,)]


def create(db: sqlite3.Connection, schema: str) -> None:
    """An empty index in place of any other. One in the schema `temp` hides the file's own."""
    with transaction(db):
        # Virtual tables first: each takes its own tables with it.
        for kind, name in db.execute(
            f"SELECT type, name FROM {schema}.sqlite_master"
            " WHERE name GLOB 'search_*' AND type IN ('table', 'view') ORDER BY rootpage"
        ).fetchall():
            quoted = name.replace('"', '""')
            db.execute(f'DROP {kind} IF EXISTS {schema}."{quoted}"')
        for table in _TABLES:
            db.execute("CREATE " + table.format(schema))
        db.execute("INSERT INTO search_state (version) VALUES (?)", (VERSION,))


def in_transactions(
    reader: CrawlReader,
    write: Callable[[list[Row]], object],
    rows: Iterable[Row],
    size: Callable[[Row], int] = lambda row: 0,
) -> None:
    """Write in short transactions, and leave a running crawl its turn between them."""
    for batch in _batches(rows, size):
        with transaction(reader.db):
            start = time.monotonic()
            write(batch)
        if is_locked(reader.path):
            time.sleep(time.monotonic() - start)


def execute_in_transactions(
    reader: CrawlReader, statement: str, rows: Iterable[tuple[object, ...]]
) -> None:
    in_transactions(reader, lambda batch: reader.db.executemany(statement, batch), rows)


def _batches(rows: Iterable[Row], size: Callable[[Row], int]) -> Iterator[list[Row]]:
    batch, filled = [], 0
    for row in rows:
        batch.append(row)
        filled += size(row)
        if len(batch) == ROWS_A_TRANSACTION or filled >= BYTES_A_TRANSACTION:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch
