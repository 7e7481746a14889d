"""What the derived tables know of the pages of a run."""

import json
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pagecrawl.derived.update import current_tables
from pagecrawl.store.reader import CrawlReader

# The references that a browser loads as part of the page.
_LOADED_TAGS = (
    "audio embed frame iframe image img input link object script source style track use video"
)
_BEST = (
    "SELECT url, {0} FROM derived_pages JOIN derived_urls USING (id)"
    " WHERE NOT noindex AND {0} > 0 ORDER BY {0} DESC, url LIMIT ?"
)


class PageFacts(NamedTuple):
    url: str
    title: str | None
    description: str | None
    h1s: list[str]
    canonical: str | None
    hreflang: dict[str, str | None]  # URLs by language
    json_ld_errors: list[str]
    images_without_alt: int
    noindex: bool
    text_digest: bytes | None

    @property
    def stands_for_itself(self) -> bool:
        """Whether it asks search engines to show it."""
        return not self.noindex and self.canonical in (None, self.url)


def html_pages(db: sqlite3.Connection) -> Iterator[PageFacts]:
    """In URL order."""
    for url, title, description, h1s, canonical, hreflang, errors, *rest in db.execute(
        """SELECT url, title_element, description, h1s, canonical, hreflang, json_ld_errors,
            images_without_alt, noindex, text_digest
        FROM derived_metadata WHERE title_element NOT NULL ORDER BY url"""
    ):
        lists = json.loads(hreflang), json.loads(errors)
        yield PageFacts(url, title, description, json.loads(h1s), canonical, *lists, *rest)


def refreshing_pages(db: sqlite3.Connection) -> set[str]:
    """Those that send the browser on to another page."""
    query = "SELECT source FROM derived_links WHERE tag IN ('meta', 'refresh') AND navigates"
    return {url for (url,) in db.execute(query)}


def insecure_resources(db: sqlite3.Connection) -> Iterator[tuple[str, str]]:
    """Each https page with each http URL that it loads."""
    return db.execute(
        """SELECT DISTINCT source, target FROM derived_links
        WHERE source GLOB 'https:*' AND target GLOB 'http:*' AND valid
        AND instr(?, ' ' || tag || ' ') AND NOT (tag = 'link' AND navigates) ORDER BY 1, 2""",
        (f" {_LOADED_TAGS} ",),
    )


def clicks_from(db: sqlite3.Connection, starts: Iterable[str]) -> dict[str, int]:
    """The fewest links from one of these pages to each page that can be reached."""
    pages = {
        number: (url, document)
        for number, url, document in db.execute(
            "SELECT id, url, document FROM derived_pages JOIN derived_urls USING (id)"
        )
    }
    wanted = set(starts)
    clicks = {number: 0 for number, (url, _) in pages.items() if url in wanted}
    unread = deque(clicks)
    while unread:
        source = unread.popleft()
        for (number,) in db.execute(
            "SELECT leads_to FROM derived_references JOIN derived_urls ON id = target"
            " WHERE document = ? AND navigates",
            (pages[source][1],),
        ):
            if number in pages and number not in clicks:
                clicks[number] = clicks[source] + 1
                unread.append(number)
    return {pages[number][0]: count for number, count in clicks.items()}


def fill_views(reader: CrawlReader, progress: bool = False) -> None:
    """Run every stage. No command reads the facts from the file, but a user's SQL may."""
    with current_tables(reader, progress=progress, stage="facts"):
        pass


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
    with current_tables(reader, progress=progress) as db:
        return db.execute(query, parameters).fetchall()
