"""Open connections that wait for their next request, shared by a process's threads."""

import sys
import threading
from collections.abc import Collection
from time import monotonic
from typing import Any, ClassVar

from pagecrawl.fetch.connections import Connection
from pagecrawl.fetch.routes import Route

if sys.platform != "win32":
    import resource

MAX_IDLE = 512
MAX_IDLE_SECONDS = 60.0  # routers forget a quiet connection, and tell neither end


class IdleConnections:
    """It keeps `most_to_one` to any one address, since each may hold one of a server's workers.

    The bound on all of them is the process's, however many crawls it serves.
    """

    _oldest_first: ClassVar[dict[Connection, tuple["IdleConnections", float]]] = {}
    _lock = threading.RLock()  # the garbage collector may end a crawl, on a thread that has it

    def __init__(self, most_to_one: int) -> None:
        self._most_to_one = most_to_one
        self._limit = _idle_limit()
        self._by_route: dict[Route, list[Connection]] = {}
        self._by_address: dict[tuple[str, int], list[Connection]] = {}

    def take(self, route: Route) -> Connection | None:
        while True:
            with self._lock:
                if route not in self._by_route:
                    return None
                connection = self._by_route[route][-1]
                idle_since = self._remove(connection)
            if monotonic() - idle_since < MAX_IDLE_SECONDS and connection.is_connected:
                return connection
            connection.close()

    def keep(self, connection: Connection) -> None:
        with self._lock:
            self._oldest_first[connection] = self, monotonic()
            self._by_route.setdefault(connection.route, []).append(connection)
            self._by_address.setdefault(connection.address, []).append(connection)
            self._close_down(self._by_address[connection.address], self._most_to_one)
            self._close_down(self._oldest_first, self._limit)

    def close(self) -> None:
        with self._lock:
            for connections in list(self._by_route.values()):
                self._close_down(connections, 0)

    def _close_down(self, connections: Collection[Connection], count: int) -> None:
        while len(connections) > count:
            oldest = next(iter(connections))
            self._remove(oldest)
            oldest.close()

    def _remove(self, connection: Connection) -> float:
        keeper, idle_since = self._oldest_first.pop(connection)
        _unlist(keeper._by_route, connection.route, connection)
        _unlist(keeper._by_address, connection.address, connection)
        return idle_since


def _unlist(lists: dict[Any, list[Connection]], key: object, connection: Connection) -> None:
    lists[key].remove(connection)
    if not lists[key]:
        del lists[key]


def _idle_limit() -> int:
    """Most of the process's descriptors stay free for requests in flight and for files."""
    if sys.platform == "win32":
        return MAX_IDLE
    descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return MAX_IDLE if descriptors == resource.RLIM_INFINITY else min(MAX_IDLE, descriptors // 4)
