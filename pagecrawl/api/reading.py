"""A crawl file, opened from a program."""

import os
from typing import TYPE_CHECKING

from pagecrawl.store.reader import CrawlReader

if TYPE_CHECKING:
    from pagecrawl.search.engine import Hit


class CrawlFile(CrawlReader):
    """The pages, summary and search of a crawl file's last run."""

    def search(self, query: str, sort: str = "relevance", limit: int = 10) -> "list[Hit]":
        """The best hits first. The index is built, or brought up to date, as needed."""
        from pagecrawl.search.engine import search

        return search(self, query, sort, limit)


def open_crawl(path: str | os.PathLike[str], run: int | None = None) -> CrawlFile:
    """Open one run of a crawl file: by default, the last that has pages."""
    return CrawlFile(path, run)
