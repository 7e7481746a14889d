"""Keeping the derived tables in step with a reader's run.

Each step does only what is left to do, so the next update carries on one that was killed.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from pagecrawl.derived import schema
from pagecrawl.derived.documents import Documents, document_ids
from pagecrawl.derived.graph import update_destinations, update_ranks
from pagecrawl.derived.readables import Readable, RunPages, stamp_of
from pagecrawl.derived.schema import STAGES, Stage
from pagecrawl.derived.workspace import Workspace
from pagecrawl.store.database import transaction
from pagecrawl.store.reader import CrawlReader

# Ranking reads every link. While a crawl of this size runs, it waits for this much growth.
LARGE_CRAWL = 2000
GROWTH_TO_RANK_AGAIN = 1.5


def current_tables(
    reader: CrawlReader, processes: int | None = None, progress: bool = False, stage: Stage = "text"
) -> AbstractContextManager[sqlite3.Connection]:
    """A connection on which the derived tables show the reader's run, and hold still."""
    workspace, stamp = Workspace(reader, processes, progress, stage), stamp_of(reader)
    return workspace.holding(lambda: is_current(workspace, stamp), lambda: update(workspace, stamp))


@contextmanager
def parsed_documents(
    workspace: Workspace, readables: Sequence[Readable]
) -> Iterator[dict[tuple[str, str], int]]:
    """Parse these alone, of whichever runs. Gives the documents' ids by URL and fingerprint."""

    def has_all() -> bool:
        is_built = schema.is_this_version(workspace.db, workspace.stage)
        known = document_ids(workspace.db, workspace.stage) if is_built else {}
        return all(readable[:2] in known for readable in readables)

    def add() -> None:
        documents = _open_documents(workspace)
        documents.add_missing(readables)
        documents.forget_unused()

    if not readables:
        yield {}
        return
    with workspace.holding(has_all, add) as db:
        yield document_ids(db, workspace.stage)


def is_current(workspace: Workspace, stamp: str) -> bool:
    db, stage = workspace.db, workspace.stage
    query = f"SELECT 1 FROM derived_state WHERE stamp = ? AND stage >= {STAGES.index(stage)}"
    return schema.is_this_version(db, stage) and bool(db.execute(query, (stamp,)).fetchall())


def update(workspace: Workspace, stamp: str) -> None:
    db, reader = workspace.db, workspace.reader
    documents, run_pages = _open_documents(workspace), RunPages(reader)
    documents.add_missing(run_pages.readables.values())
    with transaction(db):
        schema.set_stamp(db, workspace.schema, None, "links")
    _update_pages(workspace, run_pages, documents)
    update_destinations(workspace, run_pages, documents.url_ids)
    [(ranked_among,)] = db.execute("SELECT ranked_among FROM derived_state")
    pages, is_crawling = len(run_pages.readables), reader.state_of(reader.run) == "running"
    if not (is_crawling and LARGE_CRAWL <= pages < GROWTH_TO_RANK_AGAIN * ranked_among):
        documents.forget_unused()
        if workspace.stage != "links":
            update_ranks(workspace)
            db.execute(
                "UPDATE derived_state SET (ranked_among, ranked_stamp) = (?,?)", (pages, stamp)
            )
    with transaction(db):
        schema.set_stamp(db, workspace.schema, stamp, workspace.stage)


def _open_documents(workspace: Workspace) -> Documents:
    for stage in STAGES[: STAGES.index(workspace.stage) + 1]:
        if workspace.must_create("derived_state", schema.is_this_version(workspace.db, stage)):
            schema.create(workspace.db, workspace.schema, stage)
    return Documents(workspace)


def _update_pages(workspace: Workspace, run_pages: RunPages, documents: Documents) -> None:
    run = workspace.reader.run.id
    wanted = {
        (documents.url_ids[url], documents.id_of(readable), readable.noindex, readable.run != run)
        for url, readable in run_pages.readables.items()
    }
    stored = set(workspace.db.execute("SELECT id, document, noindex, stands_in FROM derived_pages"))
    gone = {page for page, *_ in stored} - {page for page, *_ in wanted}
    workspace.execute_for_each("DELETE FROM derived_pages WHERE id = ?", zip(sorted(gone)))
    workspace.execute_for_each(
        "INSERT INTO derived_pages (id, document, noindex, stands_in) VALUES (?,?,?,?)"
        " ON CONFLICT (id) DO UPDATE SET (document, noindex, stands_in)"
        " = (excluded.document, excluded.noindex, excluded.stands_in)",
        sorted(wanted - stored),
    )
