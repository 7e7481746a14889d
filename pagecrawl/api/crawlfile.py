"""A crawl file, opened from a program."""

import logging
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from pagecrawl.content.page import Page
from pagecrawl.content.text import Cleaner
from pagecrawl.derived.templates import site_cleaner
from pagecrawl.export.extract import Extraction, ExtractOptions
from pagecrawl.export.formats import Export
from pagecrawl.export.rows import with_columns
from pagecrawl.linkcheck import LinkCheck
from pagecrawl.model.errors import CrawlFileError
from pagecrawl.model.records import State, Visit
from pagecrawl.model.summary import Summary
from pagecrawl.reports.audit import audit, open_site, rules_named
from pagecrawl.reports.changes import ChangeOptions, ChangeReport
from pagecrawl.search.engine import Hit, search
from pagecrawl.selection.options import ExportOptions
from pagecrawl.store.notices import notices
from pagecrawl.store.reader import CrawlReader

Row = dict[str, Any]
Path = str | os.PathLike[str]

log = logging.getLogger(__name__)


class SitePage(Page):
    """A page whose text leaves out what its whole site repeats, as an export's does."""

    def __init__(self, visit: Visit, cleaner: Callable[[], Cleaner]) -> None:
        super().__init__(visit)
        self._cleaner = cleaner

    def __reduce__(self) -> Any:
        return SitePage, (self._visit, partial(replace, self._cleaner()))

    @cached_property
    def text(self) -> str:
        return self._cleaner().read(self).text

    @cached_property
    def markdown(self) -> str:
        return self._cleaner().markdown(self)


class CrawlFile(CrawlReader):
    """One run. A method that is named as a command takes that command's options as keywords.

    It shows the run as it was when the file was opened. While the run is not complete, `summary`
    and `search` first catch up with it, so that a program can watch a crawl; they do not do so in
    the midst of a loop over the pages.
    """

    def __init__(self, path: Path, run: int | None = None) -> None:
        super().__init__(path, run)
        self._is_chosen = run is not None
        self._loops = 0
        self._learnt: Cleaner | None = None

    def visits(self, state: State | None = None, run: int | None = None) -> Iterator[Visit]:
        self._loops += 1
        try:
            yield from super().visits(state, run)
        finally:
            self._loops -= 1

    def summary(self) -> Summary:
        self._follow_the_crawl()
        return super().summary()

    def search(
        self, query: str, sort: str = "relevance", limit: int = 10, all_words: bool = False
    ) -> list[Hit]:
        """The best hits first. The index is built, or brought up to date, as needed."""
        self._follow_the_crawl()
        results = search(self, query, sort, limit, all_words)
        for note in results.notes:
            log.info("%s", note)
        return results.hits

    def export(self, output: Path | None = None, format: str | None = None, **options: Any) -> Any:
        """The rows, one page in memory at a time; or, with `output`, how many pages it got."""
        path = None if output is None else os.fspath(output)
        export = Export(self, ExportOptions.from_options(**options), path, format)
        return export.rows() if output is None else export.write()

    def chunks(self, output: Path | None = None, **options: Any) -> Any:
        return self.export(output, **options | {"format": "chunks"})

    def extract(
        self, *fields: object, output: Path | None = None, format: str | None = None, **options: Any
    ) -> Any:
        """The rows, unless they go to `output`. Fields are "NAME=SELECTOR", or a dict of such."""
        options["fields"] = *fields, options.get("fields") or ()
        extraction = Extraction(ExtractOptions.from_options(**options))
        if output is not None:
            return extraction.write(self, os.fspath(output), format)
        return (with_columns(extraction.columns, row) for row in extraction.rows(self))

    def changes(
        self, output: Path | None = None, format: str | None = None, **options: Any
    ) -> dict[str, Any]:
        """What `changes --json` prints: of the last run, unless one was chosen."""
        is_meant = self._is_chosen or self.run.id == self.runs()[-1].id
        with nullcontext(self) if is_meant else CrawlReader(self.path, "last") as reader:
            report = ChangeReport(reader, ChangeOptions.from_options(**options))
            if output is not None:
                report.write(os.fspath(output), format)
            return report.as_dict()

    def links(self, all: bool = False, **options: Any) -> list[Row]:
        """A row for each faulty target; with `all`, for each page that links to one."""
        with LinkCheck(**options).report(self) as report:
            if report.doubt:
                log.warning("Faults may have gone unseen: %s.", report.doubt)
            return [problem._asdict() for problem in report.problems(all)]

    def audit(self, skip: object = (), **options: Any) -> list[Row]:
        """A row for each finding, errors first."""
        skipped = rules_named(skip or ())
        with open_site(self, LinkCheck(**options)) as site:
            return [finding._asdict() for finding in audit(site, skipped)]

    def _page_of(self, visit: Visit) -> Page:
        is_page = visit.state == "page"
        return (
            SitePage(self.with_body(visit), self._cleaner) if is_page else super()._page_of(visit)
        )

    def _cleaner(self) -> Cleaner:
        """Learnt when first wanted, which may be after this is closed or in another thread."""
        if self._learnt is None:
            with suppress(CrawlFileError, sqlite3.ProgrammingError):
                self._learnt = site_cleaner(self, Cleaner(), processes=0)
        if self._learnt is None:
            with suppress(CrawlFileError), CrawlReader(self.path, self.run.id) as reader:
                self._learnt = site_cleaner(reader, Cleaner(), processes=0)
        return self._learnt or Cleaner()

    def _follow_the_crawl(self) -> None:
        if not (self._loops or self.history.ending(self.run).complete):
            self.catch_up()


def open_crawl(path: Path, run: int | None = None) -> CrawlFile:
    """Open one run of a crawl file: by default, the last that has pages."""
    file = CrawlFile(path, run)
    for notice in notices(file, chosen=run is not None):
        log.info("%s", notice)
    return file
