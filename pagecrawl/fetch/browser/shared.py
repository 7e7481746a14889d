"""The scripts, styles and other files that pages share. A worker fetches each once."""

import threading
from collections.abc import Callable
from weakref import WeakValueDictionary

from pagecrawl.records import PASSING_STATUSES, Response, Result

MAX_BYTES = 32 * 2**20  # compressed
OVERHEAD_BYTES = 2048  # of an entry, about


class SharedFiles:
    def __init__(self) -> None:
        self._kept: dict[str, Response] = {}  # least recently used first
        self._bytes = 0
        self._fetching: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, url: str, fetch: Callable[[], Result]) -> Result:
        """While one tab fetches a file, the others that want it wait."""
        with self._lock:
            fetching = self._fetching.setdefault(url, threading.Semaphore())
        with fetching:
            with self._lock:
                if url in self._kept:
                    return self._kept.setdefault(url, self._kept.pop(url))
            result = fetch()
            if isinstance(result, Response) and _may_be_shared(result):
                self._keep(url, result)
            return result

    def _keep(self, url: str, response: Response) -> None:
        # Its cookies were for the first page. Set again, they might replace newer ones.
        headers = tuple(pair for pair in response.headers if pair[0].lower() != "set-cookie")
        with self._lock:
            self._kept[url] = response._replace(headers=headers)
            self._bytes += _cost(response)
            while self._bytes > MAX_BYTES:
                self._bytes -= _cost(self._kept.pop(next(iter(self._kept))))


def _may_be_shared(response: Response) -> bool:
    is_private = "no-store" in (response.header("cache-control") or "").lower()
    return not is_private and response.status not in PASSING_STATUSES | {401, 403}


def _cost(response: Response) -> int:
    return len(response.packed or b"") + OVERHEAD_BYTES
