"""A crawl's pages in the formats that other programs read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import attrgetter
from typing import BinaryIO, TypeVar

from pagecrawl.content.page import Page
from pagecrawl.content.selectors import select
from pagecrawl.content.text import Cleaner
from pagecrawl.derived.templates import site_cleaner
from pagecrawl.errors import UsageError
from pagecrawl.export import markdown, sitemap
from pagecrawl.export.duplicates import first_of_each, text_digest
from pagecrawl.export.rows import Row, write_rows
from pagecrawl.export.selection import Selection
from pagecrawl.output import open_output
from pagecrawl.records import Visit

FORMATS = ("jsonl", "csv", "urls", "markdown", "warc", "sitemap")
COLUMNS = (
    *("url", "status", "content_type", "depth", "referrer"),
    *("fetched_at", "title", "lang", "text"),
)

Value = TypeVar("Value")


@dataclass(frozen=True)
class ExportOptions:
    format: str = "jsonl"
    path: str | None = None  # None is standard output; for Markdown, a folder
    keep: Sequence[str] = ()
    drop: Sequence[str] = ()
    full_text: bool = False
    dedupe: bool = False
    base_url: str | None = None  # where the parts of a split sitemap will be served

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise UsageError(f"{self.format!r} is not a format; choose from {', '.join(FORMATS)}")
        if self.format == "markdown" and self.path is None:
            raise UsageError("Markdown is a file for each page: name their folder with -o")
        if self.base_url and self.format != "sitemap":
            raise UsageError("--base-url is only for --format sitemap")


class Export:
    def __init__(self, selection: Selection, options: ExportOptions) -> None:
        Cleaner(options.keep, options.drop)  # names a bad selector before any work starts
        self._selection = selection
        self._options = options
        self._count = 0

    def write(self) -> int:
        """Returns the number of pages written."""
        format, path = self._options.format, self._options.path
        if format == "markdown":
            render = partial(markdown.document, self._cleaner)
            markdown.write_folder(str(path), self._rendered(render))
        elif format == "sitemap":
            sitemap.write_sitemap(path, self._visits(), self._options.base_url)
        else:
            with open_output(path) as file:
                self._write_stream(file)
        return self._count

    def keeps_nothing(self) -> bool:
        """Whether `keep` is given and matches on no page. Reads only up to the first match."""
        keep = self._options.keep
        matches = partial(_has_match, keep)
        return bool(keep) and not any(self._selection.map(matches, "--keep", self._wanted()))

    def _write_stream(self, file: BinaryIO) -> None:
        format = self._options.format
        if format == "urls":
            file.writelines(f"{visit.url}\n".encode() for visit in self._visits())
        elif format == "warc":
            self._write_warc(file)
        else:
            rows = self._rendered(partial(_row, self._cleaner))
            write_rows(file, format, COLUMNS, rows)

    def _write_warc(self, file: BinaryIO) -> None:
        from pagecrawl.export import warc

        if file.isatty():
            raise UsageError("a WARC file is not for a terminal: name a file with -o")
        compress = (self._options.path or "").lower().endswith(".gz")
        file.write(warc.info_record(compress))
        file.writelines(self._rendered(partial(warc.response_record, compress)))

    @cached_property
    def _cleaner(self) -> Cleaner:
        options = self._options
        return site_cleaner(
            self._selection.reader,
            keep=options.keep,
            drop=options.drop,
            full_text=options.full_text,
            processes=self._selection.processes,
        )

    def _visits(self) -> Iterator[Visit]:
        """For the formats that need no bodies, unless it is to find duplicates."""
        if self._options.dedupe:
            return filter(
                None, map(self._selection.reader.visit, self._rendered(attrgetter("url")))
            )
        return self._counted(self._wanted())

    def _rendered(self, render: Callable[[Page], Value]) -> Iterator[Value]:
        if not self._options.dedupe:
            return self._counted(self._selection.map(render, "export", self._wanted()))
        with_digest = partial(_with_digest, self._cleaner, render)
        pairs = self._selection.map(with_digest, "export", self._wanted())
        return self._counted(first_of_each(pairs))

    def _wanted(self) -> Iterator[Visit]:
        visits = self._selection.visits()
        if self._options.format == "markdown":
            return (visit for visit in visits if visit.state == "page")
        return filter(sitemap.is_listed, visits) if self._options.format == "sitemap" else visits

    def _counted(self, values: Iterator[Value]) -> Iterator[Value]:
        for value in values:
            self._count += 1
            yield value


def _has_match(selectors: Sequence[str], page: Page) -> bool:
    return bool(select(page.tree, selectors))


def _with_digest(
    cleaner: Cleaner, render: Callable[[Page], Value], page: Page
) -> tuple[bytes, Value]:
    return text_digest(page, cleaner), render(page)


def _row(cleaner: Cleaner, page: Page) -> Row:
    title, lang, _, text = cleaner.read(page)
    fetched_at = page.fetched_at.isoformat(timespec="seconds")
    facts = page.url, page.status, page.content_type, page.depth, page.referrer, fetched_at
    return dict(zip(COLUMNS, (*facts, title, lang, text), strict=True))
