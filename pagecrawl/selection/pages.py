"""The pages of one export, as every format gets them: chosen, without duplicates, and counted."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from operator import attrgetter
from typing import TypeVar

from pagecrawl.content.lines import TextOptions
from pagecrawl.content.page import Page
from pagecrawl.content.text import Cleaner
from pagecrawl.content.tree import without_cycle_collection
from pagecrawl.derived.canonicals import canonical_urls
from pagecrawl.derived.changes import baseline_of, compare
from pagecrawl.derived.templates import site_cleaner
from pagecrawl.model.records import Visit, status_of
from pagecrawl.selection.duplicates import Fingerprint, fingerprint_of, first_of_each
from pagecrawl.selection.options import ExportOptions
from pagecrawl.selection.selection import Selection
from pagecrawl.store.reader import CrawlReader

Value = TypeVar("Value")
Wanted = Callable[[Visit], bool]

log = logging.getLogger(__name__)


class ExportedPages:
    """A format asks for `visits`, `map` or `map_text`, whichever is the least that it needs."""

    def __init__(
        self, reader: CrawlReader, options: ExportOptions, format: str, path: str | None
    ) -> None:
        self.reader = reader
        self.selection = Selection(reader, options)
        self.options = options
        self.format = format
        self.path = path  # None is standard output; for Markdown and a mirror, a folder
        self.count = 0
        self.files = 0  # the downloads and assets of a mirror or a WARC, which `count` leaves out
        self.unchanged = 0  # of `count` and `files`, those that did not have to be written
        self.pruned = 0  # pages whose files were removed, or whose deletion was given out
        self.since: int | None = None  # the run that `changed` compared with, if any
        self.without_text = 0  # of those that `map_text` has read

    def visits(self, wanted: Wanted | None = None) -> Iterator[Visit]:
        """Without bodies, which are read only if duplicates are to be found."""
        if self.options.changed and (old := self._baseline):
            wanted = partial(self._is_fresh, old, wanted)
        if self.options.dedupe:
            urls = self.map(attrgetter("url"), wanted)
            return filter(None, map(self.reader.visit, urls))
        return self._counted(self.candidates(wanted))

    def archived(self) -> Iterator[Visit]:
        """The pages, and with them the files, assets and redirects. Without bodies."""
        options, selection = self.options, self.selection
        chosen = {each.url for each in self.visits()} if options.dedupe or options.changed else None
        self.count = 0
        for visit in selection.archived():
            if chosen is not None and visit.state != "redirect" and selection.wants(visit):
                if visit.url not in chosen:
                    continue
            elif options.changed and self._is_as_before(visit):
                continue
            self.files += visit.state == "file"
            self.count += visit.state == "page" or bool(options.status and visit.state != "file")
            yield visit

    def map(self, render: Callable[[Page], Value], wanted: Wanted | None = None) -> Iterator[Value]:
        """`render` of each page, in order, computed on the Pool."""
        visits = self.candidates(wanted)
        if not self.options.dedupe:
            return self._counted(self.selection.map(render, "export", visits))
        pairs = self.selection.map(partial(_with_digest, self.cleaner, render), "export", visits)
        return self._counted(first_of_each(pairs))

    def map_text(
        self, render: Callable[[Cleaner, Page], Value], wanted: Wanted | None = None
    ) -> Iterator[Value]:
        """As `map`, and reports the documents that could not be read."""
        for value, is_empty, problem in self.map(partial(_checked, self.cleaner, render), wanted):
            self.without_text += is_empty
            if problem:
                log.warning("%s", problem)
            yield value

    def candidates(self, wanted: Wanted | None = None) -> Iterator[Visit]:
        """The pages before those with an earlier one's text are left out."""
        visits: Iterator[Visit] = filter(wanted, self.selection.visits())
        if self.options.dedupe:
            visits = (visit for visit in visits if not self.is_copy(visit))
        return visits

    def is_copy(self, visit: Visit) -> bool:
        """Whether the export has the same page under its canonical URL."""
        url = self._canonical_urls.get(visit.url)
        original = self.reader.visit(url) if url else None
        return original is not None and self.selection.wants(original)

    @cached_property
    def cleaner(self) -> Cleaner:
        options = self.options
        text = options.keep, options.drop, options.full_text, options.comments
        cleaner = Cleaner(TextOptions(*text, link_urls=not options.no_link_urls))
        return site_cleaner(self.reader, cleaner, self.selection.processes, progress=True)

    @cached_property
    def _canonical_urls(self) -> dict[str, str]:
        return canonical_urls(self.reader, self.selection.processes, progress=True)

    @cached_property
    def _baseline(self) -> int | None:
        """For the formats that keep no memory of their exports."""
        old = baseline_of(self.reader, self.options.since)
        self.since = old.id if old else None
        return self.since

    @cached_property
    def _edited(self) -> set[str]:
        options, selection = self.options, self.selection
        changes = compare(selection.reader, options.drop, selection.processes, True, self.since)[1]
        # `edited` knows only the main text, so an export of any other text takes every change.
        is_main_text = not (options.keep or options.full_text or options.comments)
        return set(changes.edited if is_main_text and self.format != "warc" else changes.changed)

    def _is_fresh(self, old_run: int, wanted: Wanted | None, visit: Visit) -> bool:
        old = self.reader.visit(visit.url, old_run)
        is_new = old is None or (old.state, status_of(old)) != (visit.state, status_of(visit))
        return (is_new or visit.url in self._edited) and (wanted is None or wanted(visit))

    def _is_as_before(self, visit: Visit) -> bool:
        old = self.reader.visit(visit.url, self._baseline) if self._baseline else None
        if not (old and old.response and visit.response):
            return False
        return (old.location, old.response.sha256) == (visit.location, visit.response.sha256)

    def _counted(self, values: Iterator[Value]) -> Iterator[Value]:
        for value in values:
            self.count += 1
            yield value


def row_of(names: Sequence[str], cleaner: Cleaner, page: Page) -> dict[str, object]:
    def value(name: str) -> object:
        if name in ("text", "headings"):
            return getattr(cleaner.read(page), name)
        if name == "fetched_at":
            return page.fetched_at.isoformat(timespec="seconds")
        return cleaner.markdown(page) if name == "markdown" else getattr(page, name)

    if "metadata" not in names:
        page.document.release_tree()
    return {name: value(name) for name in names}


def is_loaded(visit: Visit) -> bool:
    return visit.state in ("page", "file")


def _with_digest(
    cleaner: Cleaner, render: Callable[[Page], Value], page: Page
) -> tuple[Fingerprint, Value]:
    return fingerprint_of(page, cleaner), render(page)


@without_cycle_collection()
def _checked(
    cleaner: Cleaner, render: Callable[[Cleaner, Page], Value], page: Page
) -> tuple[Value, bool, str | None]:
    value = render(cleaner, page)
    is_empty = page.status < 300 and not cleaner.read(page).text.strip()
    return value, is_empty, page.problem and f"{page.url}: {page.problem}"
