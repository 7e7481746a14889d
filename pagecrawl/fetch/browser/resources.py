"""What one page asks for, loaded under the rules of the crawl, and an account of how that went."""

from collections.abc import Callable
from functools import partial
from itertools import count
from random import Random

from pagecrawl.fetch.browser.exchange import READING_METHODS, may_change_something
from pagecrawl.fetch.browser.memorycache import MemoryCache
from pagecrawl.fetch.browser.ratelimit import RateLimiter
from pagecrawl.model.backoff import back_off, is_retryable, retries_for, retry_after
from pagecrawl.model.config import Config
from pagecrawl.model.reasons import TRANSIENT_STATUSES, reason_of
from pagecrawl.model.records import Failure, RenderOrder, Request, Response, Result
from pagecrawl.model.urls import origin_of, server_of

DATA_TYPES = frozenset({"XHR", "Fetch", "EventSource", "Other"})  # in the browser's terms
_JITTER = Random()

Load = Callable[[Request], Result]


class ResourceLoader:
    """For any number of threads."""

    def __init__(
        self, url: str, order: RenderOrder, load: Load, memory_cache: MemoryCache, config: Config
    ) -> None:
        self.loaded: dict[str, bool] = {}  # what a GET has loaded, and whether it is data
        self.lacks: dict[str, str] = {}  # why each script or piece of data is missing
        self.slow_down: Response | None = None  # a 429 or a Retry-After of the page's own server
        self.seconds_delayed = 0.0  # by the hosts' delays
        self._origin, self._server = origin_of(url), server_of(url)
        self._order = order
        self._load = load
        self._memory_cache = memory_cache
        self._config = config
        self._limiter = RateLimiter(order.at_once, is_strict=config.per_host is not None)

    def fetch(self, request: Request, browser_type: str, on_sending: Callable[[], None]) -> Result:
        """Raises PageIsDone if `end` comes before the request's turn."""
        request, is_signed = self._partitioned(request), self._is_signed(request)
        if is_signed and self._order.guards_actions and may_change_something(request):
            cause = f"a {request.method} there may change something (--follow-actions allows it)"
            result: Result = Failure("internal", cause)
        elif request.method == "GET" and browser_type not in DATA_TYPES | {"Document"}:
            result = self._memory_cache.get(
                request, is_signed, partial(self._fetch, request, on_sending)
            )
        else:
            result = self._fetch(request, on_sending)
        if isinstance(result, Failure) or result.status in TRANSIENT_STATUSES:
            if browser_type in DATA_TYPES | {"Script"}:
                cause = str(result) if isinstance(result, Failure) else f"HTTP {result.status}"
                self.lacks[request.url] = cause
        elif request.method == "GET" and result.status < 400 and browser_type != "Document":
            self.lacks.pop(request.url, None)
            is_code = result.content_type.endswith(("script", "css"))
            self.loaded[request.url] = browser_type in DATA_TYPES and not is_code
        return result

    def end(self) -> None:
        self._limiter.end()

    def _is_signed(self, request: Request) -> bool:
        """Whether it would act in the user's name."""
        grant = self._order.grant
        has_credentials = origin_of(request.url) in dict(grant.credentials)
        return grant.is_partitioned and (has_credentials or bool(request.header("cookie")))

    def _partitioned(self, request: Request) -> Request:
        """Another origin's answer may depend on who asks: by CORS, or by the user's credentials."""
        depends = self._order.grant.is_partitioned or request.header("origin")
        is_apart = depends and origin_of(request.url) != self._origin
        return request._replace(partition=self._origin) if is_apart else request

    def _fetch(self, request: Request, on_sending: Callable[[], None]) -> Result:
        if self._config.cache is not None:
            cached = self._load(request._replace(from_cache=True))
            if isinstance(cached, Response) or self._config.offline:
                return cached
        server = server_of(request.url)
        is_own = server == self._server
        delay = self._order.delay if is_own else self._config.delay
        for tries in count():
            with self._limiter.turn(server, delay):
                on_sending()
                self.seconds_delayed += delay
                result = self._load(request)
                if not is_retryable(result):
                    break
                asked = retry_after(result)
                if is_own and isinstance(result, Response) and (asked or result.status == 429):
                    self.slow_down = result._replace(packed=None)
                is_last = tries >= self._retries(request, result, is_own)
                if asked or not is_last:
                    self._limiter.pause(server, asked or back_off(tries, _JITTER))
                if is_last:
                    break
        return result

    def _retries(self, request: Request, result: Result, is_own: bool) -> int:
        """A page does not wait long for others' counters and adverts, which are often down."""
        retries = self._config.retries if request.method in READING_METHODS else 0
        if is_own:
            return retries_for(result, retries)
        is_down = isinstance(result, Failure) and reason_of(result.kind).transient == "host"
        return 0 if is_down else retries
