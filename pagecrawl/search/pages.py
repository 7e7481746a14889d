"""The first step of an update: split new and changed pages into words, and drop those gone."""

import sqlite3
from collections.abc import Iterator
from functools import partial

from pagecrawl.content.boilerplate import Sample, sample_of
from pagecrawl.content.text import Cleaner
from pagecrawl.derived.documents import packed_lines, unpack_lines
from pagecrawl.derived.templates import sampled_urls, with_templates
from pagecrawl.derived.workspace import Workspace
from pagecrawl.model.urls import origin_of
from pagecrawl.pools.passes import map_on_pool
from pagecrawl.search.analysis import Analysis, Unindexed, analyse
from pagecrawl.search.entries import remove_entries
from pagecrawl.search.tables import BYTES_A_WORD

# Among fewer pages, as early in a crawl, a site's repeating blocks are not yet known well.
PAGES_TO_KNOW_A_SITE = 200


def update_pages(workspace: Workspace) -> None:
    db = workspace.db
    [(pages,)] = db.execute("SELECT count(*) FROM derived_pages")
    outdated = db.execute(
        """SELECT id, length FROM search_documents AS indexed
        WHERE (read_among < ? AND 2 * read_among <= ?) OR NOT EXISTS (
            SELECT 1 FROM derived_pages
            WHERE id = indexed.id AND document = indexed.document AND NOT noindex
        )""",
        (PAGES_TO_KNOW_A_SITE, pages),
    ).fetchall()
    workspace.write(partial(_remove, db), outdated, lambda page: BYTES_A_WORD * page[1])
    missing = db.execute(
        "SELECT id FROM derived_pages WHERE NOT noindex EXCEPT SELECT id FROM search_documents"
    ).fetchall()
    if missing:
        analyses = map_on_pool(
            partial(analyse, with_templates(Cleaner(), _samples(workspace))),
            (_load(db, page) for (page,) in missing),
            processes=workspace.processes,
            progress=workspace.label("Finding words"),
            total=len(missing),
        )
        workspace.write(partial(_add, db, pages), analyses, lambda each: BYTES_A_WORD * each.length)


def _samples(workspace: Workspace) -> Iterator[tuple[str, Sample]]:
    """Of the pages that an export learns from, so that both have the same text."""
    db, reader = workspace.db, workspace.reader
    ids = dict(db.execute("SELECT url, id FROM derived_pages JOIN derived_urls USING (id)"))
    [(stand_ins,)] = db.execute("SELECT total(stands_in) FROM derived_pages")
    earlier = reader.history.baseline(reader.run) if 2 * stand_ins > len(ids) else None
    for url in sampled_urls(reader, (earlier or reader.run).id):
        if url in ids:
            page = _load(db, ids[url])
            yield origin_of(url), sample_of(page.title, unpack_lines(page.lines))


def _load(db: sqlite3.Connection, page: int) -> Unindexed:
    [(document, url, title, lang, fingerprint)] = db.execute(
        "SELECT document, address.url, title, lang, fingerprint"
        " FROM derived_pages AS page JOIN derived_urls AS address USING (id)"
        " JOIN derived_documents ON derived_documents.id = document"
        " JOIN derived_texts USING (document) WHERE page.id = ?",
        (page,),
    )
    return Unindexed(page, document, url, title, lang, fingerprint, packed_lines(db, document))


def _remove(db: sqlite3.Connection, pages: list[tuple[int, int]]) -> None:
    remove_entries(db, [page for page, _ in pages])
    for table in ("search_documents", "search_texts", "search_fields"):
        db.executemany(f"DELETE FROM {table} WHERE id = ?", [(page,) for page, _ in pages])


def _add(db: sqlite3.Connection, read_among: int, analyses: list[Analysis]) -> None:
    for page, document, *facts, shown, words in analyses:
        row = page, document, read_among, *facts
        db.execute("INSERT INTO search_documents VALUES (?,?,?,?,?,?,?)", row)
        db.execute("INSERT INTO search_texts VALUES (?,?)", (page, shown))
        db.execute("INSERT INTO search_fields VALUES (?,?)", (page, words))
