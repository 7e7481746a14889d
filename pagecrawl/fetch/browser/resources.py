"""What one page asks for, loaded under the rules of the crawl, and an account of how that went."""

from collections.abc import Callable
from functools import partial

from pagecrawl.config import Config
from pagecrawl.fetch.browser.exchange import READING_METHODS, may_change_something
from pagecrawl.fetch.browser.pace import Pace
from pagecrawl.fetch.browser.shared import SharedFiles
from pagecrawl.records import (
    PASSING_STATUSES,
    Failure,
    RenderOrder,
    Request,
    Response,
    Result,
)
from pagecrawl.urls import host_of, origin_of

DATA_TYPES = frozenset({"XHR", "Fetch", "EventSource", "Other"})  # in the browser's terms
FIRST_BACK_OFF = 0.5

Load = Callable[[Request], Result]


class Resources:
    """For any number of threads."""

    def __init__(
        self, url: str, order: RenderOrder, load: Load, shared: SharedFiles, config: Config
    ) -> None:
        self.loaded: dict[str, bool] = {}  # what a GET has loaded, and whether it is data
        self.lacks: dict[str, str] = {}  # why each script or piece of data is missing
        self.slow_down: Response | None = None  # a 429 of the page's own host
        self.seconds_delayed = 0.0  # by the hosts' delays
        self._host = host_of(url)
        self._order = order
        self._load = load
        self._shared = shared
        self._config = config
        self._pace = Pace(order.at_once, is_strict=config.per_host is not None)

    def fetch(self, request: Request, browser_type: str, on_sending: Callable[[], None]) -> Result:
        """Raises PageIsDone if `end` comes before the request's turn."""
        if self._is_guarded(request) and may_change_something(request):
            cause = f"a {request.method} there may change something (--follow-actions allows it)"
            result: Result = Failure("internal", cause)
        elif request.method == "GET" and browser_type not in DATA_TYPES | {"Document"}:
            result = self._shared.get(request.url, partial(self._fetch, request, on_sending))
        else:
            result = self._fetch(request, on_sending)
        if isinstance(result, Failure) or result.status in PASSING_STATUSES:
            if browser_type in DATA_TYPES | {"Script"}:
                cause = str(result) if isinstance(result, Failure) else f"HTTP {result.status}"
                self.note_lack(request.url, cause)
        elif request.method == "GET" and result.status < 400 and browser_type != "Document":
            self.lacks.pop(request.url, None)
            is_code = result.content_type.endswith(("script", "css"))
            self.loaded[request.url] = browser_type in DATA_TYPES and not is_code
        return result

    def note_lack(self, url: str, cause: str) -> None:
        self.lacks[url] = cause

    def end(self) -> None:
        self._pace.end()

    def _is_guarded(self, request: Request) -> bool:
        """Whether it would act in the user's name, and the user has not allowed that."""
        if not self._order.guards_actions:
            return False
        has_cookie = any(name.lower() == "cookie" for name, _ in request.headers)
        return has_cookie or origin_of(request.url) in dict(self._order.grant.credentials)

    def _fetch(self, request: Request, on_sending: Callable[[], None]) -> Result:
        if self._config.cache is not None:
            cached = self._load(request._replace(from_cache=True))
            if isinstance(cached, Response) or self._config.offline:
                return cached
        host = host_of(request.url)
        delay = self._order.delay if host == self._host else self._config.delay
        retries = self._config.retries if request.method in READING_METHODS else 0
        for tries in range(1 + retries):
            with self._pace.turn(host, delay):
                on_sending()
                self.seconds_delayed += delay
                result = self._load(request)
                if not _may_pass_soon(result):
                    break
                if isinstance(result, Response) and result.status == 429 and host == self._host:
                    self.slow_down = result._replace(packed=None)
                if (asked := _seconds_asked(result)) or tries < retries:
                    self._pace.pause(host, asked or FIRST_BACK_OFF * 2**tries)
        return result


def _may_pass_soon(result: Result) -> bool:
    if isinstance(result, Failure):
        return result.kind in ("reset", "truncated")
    return result.status in PASSING_STATUSES


def _seconds_asked(result: Result) -> float:
    value = result.header("retry-after") if isinstance(result, Response) else None
    return float(value) if value and value.strip().isdecimal() else 0.0
