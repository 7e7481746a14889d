"""The index's tables. docs/search.rst describes them."""

import sqlite3

from pagecrawl.derived.schema import drop_all, stored_version
from pagecrawl.store.database import transaction

# Raise it with any change to the tables, or to what a word is.
VERSION = 3
BYTES_A_WORD = 8  # roughly

# The words arrive folded and spaced, so FTS5 has only to split them.
_FTS5 = """content = '', tokenize = "ascii tokenchars '+#$_'" """
_TABLES = (
    """TABLE {}.search_state (
        version      INTEGER NOT NULL,
        generation   TEXT NOT NULL,  -- of the derived tables, whose ids these tables use
        stamp        TEXT,
        entries      INTEGER NOT NULL DEFAULT 0,
        mean_length  REAL NOT NULL DEFAULT 0
    )""",
    """TABLE {}.search_documents (
        id         INTEGER PRIMARY KEY,
        document   INTEGER NOT NULL,
        read_among INTEGER NOT NULL,
        digest     BLOB NOT NULL,
        length     INTEGER NOT NULL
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
    """TABLE {}.search_entries (
        page       INTEGER PRIMARY KEY,
        tier       INTEGER NOT NULL,
        rank       REAL NOT NULL,
        link_words BLOB NOT NULL
    )""",
    f"VIRTUAL TABLE {{}}.search_words USING fts5 (title, links, headings, text, {_FTS5})",
    f"VIRTUAL TABLE {{}}.search_names USING fts5 (title, links, {_FTS5})",
    "VIRTUAL TABLE {}.search_vocabulary USING fts5vocab (search_words, col)",
    "VIEW {}.search_urls AS SELECT id, url, leads_to FROM derived_urls",
    """VIEW {}.search_pages AS
        SELECT id, digest, coalesce(length, 0) AS length, rank, linked_from
        FROM derived_pages LEFT JOIN search_documents USING (id)""",
    """VIEW {}.search_links AS
        SELECT DISTINCT source, target, text FROM derived_votes
        JOIN derived_urls ON id = target WHERE url LIKE 'http:%' OR url LIKE 'https:%' """,
)


def is_this_version(db: sqlite3.Connection) -> bool:
    """Whether the index is of this version, and was made from today's derived tables."""
    query = "SELECT 1 FROM search_state JOIN derived_state USING (generation)"
    return stored_version(db, "search_state") == VERSION and bool(db.execute(query).fetchall())


def create(db: sqlite3.Connection, schema: str) -> None:
    """An empty index in place of any other. One in the schema `temp` hides the file's own."""
    with transaction(db):
        drop_all(db, schema, "search_")
        for table in _TABLES:
            db.execute("CREATE " + table.format(schema))
        db.execute(
            "INSERT INTO search_state (version, generation)"
            " SELECT ?, generation FROM derived_state",
            (VERSION,),
        )
