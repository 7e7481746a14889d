"""The hosts' pace, kept among the requests of one page."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import inf
from time import monotonic

LONG_POLL_SECONDS = 2.0  # a request that is open for longer is taken to be waiting for news


class PageIsDone(Exception):
    """A request's turn never came."""


@dataclass
class _HostQueue:
    waiting: list[object] = field(default_factory=list)
    open_since: dict[object, float] = field(default_factory=dict)
    not_before: float = 0.0


class RateLimiter:
    """With `is_strict`, even a long poll counts as one of the `at_once` requests to its host."""

    def __init__(self, at_once: int, is_strict: bool) -> None:
        self._at_once = at_once
        self._counts_for = inf if is_strict else LONG_POLL_SECONDS
        self._queues: dict[str, _HostQueue] = defaultdict(_HostQueue)
        self._changed = threading.Condition()
        self._is_over = False

    @contextmanager
    def turn(self, host: str, delay: float) -> Iterator[None]:
        """First come, first served. The next request to the host waits `delay` after this one."""
        ticket = object()
        with self._changed:
            queue = self._queues[host]
            queue.waiting.append(ticket)
            while (
                not self._is_over and (seconds := self._seconds_to_wait(queue, ticket, delay)) > 0
            ):
                self._changed.wait(min(seconds, LONG_POLL_SECONDS))
            queue.waiting.remove(ticket)
            self._changed.notify_all()
            if self._is_over:
                raise PageIsDone
            queue.open_since[ticket] = monotonic()
        try:
            yield
        finally:
            with self._changed:
                del queue.open_since[ticket]
                self.pause(host, delay)

    def pause(self, host: str, seconds: float) -> None:
        with self._changed:
            queue = self._queues[host]
            queue.not_before = max(queue.not_before, monotonic() + seconds)
            self._changed.notify_all()

    def end(self) -> None:
        with self._changed:
            self._is_over = True
            self._changed.notify_all()

    def _seconds_to_wait(self, queue: _HostQueue, ticket: object, delay: float) -> float:
        if queue.waiting[0] is not ticket:
            return inf
        at_once, free_at = 1 if delay else self._at_once, 0.0
        if len(queue.open_since) >= at_once:
            free_at = sorted(queue.open_since.values())[-at_once] + max(self._counts_for, delay)
        return max(free_at, queue.not_before) - monotonic()
