"""One document at a time, through the same coordinator: robots.txt, redirects, retries and all."""

import io
import threading
import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from email.message import Message
from typing import Any, Self

from pagecrawl.content.page import Page
from pagecrawl.coordinator.entry.scope import Scope
from pagecrawl.model.config import Config, options_for
from pagecrawl.model.errors import ForbiddenByRobots, LoadError, UsageError
from pagecrawl.model.options import Use
from pagecrawl.model.records import Kind, Response, Target, Visit
from pagecrawl.model.urls import canonical, origin_of, page_url, seed_url, server_of
from pagecrawl.model.values import parse_duration
from pagecrawl.model.version import DEFAULT_AGENTNAME
from pagecrawl.parse.links import LinkFinder
from pagecrawl.run.run import Run, problem_of

MAX_REMEMBERED_SITES = 64
MAX_BROWSERS = 4  # when rendering, each remembered site has one
# What turns a crawl into the loading of one document.
_ONE_DOCUMENT: dict[str, Any] = {
    **{name: getattr(Config, name) for name in options_for(Use.MANY_PAGES)},
    "processes": 0,
    "ignore_traps": True,
    "scope": "any",
    "max_depth": 0,
}
_HTML = Response(200, content_type="text/html", encoding="utf-8")


class Fetcher:
    """Keeps a run open for each site, and with it the rules, pace, cookies and connection."""

    def __init__(self, config: Config) -> None:
        self._config = replace(config, **_ONE_DOCUMENT)
        self._runs: dict[str, Run] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def fetch(self, url: str, kind: Kind = "document") -> Visit:
        """What became of the URL, at the end of its redirects."""
        seed = seed_url(url, self._config.has_credentials)
        site = origin_of(seed)  # with its user and password, if it has them
        with self._lock:
            run = self._runs.pop(site, None) or Run(seed, self._config, targets=())
            keep = False
            try:
                target = Target((page_url if self._config.renders else canonical)(seed), kind=kind)
                visit = _end_of_redirects(run.load_anew(target))
                # A site that could not be reached gets a fresh start next time.
                keep = visit.state != "failed" or visit.reason in ("http", "not-cached")
            finally:
                if keep:
                    self._keep(site, run)
                else:
                    run.close()
        return visit

    def page(self, url: str) -> Page:
        visit = self.fetch(url)
        if visit.state == "page":
            return Page(visit)
        message = f"{visit.url}: {problem_of(visit)}"
        if visit.reason == "robots":
            raise ForbiddenByRobots(message)
        raise LoadError(message, str(visit.reason), visit.response and visit.response.status)

    def close(self) -> None:
        with self._lock:
            while self._runs:
                self._runs.popitem()[1].close()

    def _keep(self, site: str, run: Run) -> None:
        self._runs[site] = run
        if len(self._runs) > (MAX_BROWSERS if self._config.renders else MAX_REMEMBERED_SITES):
            self._runs.pop(next(iter(self._runs))).close()


def _end_of_redirects(visits: Iterable[Visit]) -> Visit:
    """Behind a cookie gate a URL is asked twice, and may lead two ways. The later one counts."""
    latest = {visit.url: visit for visit in visits if visit.depth == 0}
    visit = next(iter(latest.values()))
    while visit.state == "redirect" and visit.location in latest:
        del latest[visit.url]
        visit = latest.get(visit.location, visit)
    return visit


def load_page(url: str, **options: Any) -> tuple[str, str | None, str | None]:
    """(url, page, err), where url is the one that redirects led to. Never raises for a URL."""
    with closing(Fetcher(Config.from_options(**options))) as fetcher:
        try:
            seed_url(url)
        except UsageError as error:
            return url, None, str(error)
        visit = fetcher.fetch(url, "page")
    if visit.state == "page":
        return visit.url, Page(visit).html, None
    return visit.url, None, problem_of(visit)


class OpenedUrl(io.BytesIO):
    """An opened URL, which reads like a binary file."""

    def __init__(self, page: Page) -> None:
        super().__init__(page.document.body if page.rendered else page.body)
        self.url = page.url
        self.status = page.status
        self.headers = Message()
        for name, value in page.headers:
            self.headers[name] = value

    def info(self) -> Message:
        return self.headers

    def geturl(self) -> str:
        return self.url


class UserAgent(Fetcher):
    def __init__(self, agentname: str = DEFAULT_AGENTNAME, **options: Any) -> None:
        super().__init__(Config.from_options(**{"user_agent": agentname, **options}))
        self.agentname = self._config.user_agent

    def open(self, url: str) -> OpenedUrl:
        """Raises ForbiddenByRobots, a RuntimeError, or else LoadError, an OSError."""
        return OpenedUrl(self.page(url))


class Downloader(Fetcher):
    def __init__(
        self,
        delay: float = 0,
        user_agent: str = DEFAULT_AGENTNAME,
        proxies: Any = None,
        num_retries: int | None = None,
        timeout: float | None = None,
        cache: Any = None,
        **options: Any,
    ) -> None:
        options.update(delay=delay, user_agent=user_agent, timeout=timeout, cache=cache)
        options.update(proxies=proxies, num_retries=num_retries)
        super().__init__(Config.from_options(**classic_options(options)))

    def __call__(self, url: str) -> str:
        """The page's source. Raises as `UserAgent.open` does."""
        return self.page(url).html


def classic_options(options: dict[str, Any]) -> dict[str, Any]:
    """`proxies` and `num_retries` under the names of the crawl options."""
    names = {"proxies": "proxy", "num_retries": "retries"}
    return {names.get(name, name): value for name, value in options.items() if value is not None}


class Throttle:
    """Spaces out the requests that a program makes by itself, host by host, across threads."""

    def __init__(self, delay: float) -> None:
        self.delay = parse_duration(delay)
        self._next_turn: dict[str, float] = {}
        self._lock = threading.Lock()

    def wait(self, url: str) -> None:
        host = server_of(canonical(seed_url(url)))
        with self._lock:
            now = time.monotonic()
            turn = max(now, self._next_turn.get(host, now))
            self._next_turn[host] = turn + self.delay
        time.sleep(turn - now)


def get_links(
    url: str, page: str | None, domain: bool = False, noquery: bool = False
) -> tuple[set[str], str | None]:
    """(links, err): absolute http(s) URLs, if `domain` on this site, if `noquery` with no query."""
    try:
        url = canonical(seed_url(url))
    except UsageError as error:
        return set(), str(error)
    if page is None:
        return set(), "there is no page"
    found = LinkFinder(obey_nofollow=False).find(url, page.encode(errors="replace"), _HTML)
    scope = Scope(Config(scope="site" if domain else "any"), [url])
    links = {link for link in found.urls if scope.covers_host(link)}
    return {link for link in links if not (noquery and "?" in link)}, found.bound
