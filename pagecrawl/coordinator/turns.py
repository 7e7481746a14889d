"""Which host may have the next job. Hosts take turns, and a slow one cannot fill the pool."""

import heapq
import math
from collections import deque
from collections.abc import Mapping, Sized
from itertools import count

from pagecrawl.coordinator.hosts import Host

RECOUNT_SECONDS = 0.1


class Turns:
    def __init__(self, lists: Mapping[Host, Sized]) -> None:
        self._lists = lists  # what waits for each host
        self._due: deque[Host] = deque()
        self._asleep: list[tuple[float, int, Host]] = []  # a heap, by not-before time
        self._listed: set[Host] = set()  # due or asleep
        self._crowded: list[Host] = []  # would take more jobs, but for the other hosts
        self._tie_breaker = count()
        # The hosts that share the pool's slots, and whether each has been busy since the recount.
        self._sharers: dict[Host, bool] = {}
        self._demand = 0  # the slots that they could use in all
        self._recount_at = 0.0

    def __bool__(self) -> bool:
        return bool(self._listed)

    def offer(self, host: Host) -> None:
        """The host has a new URL or a free slot."""
        if host in self._listed or not self._lists[host]:
            return
        self._listed.add(host)
        # A host's first page follows its robots.txt at once, and not after every other host's.
        if host.asked_for == {"robots"}:
            self._due.appendleft(host)
        else:
            self._due.append(host)

    def next(self, now: float, slots: int) -> Host | None:
        """The host has had its turn then, until it is offered again."""
        if now >= self._recount_at:
            self._recount(now)
        while self._asleep and self._asleep[0][0] <= now:
            self._due.append(heapq.heappop(self._asleep)[2])
        while self._due:
            host = self._due.popleft()
            waiting = len(self._lists[host])
            if waiting and (wake := host.not_before()) > now:
                heapq.heappush(self._asleep, (wake, next(self._tie_breaker), host))
            else:
                self._listed.discard(host)
                if waiting and self._has_room(host, slots):
                    return host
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
            return True  # the pool itself keeps to its limit, so jobs may queue up for it
        if host.jobs_out >= allowed:
            return False
        # An equal share, or what the others leave, or a tenth: whichever is most.
        share = max(slots / len(self._sharers), slots - self._demand + allowed, slots // 10)
        if host.jobs_out >= share and host not in self._crowded:
            self._crowded.append(host)
        return host.jobs_out < share

    def _recount(self, now: float) -> None:
        # A host whose last answer is still being parsed must keep its share for a moment.
        self._sharers = {
            host: bool(host.jobs_out)
            for host, was_busy in self._sharers.items()
            if was_busy or host.jobs_out
        }
        self._demand = sum(host.concurrency() for host in self._sharers)
        self._recount_at = now + RECOUNT_SECONDS
        while self._crowded:
            self.offer(self._crowded.pop())
