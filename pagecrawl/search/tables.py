"""The index's tables, all of which can be made anew from the derived ones."""

import json
import sqlite3
from typing import NamedTuple

from pagecrawl.derived.schema import drop_all, stored_version
from pagecrawl.model.bodies import pack, unpack
from pagecrawl.search.positions import Text
from pagecrawl.store.database import transaction
from pagecrawl.words.languages import STEMMER_VERSION

# Raise it with any change to the tables, to what a word is, or to the impacts.
VERSION = 5
BYTES_A_WORD = 8  # roughly

_TABLES = (
    """TABLE {}.search_state (
        version      INTEGER NOT NULL,
        stemmer      TEXT NOT NULL,
        generation   TEXT NOT NULL,  -- of the derived tables, whose ids these tables use
        stamp        TEXT,
        entries      INTEGER NOT NULL DEFAULT 0,
        page_length    REAL NOT NULL DEFAULT 1,  -- means, in words
        section_length REAL NOT NULL DEFAULT 1
    )""",
    # Each page, by the id of its URL. Equal pages share a digest, and have one entry.
    """TABLE {}.search_documents (
        id         INTEGER PRIMARY KEY,
        document   INTEGER NOT NULL,
        read_among INTEGER NOT NULL,  -- the pages that the crawl had then
        digest     BLOB NOT NULL,
        language   TEXT NOT NULL,
        length     INTEGER NOT NULL,
        sections   INTEGER NOT NULL
    )""",
    "TABLE {}.search_texts (id INTEGER PRIMARY KEY, words BLOB NOT NULL, shown BLOB NOT NULL)",
    """TABLE {}.search_entries (
        page       INTEGER PRIMARY KEY,
        rank       REAL NOT NULL,
        link_words TEXT NOT NULL,
        segment    INTEGER
    )""",
    """TABLE {}.search_segments (
        id       INTEGER PRIMARY KEY AUTOINCREMENT,
        language TEXT NOT NULL,
        pages    BLOB NOT NULL,
        priors   BLOB NOT NULL  -- a byte for each page, by its PageRank; 0 if it has left
    )""",
    """TABLE {}.search_postings (
        segment INTEGER NOT NULL,
        stem    TEXT NOT NULL,
        forms   TEXT,  -- the words that have this stem; null if it alone does
        impacts BLOB NOT NULL,
        PRIMARY KEY (segment, stem)
    ) WITHOUT ROWID""",
    "TABLE {}.search_spellings (length INTEGER PRIMARY KEY, words BLOB NOT NULL)",
    # The words arrive folded and spaced, so FTS5 has only to split them.
    """VIRTUAL TABLE {}.search_words USING fts5 (
        title, links, text, content = '', columnsize = 0, tokenize = "ascii tokenchars '+#$_'"
    )""",
    "VIRTUAL TABLE {}.search_vocabulary USING fts5vocab (search_words, col)",
)


class Shown(NamedTuple):
    """What a hit shows."""

    text: str
    sections: list[tuple[int, str, str]]  # the offset, heading and anchor; those two may be empty


class Words(NamedTuple):
    """What a query is compared with. The text's words are folded, and places count them from 0."""

    title: str
    text: Text
    starts: list[int]  # the place of each section, and last the text's end
    heading_ends: list[int]
    spellings: str  # the tokens whose stems depend on their accents or capitals

    def section(self, number: int) -> range:
        return range(self.starts[number], self.starts[number + 1])


class Lengths(NamedTuple):
    """The means of a crawl, in words."""

    page: float
    section: float


def packed(fields: Shown | Words) -> bytes:
    text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    return pack(text.encode(errors="surrogatepass"))  # Text.codes may be any code points


def read_shown(db: sqlite3.Connection, page: int) -> Shown:
    [(shown,)] = db.execute("SELECT shown FROM search_texts WHERE id = ?", (page,))
    return Shown(*json.loads(unpack(shown)))


def read_words(db: sqlite3.Connection, page: int) -> Words:
    [(words,)] = db.execute("SELECT words FROM search_texts WHERE id = ?", (page,))
    title, text, *rest = json.loads(unpack(words))
    return Words(title, Text(*text), *rest)


def read_lengths(db: sqlite3.Connection) -> Lengths:
    [lengths] = db.execute("SELECT page_length, section_length FROM search_state")
    return Lengths(*lengths)


def is_this_version(db: sqlite3.Connection) -> bool:
    """Whether the index is of this version, and was made from today's derived tables."""
    if stored_version(db, "search_state") != VERSION:
        return False
    query = "SELECT stemmer FROM search_state JOIN derived_state USING (generation)"
    return db.execute(query).fetchall() == [(STEMMER_VERSION,)]


def create(db: sqlite3.Connection, schema: str) -> None:
    """An empty index in place of any other. One in the schema `temp` hides the file's own."""
    with transaction(db):
        drop_all(db, schema, "search_")
        for table in _TABLES:
            db.execute("CREATE " + table.format(schema))
        db.execute(
            "INSERT INTO search_state (version, stemmer, generation)"
            " SELECT ?, ?, generation FROM derived_state",
            (VERSION, STEMMER_VERSION),
        )
