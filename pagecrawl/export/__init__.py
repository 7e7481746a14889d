"""A crawl's pages in the formats that other programs read.

A format is a function of `ExportedPages`, with a line in `WRITERS`.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from pagecrawl.content.page import Page
from pagecrawl.content.selectors import select
from pagecrawl.export import markdown, sitemap
from pagecrawl.export.rows import row_format_of, write_rows
from pagecrawl.model.errors import UsageError
from pagecrawl.model.output import open_output
from pagecrawl.selection.fields import COLUMNS, row_of
from pagecrawl.selection.options import DEFAULT_CHUNK_SIZE, ExportOptions
from pagecrawl.selection.pages import ExportedPages, is_loaded
from pagecrawl.selection.selection import Selection

__all__ = ["COLUMNS", "FORMATS", "Export", "ExportOptions"]


class Export:
    def __init__(self, selection: Selection, options: ExportOptions) -> None:
        if options.format not in WRITERS:
            raise UsageError(
                f"{options.format!r} is not a format; choose from {', '.join(FORMATS)}"
            )
        self.pages = ExportedPages(selection, options)

    def write(self) -> int:
        """Returns the number of pages written."""
        WRITERS[self.pages.options.format](self.pages)
        return self.pages.count

    def keeps_nothing(self) -> bool:
        """Whether `keep` is given and matches on no page. Reads only up to the first match."""
        pages, keep = self.pages, self.pages.options.keep
        matches = partial(_has_match, keep)
        return bool(keep) and not any(pages.selection.map(matches, "--keep", pages.candidates()))


def _write_rows(pages: ExportedPages) -> None:
    options = pages.options
    columns = options.columns(COLUMNS)
    with open_output(options.path) as file:
        rows = pages.map_text(partial(row_of, columns))
        write_rows(file, options.format, columns, rows, typed=True)


def _write_chunks(pages: ExportedPages) -> None:
    from pagecrawl.export.chunks import CHUNK_COLUMNS, chunk_rows

    options = pages.options
    render = partial(chunk_rows, options.chunk_size or DEFAULT_CHUNK_SIZE, options.fields)
    rows = chain.from_iterable(pages.map_text(render, is_loaded))
    with open_output(options.path) as file:
        write_rows(
            file, row_format_of(options.path), options.columns(CHUNK_COLUMNS), rows, typed=True
        )


def _write_urls(pages: ExportedPages) -> None:
    with open_output(pages.options.path) as file:
        file.writelines(f"{visit.url}\n".encode() for visit in pages.visits())


def _write_sitemap(pages: ExportedPages) -> None:
    visits = pages.visits(lambda visit: sitemap.is_listed(visit) and not pages.is_copy(visit))
    sitemap.write_sitemap(pages.options.path, visits, pages.options.base_url)


def _write_warc(pages: ExportedPages) -> None:
    from pagecrawl.archive.warc import write_warc

    write_warc(pages)


def _write_mirror(pages: ExportedPages) -> None:
    from pagecrawl.archive.mirror import write_mirror

    write_mirror(pages)


WRITERS: dict[str, Callable[[ExportedPages], None]] = {
    **dict.fromkeys(("jsonl", "json", "csv", "parquet"), _write_rows),
    "chunks": _write_chunks,
    "urls": _write_urls,
    "markdown": markdown.write_folder,
    "mirror": _write_mirror,
    "warc": _write_warc,
    "sitemap": _write_sitemap,
}
FORMATS = tuple(WRITERS)


def _has_match(selectors: Sequence[str], page: Page) -> bool:
    return bool(select(page.tree, selectors))
