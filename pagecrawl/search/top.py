"""The most frequent words, and the most linked and highest ranked pages."""

from typing import Any

from pagecrawl.search.engine import checked_limit
from pagecrawl.search.index import current_index
from pagecrawl.store.reader import CrawlReader

_PAGES = (
    "SELECT url, {0} FROM search_pages JOIN search_urls USING (id)"
    " WHERE digest NOT NULL AND {0} > 0 ORDER BY {0} DESC, url LIMIT ?"
)


def most_frequent_words(
    reader: CrawlReader, limit: int, progress: bool = False
) -> list[tuple[str, int, int]]:
    """Each word with how often the pages' texts hold it, and how many of them do."""
    query = (
        "SELECT term, cnt, doc FROM search_vocabulary"
        " WHERE col = 'text' AND term NOT GLOB '[_+$£¥\u20a0-\u20c0]*'"
        " ORDER BY cnt DESC, term LIMIT ?"
    )
    return _top(reader, query, limit, progress)


def most_linked(reader: CrawlReader, limit: int, progress: bool = False) -> list[tuple[str, int]]:
    """Each URL with the number of other pages that link to it."""
    return _top(reader, _PAGES.format("linked_from"), limit, progress)


def highest_ranked(
    reader: CrawlReader, limit: int, progress: bool = False
) -> list[tuple[str, float]]:
    """Each URL with its PageRank. The ranks of all loaded pages add up to 1."""
    return _top(reader, _PAGES.format("rank"), limit, progress)


def _top(reader: CrawlReader, query: str, limit: int, progress: bool) -> list[Any]:
    limit = checked_limit(limit)
    with current_index(reader, progress) as db:
        return db.execute(query, (limit,)).fetchall()
