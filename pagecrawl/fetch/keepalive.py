"""Open connections that wait for their next request, shared by a process's threads."""

import sys
import threading
from time import monotonic

from pagecrawl.fetch.connections import Connection
from pagecrawl.fetch.routes import Route

if sys.platform != "win32":
    import resource

MAX_IDLE = 512
MAX_IDLE_SECONDS = 60.0  # routers forget a quiet connection, and tell neither end


class IdleConnections:
    def __init__(self) -> None:
        self._limit = _idle_limit()
        self._by_route: dict[Route, list[Connection]] = {}
        self._oldest_first: dict[Connection, tuple[Route, float]] = {}
        self._lock = threading.Lock()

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

    def keep(self, route: Route, connection: Connection) -> None:
        with self._lock:
            self._by_route.setdefault(route, []).append(connection)
            self._oldest_first[connection] = (route, monotonic())
            self._close_down_to(self._limit)

    def close(self) -> None:
        with self._lock:
            self._close_down_to(0)

    def _close_down_to(self, count: int) -> None:
        while len(self._oldest_first) > count:
            oldest = next(iter(self._oldest_first))
            self._remove(oldest)
            oldest.close()

    def _remove(self, connection: Connection) -> float:
        route, idle_since = self._oldest_first.pop(connection)
        connections = self._by_route[route]
        connections.remove(connection)
        if not connections:
            del self._by_route[route]
        return idle_since


def _idle_limit() -> int:
    """Most of the process's descriptors stay free for requests in flight and for files."""
    if sys.platform == "win32":
        return MAX_IDLE
    descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return MAX_IDLE if descriptors == resource.RLIM_INFINITY else min(MAX_IDLE, descriptors // 4)
