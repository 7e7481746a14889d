"""Questions about the pages of a run that the derived tables answer at once."""

from typing import Any

from pagecrawl.derived.update import current_tables
from pagecrawl.derived.workspace import Workspace
from pagecrawl.store.reader import CrawlReader

_BEST = (
    "SELECT url, {0} FROM derived_pages JOIN derived_urls USING (id)"
    " WHERE NOT noindex AND {0} > 0 ORDER BY {0} DESC, url LIMIT ?"
)


def most_linked(reader: CrawlReader, limit: int, progress: bool = False) -> list[tuple[str, int]]:
    """Each URL with the number of other pages that link to it."""
    return _ask(reader, progress, _BEST.format("linked_from"), limit)


def highest_ranked(
    reader: CrawlReader, limit: int, progress: bool = False
) -> list[tuple[str, float]]:
    """Each URL with its PageRank. The ranks of all loaded pages add up to 1."""
    return _ask(reader, progress, _BEST.format("rank"), limit)


def title_elements(reader: CrawlReader, progress: bool = False) -> list[tuple[str, str]]:
    """Each HTML page, in URL order, with the text of its <title>."""
    query = (
        "SELECT url, title_element FROM derived_metadata WHERE title_element NOT NULL ORDER BY url"
    )
    return _ask(reader, progress, query)


def unread_documents(reader: CrawlReader, progress: bool = False) -> list[tuple[str, str]]:
    """Each document that gave no text or not all of it, such as a scanned PDF, with why."""
    query = "SELECT url, problem FROM derived_metadata WHERE problem NOT NULL ORDER BY url"
    return _ask(reader, progress, query)


def _ask(reader: CrawlReader, progress: bool, query: str, *parameters: object) -> list[Any]:
    with current_tables(Workspace(reader, progress=progress)) as db:
        return db.execute(query, parameters).fetchall()
