"""Pages that are copies of the page which they name as canonical."""

import sqlite3

from pagecrawl.derived.update import current_tables
from pagecrawl.model.records import follow
from pagecrawl.store.reader import CrawlReader


def canonical_urls(
    reader: CrawlReader, processes: int | None = None, progress: bool = False
) -> dict[str, str]:
    """For each copy, its canonical URL: one that loaded, is indexable and has the same text."""
    with current_tables(reader, processes, progress) as db:
        return find_copies(reader, db)


def find_copies(reader: CrawlReader, db: sqlite3.Connection) -> dict[str, str]:
    """The same, from tables that are up to date."""
    claims = db.execute(
        "SELECT url, canonical, coalesce(text_digest, title) FROM derived_metadata"
        " WHERE canonical != url"
    ).fetchall()
    if not claims:
        return {}
    # Pages with no text, such as those of a gallery, must at least have the same title.
    texts = dict(
        db.execute(
            "SELECT url, coalesce(text_digest, title) FROM derived_metadata WHERE NOT noindex"
        )
    )
    originals = {}
    for url, named, text in claims:
        visit = reader.visit(named)
        original = follow(visit, reader.visit)[-1].url if visit else url
        if original != url and texts.get(original) == text:
            originals[url] = original
    return {url: end for url in originals if (end := _last_named(url, originals))}


def _last_named(url: str, originals: dict[str, str]) -> str | None:
    """A canonical page may name another in turn. Pages that name each other are all kept."""
    passed = set()
    while url in originals:
        if url in passed:
            return None
        passed.add(url)
        url = originals[url]
    return url
