"""Which host may send a batch next. Hosts take turns, and a slow one cannot fill the pool."""

import heapq
import math
from collections import deque
from itertools import count

from pagecrawl.coordinator.hosts import Host

RECOUNT_SECONDS = 0.1


class Turns:
    def __init__(self) -> None:
        self._due: deque[Host] = deque()
        self._asleep: list[tuple[float, int, Host]] = []  # a heap, by not-before time
        self._listed: set[Host] = set()  # due or asleep
        self._crowded: list[Host] = []  # would send more, but for the other hosts
        self._tie_breaker = count()
        # The hosts that share the slots: those in flight now, or since the recount before last.
        self._sharers: dict[Host, bool] = {}
        self._demand = 0
        self._recount_at = 0.0

    def __bool__(self) -> bool:
        return bool(self._listed)

    def offer(self, host: Host) -> None:
        """The host has a new job or a free slot."""
        if host not in self._listed:
            self._listed.add(host)
            self._due.append(host)

    def next(self, now: float, slots: int) -> Host | None:
        if now >= self._recount_at:
            self._recount(now)
        while self._asleep and self._asleep[0][0] <= now:
            self._due.append(heapq.heappop(self._asleep)[2])
        while self._due:
            host = self._due.popleft()
            if host.waiting() and (wake := host.not_before()) > now:
                heapq.heappush(self._asleep, (wake, next(self._tie_breaker), host))
            elif host.waiting() and self._has_room(host, slots):
                self._due.append(host)
                return host
            else:
                self._listed.discard(host)
        return None

    def wake_time(self) -> float:
        wake = self._asleep[0][0] if self._asleep else math.inf
        return min(wake, self._recount_at) if self._crowded else wake

    def _has_room(self, host: Host, slots: int) -> bool:
        allowed = host.concurrency()
        if host not in self._sharers:
            self._demand += allowed
        self._sharers[host] = True
        if len(self._sharers) == 1 and allowed >= slots and not host.goes_singly():
            return True  # the pool itself keeps to its limit, so batches may queue up for it
        if host.in_flight >= allowed:
            return False
        # An equal share, or what the others leave, or a tenth: whichever is most.
        share = max(slots / len(self._sharers), slots - self._demand + allowed, slots // 10)
        if host.in_flight >= share and host not in self._crowded:
            self._crowded.append(host)
        return host.in_flight < share

    def _recount(self, now: float) -> None:
        # A host whose last answer is still being parsed must keep its share for a moment.
        self._sharers = {
            host: bool(host.in_flight)
            for host, was_busy in self._sharers.items()
            if was_busy or host.in_flight
        }
        self._demand = sum(host.concurrency() for host in self._sharers)
        self._recount_at = now + RECOUNT_SECONDS
        while self._crowded:
            self.offer(self._crowded.pop())
