"""The rows or chunks of an export: all, or those of the pages whose output has changed."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from hashlib import sha256

from pagecrawl.content.page import Page
from pagecrawl.content.text import Cleaner
from pagecrawl.derived.changes import baseline_of
from pagecrawl.export.chunks import CHUNK_COLUMNS, chunk_rows
from pagecrawl.export.rows import Deletion, Row
from pagecrawl.model.errors import CrawlFileError
from pagecrawl.selection.exported import ExportLog
from pagecrawl.selection.options import COLUMNS
from pagecrawl.selection.pages import ExportedPages, is_loaded, row_of
from pagecrawl.selection.pruning import gone_among
from pagecrawl.store.database import explained

# They tell how the crawl came by a page, and differ between two crawls of the same site.
_INCIDENTAL = ("fetched_at", "depth", "referrer")

log = logging.getLogger(__name__)


@contextmanager
def open_table(pages: ExportedPages) -> Iterator[tuple[list[str], Iterator[Row]]]:
    """The columns and the rows. They count as exported if the block ends without an error."""
    options, reader = pages.options, pages.reader
    columns = options.columns(CHUNK_COLUMNS if pages.format == "chunks" else COLUMNS)
    with explained(reader.path):
        exported = ExportLog(reader.path, _key_of(pages))
        try:
            deleted: set[str] = set()
            yield columns, _rows(pages, exported, deleted)
            _record(pages, exported, deleted)
        finally:
            exported.close()


def _rows(pages: ExportedPages, exported: ExportLog, deleted: set[str]) -> Iterator[Row]:
    since, before = _starting_point(pages, exported)
    pages.since = since

    def is_as_before(url: str, digest: bytes) -> bool:
        if before is not None:
            return before.get(url) == digest
        if since is None or (given := exported.given(url)) is None:
            return False
        return given.digest == digest and given.run <= since

    for url, digest, rows in _rendered(pages):
        exported.add(url, digest)
        if is_as_before(url, digest):
            pages.unchanged += 1
        else:
            yield from rows
    if pages.options.prune:
        deleted |= gone_among(exported.held().union(before or ()), pages.selection, exported)
        deleted.update(url for url in exported.deleted_after(since or 0) if url not in exported)
        pages.pruned = len(deleted)
        yield from map(Deletion, sorted(deleted))


def _starting_point(
    pages: ExportedPages, exported: ExportLog
) -> tuple[int | None, dict[str, bytes] | None]:
    """The run to compare with, if one is known; and its digests, unless the log stands for them."""
    options, reader = pages.options, pages.reader
    if (since := options.since) is None:
        return exported.run_before(reader.run.id) if options.changed else None, None
    if since < reader.run.id and all(run.id != since for run in reader.runs()):
        return since if since in exported.runs else None, None
    baseline_of(reader, since)  # refuses a later run
    then = ExportedPages(reader.at(since), options, pages.format, None)
    return since, {url: digest for url, digest, _ in _rendered(then)}


def _record(pages: ExportedPages, exported: ExportLog, deleted: set[str]) -> None:
    options, reader = pages.options, pages.reader
    is_sync = options.changed and options.since is None
    try:
        with explained(reader.path):
            exported.record(reader.run.id, is_sync, deleted)
    except CrawlFileError as error:
        if is_sync:
            log.warning("this export is not remembered, so next time name --since: %s", error)


def _rendered(pages: ExportedPages) -> Iterator[tuple[str, bytes, list[Row]]]:
    """Each page that has rows, with their digest."""
    options = pages.options
    if pages.format == "chunks":
        render = partial(chunk_rows, options.chunk_size, options.fields)
        found = pages.map_text(partial(_with_digest, render), is_loaded)
    else:
        found = pages.map_text(partial(_with_digest, partial(_one_row, options.columns(COLUMNS))))
    return (each for each in found if each[2])


def _one_row(columns: list[str], cleaner: Cleaner, page: Page) -> list[Row]:
    return [row_of(columns, cleaner, page)]


def _with_digest(
    render: Callable[[Cleaner, Page], list[Row]], cleaner: Cleaner, page: Page
) -> tuple[str, bytes, list[Row]]:
    rows = render(cleaner, page)
    content = [{name: row[name] for name in row if name not in _INCIDENTAL} for row in rows]
    return page.url, _digest(content), rows


def _key_of(pages: ExportedPages) -> str:
    """Equal for the exports that would give the same rows of the same run."""
    options = replace(pages.options, changed=False, prune=False, since=None, processes=None)
    given = {name: getattr(options, name) for name in options.declared() if options.is_set(name)}
    unordered = {name: sorted(each) for name, each in given.items() if isinstance(each, tuple)}
    return _digest([pages.format, given | unordered]).hex()[:16]


def _digest(value: object) -> bytes:
    return sha256(json.dumps(value, sort_keys=True).encode()).digest()[:16]
