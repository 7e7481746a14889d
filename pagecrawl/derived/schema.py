"""The derived tables, in stages, and their views. docs/library.rst describes the views.

The stage "links" needs only a document's tree. "text" adds what the main-text model finds, and
the ranks; the search index is built on that. "facts" fills the rest of the view `metadata`.
"""

import os
import sqlite3
from itertools import chain
from typing import Literal, get_args

from pagecrawl.content import RULES_VERSION
from pagecrawl.content.readers import reads_pdf
from pagecrawl.store.database import transaction

Stage = Literal["links", "text", "facts"]
STAGES: tuple[Stage, ...] = get_args(Stage)  # the tables name each by its place here

# Raise a stage's number with any change to its tables, or to what parsing.py puts in them.
# Installing the PDF reader makes documents readable that were not.
VERSIONS: dict[Stage, str] = {
    "links": f"9{'+pdf' if reads_pdf() else ''}",
    "text": f"3.{RULES_VERSION}",
    "facts": f"1.{RULES_VERSION}",
}

_LINK_TABLES = (
    """TABLE {}.derived_state (
        version      TEXT NOT NULL,  -- of each stage
        stamp        TEXT,  -- of the crawl that derived_pages shows; null in an update
        stage        INTEGER,  -- the last that all those pages have been through
        generation   TEXT,  -- differs each time that the text tables are made anew
        ranked_among INTEGER NOT NULL DEFAULT 0,
        ranked_stamp TEXT
    )""",
    """TABLE {}.derived_urls (
        id       INTEGER PRIMARY KEY AUTOINCREMENT,
        url      TEXT NOT NULL,
        leads_to INTEGER  -- the page at which it ends, after redirects
    )""",
    # One body at one URL, in whichever runs have it.
    """TABLE {}.derived_documents (
        id          INTEGER PRIMARY KEY AUTOINCREMENT,
        url         INTEGER NOT NULL,
        fingerprint TEXT NOT NULL,
        stage       INTEGER NOT NULL  -- the last that it has been through
    )""",
    """TABLE {}.derived_references (
        document  INTEGER NOT NULL,
        position  INTEGER NOT NULL,  -- with a key's column later, SQLite 3.40 reports damage
        target    INTEGER NOT NULL,
        anchor    TEXT NOT NULL,
        text      TEXT NOT NULL,
        tag       TEXT NOT NULL,
        action    INTEGER NOT NULL,  -- as in Link
        navigates INTEGER NOT NULL,
        nofollow  INTEGER NOT NULL,
        valid     INTEGER NOT NULL,
        count     INTEGER NOT NULL,
        PRIMARY KEY (document, position)
    ) WITHOUT ROWID""",
    """TABLE {}.derived_anchors (
        document INTEGER NOT NULL,
        name     TEXT NOT NULL,
        PRIMARY KEY (document, name)
    ) WITHOUT ROWID""",
    # The documents of the run that was read last, by the id of their URL.
    """TABLE {}.derived_pages (
        id          INTEGER PRIMARY KEY,
        document    INTEGER NOT NULL,
        noindex     INTEGER NOT NULL,
        stands_in   INTEGER NOT NULL,  -- from an earlier run, as this one has not reached it
        rank        REAL NOT NULL DEFAULT 0,
        linked_from INTEGER NOT NULL DEFAULT 0
    )""",
    # The links that count as votes, from page to page.
    """VIEW {}.derived_votes AS
        SELECT page.id AS source, leads_to AS target, text
        FROM derived_pages AS page CROSS JOIN derived_references AS reference USING (document)
        CROSS JOIN derived_urls ON derived_urls.id = reference.target
        WHERE navigates AND valid AND NOT nofollow AND leads_to != page.id""",
    """VIEW {}.derived_links AS
        SELECT source.url AS source, target.url AS target, anchor, text, tag,
               navigates, nofollow, valid, count, destination.url AS destination
        FROM derived_pages AS page JOIN derived_references AS reference USING (document)
        JOIN derived_urls AS source ON source.id = page.id
        JOIN derived_urls AS target ON target.id = reference.target
        LEFT JOIN derived_urls AS destination ON destination.id = target.leads_to
        WHERE NOT stands_in""",
    # A user's own table may have one of these names, so pagecrawl's queries do not use them.
    "VIEW {}.links AS SELECT * FROM derived_links",
    "VIEW {}.metadata AS SELECT * FROM derived_metadata",
)
_TEXT_TABLES = (
    """TABLE {}.derived_texts (
        document           INTEGER PRIMARY KEY,
        text_digest        BLOB,  -- of the main text, as the page by itself shows it
        text_length        INTEGER NOT NULL,
        content_type       TEXT NOT NULL,
        title              TEXT NOT NULL,
        title_element      TEXT,  -- null unless it is HTML; `title` makes do with an <h1>
        h1s                TEXT NOT NULL,
        lang               TEXT,
        description        TEXT,
        canonical          TEXT,
        image              TEXT,
        hreflang           TEXT NOT NULL,
        images_without_alt INTEGER NOT NULL,
        problem            TEXT,
        json_ld_errors     TEXT NOT NULL,
        json_ld            TEXT NOT NULL
    )""",
    "TABLE {}.derived_lines (document INTEGER PRIMARY KEY, lines BLOB NOT NULL)",
)
_FACT_TABLES = (
    """TABLE {}.derived_facts (
        document  INTEGER PRIMARY KEY,
        author    TEXT,
        published TEXT,
        modified  TEXT,
        kind      TEXT NOT NULL,
        headline  TEXT,
        site_name TEXT,
        product   TEXT
    )""",
)
_TABLES = _LINK_TABLES, _TEXT_TABLES, _FACT_TABLES
_METADATA = """
    SELECT address.url, content_type, title, title_element, h1s, lang, description, {}
           canonical, image, json_ld, json_ld_errors, hreflang, images_without_alt, noindex,
           text_digest, text_length, problem, rank AS pagerank, linked_from {}
    FROM derived_pages AS page JOIN derived_texts USING (document) {}
    JOIN derived_urls AS address ON address.id = page.id
    WHERE NOT stands_in"""
# By stage. The view lacks the columns that are not filled, so a query gives no thin result.
_METADATA_VIEWS = (
    "SELECT 'run pagecrawl top FILE linked' AS not_built",
    _METADATA.format("", "", ""),
    _METADATA.format(
        "author, published, modified,",
        ", kind, headline, site_name, product",
        "JOIN derived_facts USING (document)",
    ),
)


def is_this_version(db: sqlite3.Connection, stage: Stage) -> bool:
    """Whether this stage is, and those before it."""
    return f"{stored_version(db, 'derived_state')} ".startswith(_versions_up_to(stage))


def _versions_up_to(stage: Stage) -> str:
    return "".join(f"{VERSIONS[each]} " for each in STAGES[: STAGES.index(stage) + 1])


def stored_version(db: sqlite3.Connection, table: str) -> object:
    if "version" not in [name for _, name, *_ in db.execute(f"PRAGMA table_info ({table})")]:
        return None
    return next(db.execute(f"SELECT version FROM {table}"), [None])[0]


def create(db: sqlite3.Connection, schema: str, stage: Stage) -> None:
    """Empty tables in place of this stage's and the later ones'. `temp` hides the file's own."""
    first = STAGES.index(stage)
    with transaction(db):
        if stage == "links":
            drop_all(db, schema, "derived_")
        for definition in chain(*_TABLES[first:]):
            kind, name, rest = definition.split(" ", 2)
            if kind == "TABLE":
                db.execute(f"DROP TABLE IF EXISTS {name.format(schema)}")
            db.execute(f"CREATE {kind} IF NOT EXISTS {name.format(schema)} {rest}")
        if stage == "links":
            db.execute("INSERT INTO derived_state (version) VALUES ('')")
        if stage != "facts":
            db.execute("UPDATE derived_state SET generation = ?", (os.urandom(8).hex(),))
        db.execute("UPDATE derived_documents SET stage = min(stage, ?)", (first - 1,))
        db.execute("UPDATE derived_state SET version = ?", (_versions_up_to(STAGES[-1]),))
        set_stamp(db, schema, None, "links")


def set_stamp(db: sqlite3.Connection, schema: str, stamp: str | None, stage: Stage) -> None:
    """Note which crawl the stages up to this one show: None while they show none whole."""
    last = STAGES.index(stage)
    db.execute("UPDATE derived_state SET (stamp, stage) = (?,?)", (stamp, last))
    drop_all(db, schema, "derived_metadata")
    db.execute(f"CREATE VIEW {schema}.derived_metadata AS {_METADATA_VIEWS[last]}")


def drop_all(db: sqlite3.Connection, schema: str, prefix: str) -> None:
    # Virtual tables have no root page and so go first: each takes its own tables with it.
    for kind, name in db.execute(
        f"SELECT type, name FROM {schema}.sqlite_master"
        " WHERE name GLOB ? AND type IN ('table', 'view') ORDER BY rootpage",
        (prefix + "*",),
    ).fetchall():
        quoted = name.replace('"', '""')
        db.execute(f'DROP {kind} IF EXISTS {schema}."{quoted}"')
