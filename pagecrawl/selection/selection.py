"""Which of a crawl's URLs a pass is about."""

import heapq
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from operator import attrgetter
from typing import TypeVar

from pagecrawl.content.document import KINDS
from pagecrawl.content.page import Page
from pagecrawl.content.readers import is_readable
from pagecrawl.model.filetypes import is_asset_type
from pagecrawl.model.records import Response, Visit
from pagecrawl.pools.passes import map_on_pool
from pagecrawl.selection.options import Filters
from pagecrawl.store.reader import CrawlReader

Value = TypeVar("Value")


class Selection:
    """The loaded pages and documents; or the answers with a `status` such as "404" and "3xx".

    `kind` and `published_since` ask for the pages' facts, which costs a pass of its own.
    """

    def __init__(self, reader: CrawlReader, filters: Filters) -> None:
        self.reader = reader
        self.processes = filters.processes
        self._filters = filters
        self._include = list(map(re.compile, filters.include))
        self._exclude = list(map(re.compile, filters.exclude))
        self._statuses = [re.compile(each.replace("x", ".")) for each in filters.status]
        self._needs_facts = bool(filters.kind or filters.published_since)

    def at(self, run: int) -> "Selection":
        """The same choice among the pages of another run."""
        return Selection(self.reader.at(run), self._filters)

    def visits(self) -> Iterator[Visit]:
        """In URL order, without bodies."""
        return filter(self.wants, self._stored())

    def archived(self) -> Iterator[Visit]:
        """As `visits`, with the files, assets and redirects too, and the seeds first."""
        seeds = dict.fromkeys(self.reader.run.seeds)
        others = (visit for visit in self.reader.visits() if visit.url not in seeds)
        return filter(self._archives, chain(filter(None, map(self.reader.visit, seeds)), others))

    def map(
        self, function: Callable[[Page], Value], label: str, visits: Iterable[Visit]
    ) -> Iterator[Value]:
        """`function` of the page of each of `visits`, in order, computed on the Pool."""
        pages = (Page(self.reader.with_body(visit)) for visit in visits)
        filters = self._include, self._exclude, self._statuses, self._needs_facts
        is_filtered = any(filters) or self.reader.count("file")
        total = sum(1 for _ in self.visits()) if is_filtered else self.reader.count("page")
        return map_on_pool(function, pages, processes=self.processes, progress=label, total=total)

    def wants(self, visit: Visit) -> bool:
        return self._wants_answer(visit) and self._wants_facts(visit.url)

    def _stored(self) -> Iterator[Visit]:
        if self._statuses:
            return self.reader.visits()
        loaded = self.reader.visits("page"), self.reader.visits("file")
        return heapq.merge(*loaded, key=attrgetter("url"))

    def _wants_facts(self, url: str) -> bool:
        return not self._needs_facts or url in self._urls_with_facts

    @cached_property
    def _urls_with_facts(self) -> set[str]:
        pages = map(Page, map(self.reader.with_body, filter(self._wants_answer, self._stored())))
        read = partial(_url_if_wanted, self._filters)
        total = sum(map(self._wants_answer, self._stored()))
        urls = map_on_pool(read, pages, processes=self.processes, progress="facts", total=total)
        return set(filter(None, urls))

    def _wants_answer(self, visit: Visit) -> bool:
        if not (response := self._response_of(visit)):
            return False
        is_document = visit.kind != "asset" and is_readable(visit.url, response.content_type)
        return (visit.state != "file" or is_document) and self.wants_url(visit.url)

    def _response_of(self, visit: Visit) -> Response | None:
        """If it has one with a wanted status."""
        response = None if visit.state == "skipped" else visit.response
        return response if response and _passes(self._statuses, str(response.status)) else None

    def wants_url(self, url: str) -> bool:
        return _passes(self._include, url) and not self._excludes(url)

    def _excludes(self, url: str) -> bool:
        return any(each.search(url) for each in self._exclude)

    def _archives(self, visit: Visit) -> bool:
        response = self._response_of(visit)
        if not response or (visit.state == "failed" and not self._statuses):
            return False
        # --include chooses pages, and their assets may lie anywhere.
        is_asset = visit.kind == "asset" or is_asset_type(response.content_type)
        if is_asset:
            return not self._excludes(visit.url)
        is_redirect = visit.state == "redirect"
        return self.wants_url(visit.url) and (is_redirect or self._wants_facts(visit.url))


def _url_if_wanted(filters: Filters, page: Page) -> str | None:
    """The day is the page's own, in whichever time zone it is written."""
    facts, since = page.metadata, filters.published_since
    day = re.match(r"\d{4}(?:-\d\d){0,2}(?![\d/.])", facts["published"] or "")
    is_recent = not since or (day is not None and day[0] >= since)
    return page.url if is_recent and facts["kind"] in (filters.kind or KINDS) else None


def _passes(patterns: Sequence[re.Pattern[str]], text: str) -> bool:
    """No patterns let everything through."""
    return not patterns or any(pattern.search(text) for pattern in patterns)
