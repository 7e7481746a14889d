"""The requests of one page: which of them are made, and whether the page still waits for one."""

import re
import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass
from math import inf
from time import monotonic

from pagecrawl.fetch.browser import exchange
from pagecrawl.fetch.browser.devtools import DevTools, Message
from pagecrawl.fetch.browser.ratelimit import LONG_POLL_SECONDS, PageIsDone
from pagecrawl.fetch.browser.resources import DATA_TYPES, ResourceLoader
from pagecrawl.model.records import RenderOrder, Request, Response, Result
from pagecrawl.model.urls import is_web, origin_of, site_of

MAX_REQUESTS = 2000
MAX_RELOADS = 2
MAX_PATIENCE_SECONDS = 15.0
MAX_LONG_POLLS = 10_000

_CODE_TYPES = frozenset({"Script", "Stylesheet", "Preflight"})
_ASSET_TYPES = frozenset({"Image", "Font", "Media", "TextTrack", "Manifest"})
_IDENTIFIER = re.compile(r"(?<=/)[A-Za-z_-]*+\d[\w-]*+(?=/|$)")

_Fetch = Callable[[Request, str, Callable[[], None]], Result]  # as ResourceLoader.fetch


class Patience:
    """How long the pages of a worker wait for an unanswered request, once they have their text.

    Slow data and a long poll look alike, so the first of each kind gets the benefit of the doubt.
    """

    def __init__(self, timeout: float) -> None:
        self._seconds = min(MAX_PATIENCE_SECONDS, timeout / 2)
        self._long_polls: set[str] = set()

    def seconds_for(self, url: str) -> float:
        is_known = _kind_of(url) in self._long_polls
        return min(LONG_POLL_SECONDS, self._seconds) if is_known else self._seconds

    def ran_out_on(self, url: str) -> None:
        if len(self._long_polls) >= MAX_LONG_POLLS:
            self._long_polls.clear()
        self._long_polls.add(_kind_of(url))


def _kind_of(url: str) -> str:
    return _IDENTIFIER.sub("", url.partition("?")[0])


@dataclass(eq=False)
class _Open:
    url: str
    is_repeat: bool  # data from a path that the page has asked before, as polling does
    sent_at: float = inf  # until its turn has come


class Interceptor:
    def __init__(
        self,
        devtools: DevTools,
        url: str,
        order: RenderOrder,
        resources: ResourceLoader,
        keeps_cookies: bool,
        loads_assets: bool,
    ) -> None:
        self.active_at = 0.0  # when a request that the page may be waiting for last ended
        self._devtools = devtools
        self._url = url.partition("#")[0]
        self._page = order.page
        self._credentials = dict(order.grant.credentials)
        self._clear_sites = order.grant.clear_sites
        self._resources = resources
        self._keeps_cookies = keeps_cookies
        self._types = _CODE_TYPES | DATA_TYPES | (_ASSET_TYPES if loads_assets else frozenset())
        self._loads = 0  # of the page itself
        self._taken = 0
        self._paths: set[str] = set()
        self._open: set[_Open] = set()
        self._changed = threading.Condition()

    def take(self, paused: Message) -> None:
        """Answer a request that the browser has paused. Does not wait."""
        url, kind = paused["request"]["url"], paused["resourceType"]
        if kind == "Document" and not self._loads:
            self._loads = 1
            self._start(paused, lambda *_: exchange.as_document(self._page))
        elif kind == "Document":
            self._loads += 1
            is_reload = url == self._url and paused["request"]["method"] == "GET"
            if is_reload and self._loads <= 1 + MAX_RELOADS:
                self._start(paused, self._resources.fetch)
            else:
                refuse(self._devtools, paused)
        elif not (self._loads and kind in self._types and is_web(url)) or _is_needless(paused):
            refuse(self._devtools, paused)
        elif self._taken < MAX_REQUESTS:
            self._start(paused, self._resources.fetch)
        else:
            self._resources.lacks[url] = f"it made over {MAX_REQUESTS:,} requests"
            refuse(self._devtools, paused)

    def wait(self, awaited: Collection[str], patience: Patience | None, until: float) -> None:
        """Until each request that matters is answered, or `patience` with it has run out.

        A repeat matters only if its URL is among those that the page says it has `awaited`.
        """

        def given_up_at(request: _Open) -> float:
            return request.sent_at + patience.seconds_for(request.url) if patience else inf

        with self._changed:
            while left := [
                each for each in self._open if not each.is_repeat or each.url in awaited
            ]:
                now, last = monotonic(), max(map(given_up_at, left))
                if patience and now >= last:
                    for each in left:
                        patience.ran_out_on(each.url)
                    return
                if now >= until:
                    raise TimeoutError
                self._changed.wait(min(last, until) - now)
                self.active_at = monotonic()

    def _may_have_cookies(self, url: str) -> bool:
        sites = self._clear_sites
        is_safe = sites is None or url.startswith("https:") or site_of(url) in sites
        return self._keeps_cookies and is_safe

    def _start(self, paused: Message, fetch: _Fetch) -> None:
        url = paused["request"]["url"]
        path = url.partition("?")[0]
        entry = _Open(url, is_repeat=paused["resourceType"] in DATA_TYPES and path in self._paths)
        self._paths.add(path)
        self._taken += 1
        with self._changed:
            self._open.add(entry)
        threading.Thread(target=self._answer, args=(paused, entry, fetch), daemon=True).start()

    def _answer(self, paused: Message, entry: _Open, fetch: _Fetch) -> None:
        def on_sending() -> None:
            with self._changed:
                entry.sent_at = monotonic()
                self._changed.notify_all()

        result: Result | None = None
        with_cookies = self._may_have_cookies(entry.url)
        try:
            credentials = self._credentials.get(origin_of(entry.url), ())
            request = exchange.request_from(paused, credentials, with_cookies)
            result = fetch(request, paused["resourceType"], on_sending)
        except PageIsDone:
            pass
        finally:
            if isinstance(result, Response):
                answer = exchange.fulfilment(result, with_cookies)
                number = paused["requestId"]
                self._devtools.send("Fetch.fulfillRequest", None, requestId=number, **answer)
            else:
                refuse(self._devtools, paused)
            with self._changed:
                self._open.remove(entry)
                if not entry.is_repeat:
                    self.active_at = monotonic()
                self._changed.notify_all()


def _is_needless(paused: Message) -> bool:
    """The tab's icon, or a prefetch: that is for another page, which may not be allowed."""
    headers = {name.lower(): value for name, value in paused["request"]["headers"].items()}
    is_icon = paused["resourceType"] == "Other" and headers.get("accept", "").startswith("image/")
    return is_icon or "sec-purpose" in headers


def refuse(devtools: DevTools, paused: Message) -> None:
    # A navigation that is aborted leaves the page in place; one that fails shows an error page.
    reason = "Aborted" if paused["resourceType"] == "Document" else "BlockedByClient"
    devtools.send("Fetch.failRequest", None, requestId=paused["requestId"], errorReason=reason)
