"""Keeping the index in step with the derived tables."""

import sqlite3
from contextlib import AbstractContextManager

from pagecrawl.derived import update as derived
from pagecrawl.derived.readables import stamp_of
from pagecrawl.derived.workspace import Workspace
from pagecrawl.search import tables
from pagecrawl.search.entries import add_unranked_entries, update_entries
from pagecrawl.search.pages import update_pages
from pagecrawl.search.segments import update_segments
from pagecrawl.search.spelling import update_spellings
from pagecrawl.store.reader import CrawlReader


def current_index(
    reader: CrawlReader, progress: bool = False
) -> AbstractContextManager[sqlite3.Connection]:
    """A connection on which the index shows the reader's run, and holds still."""
    workspace, stamp = Workspace(reader, progress=progress), stamp_of(reader)
    return workspace.holding(
        lambda: _is_current(workspace, stamp), lambda: _update(workspace, stamp)
    )


def count_entries(reader: CrawlReader) -> int:
    """How many different pages a search can find."""
    with current_index(reader) as db:
        [(entries,)] = db.execute("SELECT entries FROM search_state")
    return int(entries)


def most_frequent_words(
    reader: CrawlReader, limit: int, progress: bool = False
) -> list[tuple[str, int, int]]:
    """Each word with how often the pages' texts hold it, and how many of them do."""
    query = (
        "SELECT term, cnt, doc FROM search_vocabulary"
        " WHERE col = 'text' AND term NOT GLOB '[_+$£¥\u20a0-\u20c0]*'"
        " ORDER BY cnt DESC, term LIMIT ?"
    )
    with current_index(reader, progress) as db:
        return db.execute(query, (limit,)).fetchall()


def _is_current(workspace: Workspace, stamp: str) -> bool:
    db = workspace.db
    if not (derived.is_current(workspace, stamp) and tables.is_this_version(db)):
        return False
    return db.execute("SELECT stamp FROM search_state").fetchall() == [(stamp,)]


def _update(workspace: Workspace, stamp: str) -> None:
    """Each step does only what is left to do, so the next update carries on a broken one."""
    db = workspace.db
    if not derived.is_current(workspace, stamp):
        derived.update(workspace, stamp)
    if workspace.must_create("search_state", tables.is_this_version(db)):
        tables.create(db, workspace.schema)
    db.execute("UPDATE search_state SET stamp = NULL")
    update_pages(workspace)
    is_ranked = db.execute("SELECT 1 FROM derived_state WHERE ranked_stamp = stamp").fetchall()
    if is_ranked:
        update_entries(workspace)
    else:
        add_unranked_entries(workspace)
    db.execute(
        """UPDATE search_state SET (entries, page_length, section_length) = (
            SELECT count(*), (total(length) + 1) / max(count(*), 1),
                (total(length) + 1) / max(total(sections), 1)
            FROM search_entries JOIN search_documents ON id = page
        )"""
    )
    update_segments(workspace)
    if is_ranked:
        update_spellings(db)
    db.execute("UPDATE search_state SET stamp = ?", (stamp,))
