"""`load_page`, the job that the Pool runs, and the Loader behind it."""

import logging
from collections.abc import Sequence
from time import monotonic

from pagecrawl.config import Config
from pagecrawl.fetch.failures import cause_of
from pagecrawl.fetch.routes import Router
from pagecrawl.records import SLOW_DOWN_STATUSES, Failure, Request, Response, Result

MAX_BATCH_BYTES = 4 * 2**20
# Worth preloading. Each worker would import the codec for its first name look-up.
WORKER_MODULES = ("pagecrawl.fetch.loader", "pagecrawl.fetch.transport", "encodings.idna")

log = logging.getLogger(__name__)


class Loader:
    """Loads URLs for any number of threads. Redirects, retries and waiting are the caller's."""

    def __init__(self, config: Config) -> None:
        # Not at the top: a coordinator names load_page, but has no use for urllib3.
        from pagecrawl.fetch.transport import Transport

        self._transport = Transport(config)
        self._cache = None
        if config.cache is not None:
            from pagecrawl.cache.responses import ResponseCache

            self._cache = ResponseCache(config)

    def load(self, request: Request) -> Result:
        """Never raises."""
        try:
            return self._load(request)
        except Exception as error:
            log.debug("unexpected error in a request", exc_info=True)
            return Failure("internal", f"unexpected error: {cause_of(error)}")

    def load_page(self, requests: Sequence[Request], start_by: float) -> list[Result]:
        """The results of the first requests: those that can start by that monotonic time."""
        results: list[Result] = []
        held = 0
        for request in requests:
            if monotonic() > start_by:
                break
            result = self.load(request)
            results.append(result)
            if isinstance(result, Response) and result.packed:
                held += len(result.packed)
            if _is_trouble(result) or held >= MAX_BATCH_BYTES:
                break
        return results

    def close(self) -> None:
        self._transport.close()
        if self._cache is not None:
            self._cache.close()

    def _load(self, request: Request) -> Result:
        if request.from_cache:
            if self._cache is None:
                return Failure("not-cached", "there is no cache")
            return self._cache.get(request)
        result = self._transport.fetch(request)
        if self._cache is not None and isinstance(result, Response):
            self._cache.put(request, result)
        return result


def _is_trouble(result: Result) -> bool:
    """Whether the coordinator should hear of this before the host is asked again."""
    if isinstance(result, Failure):
        return result.kind != "not-cached"
    return result.status in SLOW_DOWN_STATUSES


_loader: Loader  # of this worker process


def start_worker(config: Config) -> None:
    """The Pool's initializer."""
    global _loader
    _loader = Loader(config)


def load_page(requests: Sequence[Request], start_by: float) -> list[Result]:
    """The Pool's job."""
    return _loader.load_page(requests, start_by)


def check_settings(config: Config) -> None:
    """Raise UsageError now for a proxy or CA bundle that would fail in every worker."""
    Router(config.proxy)
    if config.ca_bundle:
        from pagecrawl.fetch.tls import make_context

        make_context(config)
