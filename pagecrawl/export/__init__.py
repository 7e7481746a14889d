"""A crawl's pages in the formats that other programs read.

A format is a function of `ExportedPages`, with a line in `WRITERS`.
"""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from pagecrawl.archive.mirror import write_mirror
from pagecrawl.archive.warc import write_warc
from pagecrawl.content.page import Page
from pagecrawl.content.selectors import select
from pagecrawl.export import markdown, sitemap
from pagecrawl.export.rows import ROW_EXTENSIONS, with_columns, write_rows
from pagecrawl.export.table import open_table
from pagecrawl.model.errors import UsageError
from pagecrawl.model.keywords import call, take, words
from pagecrawl.model.output import extension_of, format_of, open_output
from pagecrawl.selection.fields import COLUMNS
from pagecrawl.selection.options import ROW_FORMATS, ExportOptions
from pagecrawl.selection.pages import ExportedPages
from pagecrawl.selection.selection import Selection
from pagecrawl.store.reader import CrawlReader

__all__ = ["COLUMNS", "FORMATS", "Export"]

_EXTENSIONS = {**ROW_EXTENSIONS, ".txt": "urls", ".warc": "warc", ".xml": "sitemap"}

log = logging.getLogger(__name__)


class Export:
    """`options` are the command's: the parameters of `Selection` and of `ExportOptions`."""

    def __init__(
        self,
        reader: CrawlReader,
        output: str | os.PathLike[str] | None = None,
        format: str | None = None,
        **options: Any,
    ) -> None:
        path = None if output in (None, "-") else os.fspath(output)
        format = format or format_of(path, _EXTENSIONS, "jsonl")
        if format not in WRITERS:
            raise UsageError(f"{format!r} is not a format; choose from {', '.join(FORMATS)}")
        selection = take(options, Selection, reader)
        options["fields"] = words(options.get("fields") or ())
        self.pages = ExportedPages(selection, call(ExportOptions, format, path, **options))

    def write(self) -> int:
        """Returns the number of pages written."""
        WRITERS[self.pages.options.format](self.pages)
        self._warn_if_thin()
        pages = self.pages
        return pages.count - (pages.unchanged if pages.options.format in ROW_FORMATS else 0)

    def rows(self) -> Iterator[dict[str, Any]]:
        if (format := self.pages.options.format) not in ROW_FORMATS:
            raise UsageError(f"{format} has no rows: name an output for it")
        with open_table(self.pages) as (columns, rows):
            yield from (with_columns(columns, row) for row in rows)
        self._warn_if_thin()

    def _warn_if_thin(self) -> None:
        pages, keep = self.pages, self.pages.options.keep
        if keep and pages.count:
            # Reads only up to the first match.
            matches = pages.selection.map(partial(_has_match, keep), "--keep", pages.candidates())
            if not any(matches):
                log.warning("--keep %s matched nothing on any page", ", ".join(keep))
        elif 2 * pages.without_text > pages.count:
            log.warning(
                "the export is mostly empty: %s have no text. If scripts write it, crawl with"
                " --render auto",
                f"{pages.without_text:,} of {pages.count:,} page{'s' * (pages.count != 1)}",
            )


def _write_rows(pages: ExportedPages) -> None:
    format, path = pages.options.format, pages.options.path
    if format == "chunks":
        format = ROW_EXTENSIONS.get(extension_of(path), "jsonl")
    with open_table(pages) as (columns, rows), open_output(path) as file:
        if pages.options.prune and format in ("csv", "parquet"):
            columns.append("deleted")
        write_rows(file, format, columns, rows, typed=True)
        file.flush()  # so that a pipe that broke is not taken for a whole export


def _write_urls(pages: ExportedPages) -> None:
    with open_output(pages.options.path) as file:
        file.writelines(f"{visit.url}\n".encode() for visit in pages.visits())


def _write_sitemap(pages: ExportedPages) -> None:
    visits = pages.visits(lambda visit: sitemap.is_listed(visit) and not pages.is_copy(visit))
    sitemap.write_sitemap(pages.options.path, visits, pages.options.base_url)


WRITERS: dict[str, Callable[[ExportedPages], None]] = {
    **dict.fromkeys(ROW_FORMATS, _write_rows),
    "urls": _write_urls,
    "markdown": markdown.write_folder,
    "mirror": write_mirror,
    "warc": write_warc,
    "sitemap": _write_sitemap,
}
FORMATS = tuple(WRITERS)


def _has_match(selectors: Sequence[str], page: Page) -> bool:
    return bool(select(page.tree, selectors))
