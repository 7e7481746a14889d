"""What a worker does with a request: the cache, the network or a browser, and then trimming."""

import logging
from collections.abc import Callable, Sequence
from time import monotonic
from typing import Protocol

from pagecrawl.fetch.failures import cause_of
from pagecrawl.fetch.preparing import prepare
from pagecrawl.fetch.reading import with_packed_body
from pagecrawl.fetch.transport import Transport
from pagecrawl.model.config import Config
from pagecrawl.model.reasons import SLOW_DOWN_STATUSES
from pagecrawl.model.records import Failure, Request, Response, Result
from pagecrawl.pools.threads import leave_slot

MAX_JOB_BYTES = 2**20
# If answers take this long, a worker starts its next job before it trims this one's pages.
SLOW_ANSWER_SECONDS = 0.02
_OF_THE_STORED_BODY = ("content-length", "content-type", "content-encoding", "transfer-encoding")

log = logging.getLogger(__name__)


class Fetches(Protocol):
    """The network, or what stands in for it."""

    def fetch(self, request: Request) -> Result: ...

    def close(self) -> None: ...


class Loader:
    """Loads URLs for any number of threads. Redirects, retries and waiting are the caller's."""

    def __init__(
        self,
        config: Config,
        transport: Fetches | None = None,
        clock: Callable[[], float] = monotonic,
        profile_folder: str | None = None,
        workers: int = 1,
    ) -> None:
        """`workers` is how many Loaders work for the crawl."""
        self._config = config
        self._clock = clock
        self._transport = transport or _transport_for(config, workers)
        self._renderer = self._cache = None
        # Imported at the top, the features that are off would add 5% to `postgresql`.
        if config.renders:
            from pagecrawl.fetch.browser.renderer import Renderer

            self._renderer = Renderer(config, self.load, profile_folder)
        if config.cache is not None:
            from pagecrawl.cache.responses import ResponseCache

            self._cache = ResponseCache(config)

    def load(self, request: Request) -> Result:
        """Never raises."""
        return self._finish([request], [self._obtain(request)])[0]

    def load_page(self, requests: Sequence[Request], start_by: float) -> list[Result]:
        """The results of the first requests: those that can start by that monotonic time."""
        results: list[Result] = []
        held, started = 0, self._clock()
        for request in requests:
            if self._clock() > start_by:
                break
            result = self._obtain(request)
            results.append(result)
            if isinstance(result, Response):
                held += len(result.body or result.packed or b"")
            if _is_trouble(result) or held >= MAX_JOB_BYTES:
                break
        if results and self._clock() - started >= SLOW_ANSWER_SECONDS * len(results):
            leave_slot()
        return self._finish(requests, results)

    def close(self) -> None:
        if self._renderer is not None:
            self._renderer.close()
        self._transport.close()
        if self._cache is not None:
            self._cache.close()

    def _obtain(self, request: Request) -> Result:
        try:
            if request.render and self._renderer:
                return self._renderer.render(request.url, request.render)
            return self._load(request)
        except Exception as error:
            return _unexpected(error)

    def _finish(self, requests: Sequence[Request], results: list[Result]) -> list[Result]:
        """Each step takes all the pages in turn, and so stays in the processor's caches.

        That saves a worker of `throughput` a seventh of its CPU.
        """
        packed = [_attempt(with_packed_body, each, self._config.encoding) for each in results]
        pairs = zip(packed, requests, strict=False)
        return [_attempt(prepare, result, request, self._config) for result, request in pairs]

    def _load(self, request: Request) -> Result:
        if request.from_cache:
            if self._cache is None:
                return Failure("not-cached", "there is no cache")
            return self._cache.get(request)
        result = self._transport.fetch(request)
        if self._cache is not None and isinstance(result, Response):
            result = with_packed_body(result, self._config.encoding)
            self._cache.put(request, result)
        if request.stored and isinstance(result, Response) and result.status == 304:
            return _unchanged(request.stored, result)
        return result


def _transport_for(config: Config, workers: int) -> Fetches:
    if not config.folder:
        return Transport(config, workers)
    from pagecrawl.fetch.folder import FolderTransport

    return FolderTransport(config)


def _unchanged(stored: Response, not_modified: Response) -> Response:
    """RFC 9111, 3.2: the stored answer, with the headers that the 304 brings."""
    new = [pair for pair in not_modified.headers if pair[0].lower() not in _OF_THE_STORED_BODY]
    replaced = {name.lower() for name, _ in new} | {"set-cookie"}
    kept = [pair for pair in stored.headers if pair[0].lower() not in replaced]
    return stored._replace(
        headers=(*kept, *new),
        fetched_at=not_modified.fetched_at,
        seconds=not_modified.seconds,
        source="unchanged",
        rendering=None,  # the 304 says nothing of the data that its scripts load
    )


def _attempt(step: Callable[..., Response], result: Result, *arguments: object) -> Result:
    try:
        return result if isinstance(result, Failure) else step(result, *arguments)
    except Exception as error:
        return _unexpected(error)


def _unexpected(error: Exception) -> Failure:
    log.debug("unexpected error in a request", exc_info=True)
    return Failure("internal", f"unexpected error: {cause_of(error)}")


def _is_trouble(result: Result) -> bool:
    """Whether the coordinator should hear of this before the host is asked again."""
    if isinstance(result, Failure):
        return result.kind != "not-cached"
    return result.status in SLOW_DOWN_STATUSES
