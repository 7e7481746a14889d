"""What the window asks of a crawler: four methods of any object, and more of a `Crawler`."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple, Protocol

from pagecrawl.api.stepwise import Crawler
from pagecrawl.model.bodies import pack
from pagecrawl.model.config import Config
from pagecrawl.model.records import Response, Visit, problem_of
from pagecrawl.model.urls import canonical, page_url, seed_url
from pagecrawl.store.reader import CrawlReader
from pagecrawl.store.runs import StoredRun
from pagecrawl.store.writer import CrawlWriter


class Stepwise(Protocol):
    def config(self, *, domain: bool, noquery: bool) -> object: ...

    def set_url(self, url: str, /) -> object: ...

    def get_page(self) -> tuple[str | None, str | None, Any] | None: ...

    def n_links(self) -> int: ...


class Plan(NamedTuple):
    """What the controls say."""

    url: str = ""
    domain: bool = True
    noquery: bool = False
    processes: int | None = None  # 0 is sequential; None if the crawler offers no choice
    limit: int | None = None
    exclude: tuple[str, ...] = ()
    render: str = "never"
    anew: bool = False  # do not go on with an earlier run
    may_drop: bool = False  # the user has agreed to lose an unfinished run


class Row(NamedTuple):
    url: str
    status: int | None
    size: int | None
    error: str


class UnfinishedCrawl(Exception):
    """Starting would drop a crawl that could still be resumed."""


class CrawlerAdapter:
    """Any stepwise crawler. One thread at a time drives it."""

    def __init__(self, crawler: Stepwise) -> None:
        self.crawler = crawler
        self.first_plan = Plan()
        self.db: str | None = None  # the crawl file that the user has named
        self.resumed = False

    @cached_property
    def _temporary_db(self) -> str:
        folder = tempfile.mkdtemp(prefix="pagecrawl-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return os.path.join(folder, "window.crawl")

    @property
    def file(self) -> str:
        """Where the window reads and searches the pages."""
        return self.db or self._temporary_db

    def start(self, plan: Plan) -> None:
        self.crawler.config(domain=plan.domain, noquery=plan.noquery)
        self.crawler.set_url(seed := seed_url(plan.url))
        self._limit, self._pages, self._failed = plan.limit, 0, 0
        self._writer = CrawlWriter(self.file, [canonical(seed)], Config(keep_runs=1))

    def earlier_rows(self) -> Iterator[Row]:
        if self.resumed:
            with CrawlReader(self.file, "last") as reader:
                yield from map(_row_of, reader.visits("page"))
                yield from map(_row_of, reader.visits("failed"))

    def step(self) -> list[Row] | None:
        """The rows that are ready, or None at the end."""
        if self._pages == self._limit or (result := self.crawler.get_page()) is None:
            return None
        url, html, error = result
        if url is None:
            return []
        if html is None:
            self._failed += 1
            return [Row(url, None, None, str(error or "not loaded"))]
        self._pages += 1
        body = html.encode(errors="replace")
        response = Response(200, (), "text/html", "utf-8", pack(body), sha256(body).digest())
        self._writer.record(Visit(url, "page", response=response._replace(size=len(body))))
        self._writer.commit(0)
        return [Row(url, None, len(body), str(error or ""))]

    def counts(self) -> dict[str, int]:
        return {"pages": self._pages, "failed": self._failed, "links": self.crawler.n_links()}

    def ending(self) -> str:
        return "limit" if self._pages == self._limit else "finished"

    def warnings(self) -> list[str]:
        return []

    def pause(self) -> None:
        """Not being asked for pages is all the pause that such a crawler knows."""

    def stop(self) -> None:
        self._writer.close(0, "finished")


class OwnCrawlerAdapter(CrawlerAdapter):
    """pagecrawl's own Crawler, which adds modes, statuses and the crawl file."""

    crawler: Crawler

    def __init__(self, crawler: Crawler, db_for: Callable[[str], str] | None) -> None:
        super().__init__(crawler)
        self._db_for = db_for
        given = crawler.settings
        self.first_plan = Plan(
            domain=given.scope != "any",
            noquery=given.no_query,
            processes=given.processes,
            limit=given.max_pages,
            exclude=given.exclude,
            render=given.render,
        )

    def start(self, plan: Plan) -> None:
        seed = seed_url(plan.url, self.crawler.settings.has_credentials)
        db = self._db_for(seed) if self._db_for else self.crawler.settings.db
        resume = bool(db) and _goes_on(str(db), plan._replace(url=seed))
        self.crawler.config(
            domain=plan.domain,
            noquery=plan.noquery,
            sequential=False,
            processes=plan.processes,
            max_pages=plan.limit,
            exclude=plan.exclude,
            render=plan.render,
            db=db or self._temporary_db,
            resume=resume,
            restart=(plan.may_drop and not resume) or not db,
        )
        try:
            self.crawler.set_url(seed)
        finally:
            self.crawler.config(db=db)
        self.db, self.resumed = db, self.crawler.resumed

    def step(self) -> list[Row] | None:
        if (result := self.crawler.get_page()) is None:
            return None
        return [_row_of(self.crawler.last_visit)] if result[0] and self.crawler.last_visit else []

    def counts(self) -> dict[str, int]:
        summary = self.crawler.summary()
        counts: dict[str, Any] = {**summary, "skipped": sum(summary["skipped"].values())}
        return counts | {"links": self.crawler.n_links()}

    def ending(self) -> str:
        summary = self.crawler.summary()
        is_thin = summary["state"] == "finished" and not summary["complete"]
        return "incomplete" if is_thin else summary["state"]

    def warnings(self) -> list[str]:
        return [warning["message"] for warning in self.crawler.summary()["warnings"]]

    def pause(self) -> None:
        self.crawler.pause()

    def stop(self) -> None:
        self.crawler.close()


def adapter_for(crawler: Stepwise, db_for: Callable[[str], str] | None = None) -> CrawlerAdapter:
    if isinstance(crawler, Crawler):
        return OwnCrawlerAdapter(crawler, db_for)
    return CrawlerAdapter(crawler)


def _row_of(visit: Visit) -> Row:
    status = visit.response.status if visit.response else None
    if visit.response and visit.state == "page":
        return Row(visit.url, status, visit.response.size, "")
    return Row(visit.url, status, None, problem_of(visit))


def _goes_on(db: str, plan: Plan) -> bool:
    """Whether the plan carries the file's last run on. Raises if it would drop that run unasked."""
    if not os.path.isfile(db) or not os.path.getsize(db):
        return False
    with CrawlReader(db, "last") as reader:
        last, pages = reader.run, reader.count("page")
    wanted = not plan.anew and _is_same_crawl(last, plan)
    if last.ended:
        return wanted and last.state == "limit" and (plan.limit is None or plan.limit > pages)
    if wanted or plan.may_drop:
        return wanted
    domain = "off" if last.settings["scope"] == "any" else "on"
    noquery = "on" if last.settings["no_query"] else "off"
    exclude = " ".join(last.settings["exclude"]) or "nothing"
    raise UnfinishedCrawl(
        f"{db} holds an unfinished crawl of {last.seeds[0]}"
        f" (pages: {pages:,}; same domain {domain}, no query {noquery},"
        f" exclude {exclude}, run scripts {last.settings['render']})."
    )


def _is_same_crawl(run: StoredRun, plan: Plan) -> bool:
    known_as = canonical if plan.render == "never" else page_url
    return (
        run.seeds == [known_as(seed_url(plan.url))]
        and run.settings["render"] == plan.render
        and run.settings["exclude"] == list(plan.exclude)
        and (run.settings["scope"] != "any") == plan.domain
        and run.settings["no_query"] == plan.noquery
    )
