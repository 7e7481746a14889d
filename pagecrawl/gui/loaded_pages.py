"""Where the window finds a page again. Sources stay on disk; any thread may ask for them."""

import os
import tempfile
import threading
import time
import weakref
from typing import NamedTuple, Protocol

from pagecrawl.content.page import Page
from pagecrawl.coordinator.outcomes.ledger import COMMIT_SECONDS
from pagecrawl.model.bodies import pack
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.records import Response, Visit
from pagecrawl.store.reader import CrawlReader

MOST_HITS = 200
COMMITS_TO_WAIT = 20
SNIPPET_CHARACTERS = 200
LEAD_CHARACTERS = 16


class Found(NamedTuple):
    url: str
    title: str
    snippet: str
    section: str | None = None


class Findings(NamedTuple):
    hits: list[Found]
    corrections: dict[str, list[str]]


class LoadedPages(Protocol):
    def keep(self, url: str, html: str) -> None: ...

    def page(self, url: str) -> Page: ...

    def search(self, query: str) -> Findings: ...


class PagesInCrawlFile:
    def __init__(self, db: str) -> None:
        self._db = db

    def keep(self, url: str, html: str) -> None:
        """The crawl itself writes the file."""

    def page(self, url: str) -> Page:
        for _ in range(COMMITS_TO_WAIT):  # a row can show a moment before its commit
            with CrawlReader(self._db, "last") as crawl:
                if page := crawl.page(url):
                    return page
            time.sleep(COMMIT_SECONDS)
        raise PagecrawlError(f"{self._db} does not hold this page")

    def search(self, query: str) -> Findings:
        from pagecrawl.search.engine import search

        with CrawlReader(self._db) as crawl:
            hits, corrections = search(crawl, query, limit=MOST_HITS)
        found = [
            Found(
                hit.url,
                hit.label,
                _line_at(hit.snippet, [at for at, _ in hit.highlights]),
                hit.section,
            )
            for hit in hits
        ]
        return Findings(found, corrections)


class PagesInTemporaryFile:
    """For a crawl that has no crawl file, and so no index."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - closed with its last user
        weakref.finalize(self, self._file.close)
        self._places: dict[str, tuple[int, int]] = {}
        self._lock = threading.Lock()

    def keep(self, url: str, html: str) -> None:
        packed = pack(html.encode(errors="replace"))
        with self._lock:
            self._places[url] = self._file.seek(0, os.SEEK_END), self._file.write(packed)

    def page(self, url: str) -> Page:
        with self._lock:
            offset, length = self._places[url]
            self._file.seek(offset)
            response = Response(200, (), "text/html", "utf-8", self._file.read(length))
        return Page(Visit(url, "page", response=response))

    def search(self, query: str) -> Findings:
        """The first pages whose title or text holds every word."""
        words = query.lower().split()
        with self._lock:
            urls = list(self._places)
        hits: list[Found] = []
        for page in map(self.page, urls):
            text = page.text.lower()
            if all(word in text or word in page.title.lower() for word in words):
                starts = [text.index(word) for word in words if word in text]
                hits.append(Found(page.url, page.title, _line_at(page.text, starts)))
                if len(hits) == MOST_HITS:
                    break
        return Findings(hits, {})


def _line_at(text: str, matches: list[int]) -> str:
    """A line that starts just before the first match, which a narrow column then shows."""
    lead = min(matches, default=0) - LEAD_CHARACTERS
    start = max(lead, text.find(" ", lead, lead + LEAD_CHARACTERS)) if lead > 0 else 0
    return ("… " if start else "") + " ".join(text[start : start + SNIPPET_CHARACTERS].split())
