"""Which of a crawl's URLs a pass is about."""

import copy
import heapq
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from functools import cached_property, partial
from itertools import chain
from operator import attrgetter
from typing import Self, TypeVar

from pagecrawl.content.document import KINDS
from pagecrawl.content.page import Page
from pagecrawl.content.readers import is_readable
from pagecrawl.model.errors import UsageError
from pagecrawl.model.filetypes import is_asset_type
from pagecrawl.model.records import Visit
from pagecrawl.pools.passes import map_on_pool
from pagecrawl.store.reader import CrawlReader

Value = TypeVar("Value")


class Selection:
    """The loaded pages and documents; or the answers with a `status` such as "404" and "3xx".

    `kind` and `published_since` ask for the pages' facts, which costs a pass of its own.
    """

    def __init__(
        self,
        reader: CrawlReader,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        status: Sequence[str] = (),
        processes: int | None = None,
        kind: Sequence[str] = (),
        published_since: str | date | None = None,
    ) -> None:
        if processes is not None and processes < 0:
            raise UsageError("--processes must be 0 or more")
        self.reader = reader
        self.processes = processes
        self._include = [_pattern("--include", each) for each in include]
        self._exclude = [_pattern("--exclude", each) for each in exclude]
        self._statuses = [_status(each) for listed in status for each in listed.split(",")]
        self.by_status = bool(self._statuses)
        self._kinds = {_kind(each) for listed in kind for each in listed.split(",")}
        self._since = "" if published_since is None else _day(str(published_since))

    @property
    def filters(self) -> dict[str, object]:
        """What chooses the pages, as JSON can hold it."""
        patterns = {"include": self._include, "exclude": self._exclude, "status": self._statuses}
        texts = {name: sorted(each.pattern for each in patterns[name]) for name in patterns}
        return {**texts, "kind": sorted(self._kinds), "published_since": self._since}

    def at(self, run: int) -> Self:
        """The same choice among the pages of another run."""
        other = copy.copy(self)
        other.reader = self.reader.at(run)
        vars(other).pop("_urls_with_facts", None)
        return other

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
        filters = self._include, self._exclude, self._statuses, self._kinds, self._since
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
        return not (self._kinds or self._since) or url in self._urls_with_facts

    @cached_property
    def _urls_with_facts(self) -> set[str]:
        pages = map(Page, map(self.reader.with_body, filter(self._wants_answer, self._stored())))
        read = partial(_url_if_wanted, self._kinds, self._since)
        total = sum(map(self._wants_answer, self._stored()))
        urls = map_on_pool(read, pages, processes=self.processes, progress="facts", total=total)
        return set(filter(None, urls))

    def _wants_answer(self, visit: Visit) -> bool:
        if (response := visit.response) is None or visit.state == "skipped":
            return False
        is_document = visit.kind != "asset" and is_readable(visit.url, response.content_type)
        if visit.state == "file" and not is_document:
            return False
        return _passes(self._statuses, str(response.status)) and self.wants_url(visit.url)

    def wants_url(self, url: str) -> bool:
        return _passes(self._include, url) and not self._excludes(url)

    def _excludes(self, url: str) -> bool:
        return any(each.search(url) for each in self._exclude)

    def _archives(self, visit: Visit) -> bool:
        if (response := visit.response) is None or visit.state == "skipped":
            return False
        if not _passes(self._statuses, str(response.status)):
            return False
        if visit.state == "failed" and not self._statuses:
            return False
        # --include chooses pages, and their assets may lie anywhere.
        is_asset = visit.kind == "asset" or is_asset_type(response.content_type)
        if is_asset:
            return not self._excludes(visit.url)
        is_redirect = visit.state == "redirect"
        return self.wants_url(visit.url) and (is_redirect or self._wants_facts(visit.url))


def _url_if_wanted(kinds: set[str], since: str, page: Page) -> str | None:
    """The day is the page's own, in whichever time zone it is written."""
    facts = page.metadata
    day = re.match(r"\d{4}(?:-\d\d){0,2}(?![\d/.])", facts["published"] or "")
    is_recent = not since or (day is not None and day[0] >= since)
    return page.url if is_recent and facts["kind"] in (kinds or KINDS) else None


def _kind(text: str) -> str:
    if (kind := text.strip().lower()) not in KINDS:
        raise UsageError(f"--kind: {text!r} is not a kind; choose from {', '.join(KINDS)}")
    return kind


def _day(text: str) -> str:
    try:
        return datetime.fromisoformat(text).date().isoformat()
    except ValueError:
        raise UsageError(f"--published-since: {text!r} is not a date such as 2026-01-31") from None


def _passes(patterns: Sequence[re.Pattern[str]], text: str) -> bool:
    """No patterns let everything through."""
    return not patterns or any(pattern.search(text) for pattern in patterns)


def _pattern(option: str, text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise UsageError(f"{option}: {text!r} is not a regular expression: {error}") from None


def _status(text: str) -> re.Pattern[str]:
    status = text.strip().lower()
    if not re.fullmatch("[1-9][0-9x]{2}", status):
        raise UsageError(f"--status: {text!r} is not a status such as 200, or a class such as 4xx")
    return re.compile(status.replace("x", "."))
