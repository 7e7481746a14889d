"""An export. A format is a function of `ExportedPages`, with a line in `WRITERS`."""

import logging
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
from pagecrawl.model.options import flag
from pagecrawl.model.output import Formats, extension_of, open_output
from pagecrawl.model.terminal import counted
from pagecrawl.selection.options import ExportOptions
from pagecrawl.selection.pages import ExportedPages
from pagecrawl.store.reader import CrawlReader

ROW_FORMATS = ("jsonl", "json", "csv", "parquet", "chunks")
FOLDER_FORMATS = ("markdown", "mirror")
# The options that only some formats take.
_FORMATS_TAKING = {
    "base_url": ("sitemap",),
    "chunk_size": ("chunks",),
    "fields": (*ROW_FORMATS, "markdown"),
    "no_link_urls": (*ROW_FORMATS, "markdown"),
    "prune": (*FOLDER_FORMATS, *ROW_FORMATS),
    "since": (*ROW_FORMATS, "urls", "warc", "sitemap"),
}

log = logging.getLogger(__name__)


class Export:
    def __init__(
        self, reader: CrawlReader, options: ExportOptions, output: str | None, format: str | None
    ) -> None:
        path = None if output == "-" else output
        format = FORMATS.choose(path, format)
        if format in FOLDER_FORMATS and path is None:
            raise UsageError(f"--format {format} writes a folder: name it with -o")
        if format == "mirror" and (options.dedupe or options.keep or options.drop):
            raise UsageError("a mirror keeps pages whole: leave out --dedupe, --keep and --drop")
        for name, formats in _FORMATS_TAKING.items():
            if options.is_set(name) and format not in formats:
                raise UsageError(f"{flag(name)} is only for --format {', '.join(formats)}")
        if options.prune and format in ROW_FORMATS and not options.changed:
            raise UsageError("--prune needs --changed, or --format markdown or mirror")
        self.pages = ExportedPages(reader, options, format, path)

    def write(self) -> int:
        """Returns the number of pages written."""
        WRITERS[self.pages.format](self.pages)
        self._warn_if_thin()
        pages = self.pages
        return pages.count - (pages.unchanged if pages.format in ROW_FORMATS else 0)

    def rows(self) -> Iterator[dict[str, Any]]:
        if (format := self.pages.format) not in ROW_FORMATS:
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
                f"{pages.without_text:,} of {counted(pages.count, 'page')}",
            )


def _write_rows(pages: ExportedPages) -> None:
    format, path = pages.format, pages.path
    if format == "chunks":
        format = ROW_EXTENSIONS.get(extension_of(path), "jsonl")
    with open_table(pages) as (columns, rows), open_output(path) as file:
        if pages.options.prune and format in ("csv", "parquet"):
            columns.append("deleted")
        write_rows(file, format, columns, rows, typed=True)
        file.flush()  # so that a pipe that broke is not taken for a whole export


def _write_urls(pages: ExportedPages) -> None:
    with open_output(pages.path) as file:
        file.writelines(f"{visit.url}\n".encode() for visit in pages.visits())


def _write_sitemap(pages: ExportedPages) -> None:
    visits = pages.visits(lambda visit: sitemap.is_listed(visit) and not pages.is_copy(visit))
    sitemap.write_sitemap(pages.path, visits, pages.options.base_url)


WRITERS: dict[str, Callable[[ExportedPages], None]] = {
    **dict.fromkeys(ROW_FORMATS, _write_rows),
    "urls": _write_urls,
    "markdown": markdown.write_folder,
    "mirror": write_mirror,
    "warc": write_warc,
    "sitemap": _write_sitemap,
}
FORMATS = Formats(
    tuple(WRITERS), {**ROW_EXTENSIONS, ".txt": "urls", ".warc": "warc", ".xml": "sitemap"}
)


def _has_match(selectors: Sequence[str], page: Page) -> bool:
    return bool(select(page.tree, selectors))
