"""A crawl file, opened from a program."""

import logging
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pagecrawl.model.records import State, Visit
from pagecrawl.model.summary import Summary
from pagecrawl.store.notices import notices
from pagecrawl.store.reader import CrawlReader

if TYPE_CHECKING:
    from pagecrawl.search.engine import Hit

log = logging.getLogger(__name__)


class CrawlFile(CrawlReader):
    """The pages, files, summary and search of one run.

    It shows the run as it was when the file was opened. While the run is not complete, `summary`
    and `search` first catch up with it, so that a program can watch a crawl; they do not do so in
    the midst of a loop over the pages.
    """

    _loops = 0

    def visits(self, state: State | None = None, run: int | None = None) -> Iterator[Visit]:
        self._loops += 1
        try:
            yield from super().visits(state, run)
        finally:
            self._loops -= 1

    def summary(self, run: int | None = None) -> Summary:
        self._follow_the_crawl()
        return super().summary(run)

    def search(
        self, query: str, sort: str = "relevance", limit: int = 10, all_words: bool = False
    ) -> "list[Hit]":
        """The best hits first. The index is built, or brought up to date, as needed."""
        from pagecrawl.search.engine import search

        self._follow_the_crawl()
        results = search(self, query, sort, limit, all_words)
        for note in results.notes:
            log.info("%s", note)
        return results.hits

    def _follow_the_crawl(self) -> None:
        if not (self._loops or self.history.ending(self.run).complete):
            self.catch_up()


def open_crawl(path: str | os.PathLike[str], run: int | None = None) -> CrawlFile:
    """Open one run of a crawl file: by default, the last that has pages."""
    file = CrawlFile(path, run)
    for notice in notices(file, chosen=run is not None):
        log.info("%s", notice)
    return file
