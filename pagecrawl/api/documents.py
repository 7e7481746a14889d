"""The library's ways to load one document."""

import io
import threading
import time
from email.message import Message
from typing import Any

from pagecrawl.content.page import Page
from pagecrawl.coordinator.entry.scope import Scope
from pagecrawl.model.config import Config
from pagecrawl.model.errors import UsageError
from pagecrawl.model.records import Response, Visit, problem_of
from pagecrawl.model.urls import canonical, seed_url, server_of
from pagecrawl.model.values import parse_duration
from pagecrawl.model.version import DEFAULT_AGENTNAME
from pagecrawl.parse.links import LinkFinder
from pagecrawl.run.fetcher import Fetcher

_HTML = Response(200, content_type="text/html", encoding="utf-8")


def load_page(url: str, **options: Any) -> tuple[str, str | None, str | None]:
    """(url, page, err), where url is the one that redirects led to. Never raises for a URL."""
    with Fetcher(Config.from_options(**options)) as fetcher:
        try:
            seed_url(url)
        except UsageError as error:
            return url, None, str(error)
        visit = fetcher.fetch(url, "page")
    return as_step(visit)


def as_step(visit: Visit) -> tuple[str, str | None, str | None]:
    """(url, page, err)"""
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
