"""Keeps a broken cache from breaking, or slowing, the crawl that uses it."""

import logging
import threading
import time
from collections.abc import Callable, MutableMapping
from contextlib import nullcontext
from typing import Any

from pagecrawl.cache import is_named, open_cache
from pagecrawl.cache.base import Cache
from pagecrawl.cache.keys import Keys, crawl_fingerprint
from pagecrawl.model.config import Config
from pagecrawl.model.errors import PagecrawlError
from pagecrawl.model.records import Request
from pagecrawl.model.terminal import printable

log = logging.getLogger(__name__)

SLOW_FAULT_SECONDS = 0.25  # after a quicker fault, the next page tries the cache again
REST_FACTOR = 30  # after a slow one, the cache is left alone this many times as long


class GuardedCache:
    """Values by request. A fault is a miss or a lost write, and only the first is logged."""

    def __init__(self, config: Config) -> None:
        self._owns_cache = is_named(config.cache)
        self._resting_until = 0.0
        self._first_fault = threading.Lock()  # taken once, and never released
        self._cache: MutableMapping[str, Any] | None = None
        try:
            self._keys = Keys(crawl_fingerprint(config))
            self._cache = open_cache(config.cache, config.cache_expires)
        except (PagecrawlError, OSError) as error:
            self._warn(error)
        # Our caches take many threads at once; someone else's mapping may not.
        self._turn = nullcontext() if isinstance(self._cache, Cache) else threading.Lock()

    def get(self, request: Request, variant: str = "") -> Any:
        return self._attempt(lambda cache: cache.get(self._keys.of(request, variant)))

    def put(self, request: Request, value: Any, variant: str = "") -> None:
        self._attempt(lambda cache: cache.__setitem__(self._keys.of(request, variant), value))

    def close(self) -> None:
        if self._owns_cache and isinstance(self._cache, Cache):
            self._cache.close()

    def _attempt(self, action: Callable[[MutableMapping[str, Any]], Any]) -> Any:
        with self._turn:
            started = time.monotonic()
            if self._cache is None or started < self._resting_until:
                return None
            try:
                return action(self._cache)
            except Exception as error:  # a user's mapping may raise anything
                lost = time.monotonic() - started
                if lost > SLOW_FAULT_SECONDS:
                    self._resting_until = time.monotonic() + REST_FACTOR * lost
                self._warn(error)
                return None

    def _warn(self, error: Exception) -> None:
        if self._first_fault.acquire(blocking=False):
            cause = error if isinstance(error, PagecrawlError) else f"the cache failed: {error!r}"
            log.warning("%s; the crawl goes on without it", printable(cause))
