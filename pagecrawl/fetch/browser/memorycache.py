"""The scripts, styles and other files that pages share. A worker fetches each once."""

import threading
from collections.abc import Callable, Hashable
from typing import NamedTuple
from weakref import WeakValueDictionary

from pagecrawl.model.reasons import TRANSIENT_STATUSES
from pagecrawl.model.records import Request, Response, Result

MAX_BYTES = 32 * 2**20  # compressed
OVERHEAD_BYTES = 2048  # of an entry, about


class _Entry(NamedTuple):
    response: Response
    varied: dict[str, str]  # the request's values of the headers that it varies by


class MemoryCache:
    def __init__(self) -> None:
        self._kept: dict[Hashable, _Entry] = {}  # least recently used first
        self._bytes = 0
        self._fetching: WeakValueDictionary[Hashable, threading.Semaphore] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, request: Request, is_signed: bool, fetch: Callable[[], Result]) -> Result:
        """While one tab fetches a file, the others that want it wait."""
        key = request.url, request.partition, is_signed
        with self._lock:
            fetching = self._fetching.setdefault(key, threading.Semaphore())
        with fetching:
            with self._lock:
                kept = self._take(key)
                if kept and kept.varied == _varied(request, kept.response):
                    self._keep(key, kept)
                    return kept.response
            result = fetch()
            if isinstance(result, Response) and _may_be_shared(result):
                # Its cookies were for the first page. Set again, they might replace newer ones.
                headers = tuple(pair for pair in result.headers if pair[0].lower() != "set-cookie")
                kept = _Entry(result._replace(headers=headers), _varied(request, result))
                with self._lock:
                    self._keep(key, kept)
            return result

    def _take(self, key: Hashable) -> _Entry | None:
        if kept := self._kept.pop(key, None):
            self._bytes -= _cost(kept.response)
        return kept

    def _keep(self, key: Hashable, kept: _Entry) -> None:
        self._kept[key] = kept
        self._bytes += _cost(kept.response)
        while self._bytes > MAX_BYTES:
            self._take(next(iter(self._kept)))


def _varied(request: Request, response: Response) -> dict[str, str]:
    return {name: request.header(name) for name in response.varies_by()}


def _may_be_shared(response: Response) -> bool:
    directives = ",".join(response.header_values("cache-control")).lower()
    is_for_once = "no-store" in directives or "*" in response.varies_by()
    return not is_for_once and response.status not in TRANSIENT_STATUSES | {401, 403}


def _cost(response: Response) -> int:
    return len(response.packed or b"") + OVERHEAD_BYTES
